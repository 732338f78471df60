// Replaces a global function for a while.
import type { Cancel } from '../clock.js';
import { quietly } from '../errors.js';

export type Method = (this: unknown, ...args: unknown[]) => unknown;

/**
 * Sends the calls of `owner[name]` through `intercept`. Where another library has wrapped it since, cancelling cannot
 * take this layer out from under that one, so it stays and passes every call straight on.
 */
export function patch(
  owner: object,
  name: string,
  intercept: (original: Method, receiver: unknown, args: unknown[]) => unknown,
): Cancel {
  const methods = owner as Record<string, Method | undefined>;
  const original = methods[name];
  // Not `hasOwnProperty`: WebKit 538's window claims what it inherits.
  const wasOwn = Object.getOwnPropertyNames(owner).indexOf(name) >= 0;
  let isActive = true;
  const replacement: Method = function (...args) {
    return isActive
      ? intercept(original as Method, this, args)
      : (original as Method).apply(this, args);
  };
  if (original) quietly(() => (methods[name] = replacement));
  return () => {
    isActive = false;
    if (methods[name] === replacement)
      quietly(() => (wasOwn ? (methods[name] = original) : delete methods[name]));
  };
}
