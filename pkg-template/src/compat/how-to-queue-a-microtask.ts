// Tizen 2.x and webOS 2 (WebKit 538) have no promises, and a polyfill there may run its callbacks
// from a timer. A mutation observer is called at the same moment as a microtask would be.
import { unpatched } from './where-is-the-unpatched-function.js';

interface Globals {
  Promise?: { resolve(): PromiseLike<void> };
  MutationObserver?: typeof MutationObserver;
}

/** Returns a function that queues `callback`, or `undefined` if the engine has no means. */
export function createMicrotask(callback: () => void): (() => void) | undefined {
  const promise = unpatched(window as Globals, 'Promise');
  if (promise && /\[native code]/.test(String(promise))) {
    const resolved = promise.resolve();
    return unpatched(resolved, 'then').bind(resolved, callback);
  }
  const Observer = unpatched(window as Globals, 'MutationObserver');
  if (!Observer) return undefined;
  const node = document.createTextNode('');
  new Observer(callback).observe(node, { characterData: true });
  return () => (node.data = node.data ? '' : '1');
}
