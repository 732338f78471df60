// Replaces a global function for a while.
import type { Cancel } from '../clock.js';
import { quietly } from '../errors.js';
import { named } from './own-frames.js';

export type Method = (this: unknown, ...args: unknown[]) => unknown;

/**
 * Sends the calls of `owner[name]` through `intercept`. Where another library has wrapped it since,
 * cancelling cannot take this layer out from under that one, so it stays and passes every call on.
 */
export function patch(
  owner: object,
  name: string,
  intercept: (original: Method, receiver: unknown, args: unknown[]) => unknown,
): Cancel {
  const methods = owner as Record<string, Method | undefined>;
  const original = methods[name];
  if (!original) return () => {};
  // Not `hasOwnProperty`: WebKit 538's window claims what it inherits.
  const wasOwn = Object.getOwnPropertyNames(owner).indexOf(name) >= 0;
  let isActive = true;
  const replacement = named<Method & { __loopscopeOriginal?: Method }>({
    __loopscopeOwn(...args) {
      return isActive ? intercept(original, this, args) : original.apply(this, args);
    },
  });
  // By this the probe's own timers and listeners go untimed.
  replacement.__loopscopeOriginal = original;
  quietly(() => (methods[name] = replacement));
  return () => {
    isActive = false;
    if (methods[name] !== replacement) return;
    quietly(() => (wasOwn ? (methods[name] = original) : delete methods[name]));
  };
}
