// Tizen 2.x and webOS 2 (WebKit 538) have no promises, and core-js replaces those of Chromium
// before 67. A polyfill may run its callbacks from a timer, and may have checkpoints, which would
// keep a run from ever ending. A mutation observer is called at the same moment as a microtask.
import { unpatched } from './where-is-the-unpatched-function.js';

interface Globals {
  Promise?: { resolve(): PromiseLike<void> };
  MutationObserver?: typeof MutationObserver;
}

/** core-js gives its functions the text of a built-in, but cannot take their `prototype` away. */
function isBuiltIn(method: object): boolean {
  return !('prototype' in method) && /\[native code]/.test(String(method));
}

/** Returns a function that queues `callback`, or `undefined` if the engine has no means. */
export function createMicrotask(callback: () => void): (() => void) | undefined {
  const resolved = unpatched(window as Globals, 'Promise')?.resolve();
  const then = resolved && unpatched(resolved, 'then');
  if (then && isBuiltIn(then)) return then.bind(resolved, callback);
  const Observer = unpatched(window as Globals, 'MutationObserver');
  if (!Observer) return undefined;
  const node = document.createTextNode('');
  new Observer(callback).observe(node, { characterData: true });
  return () => (node.data = node.data ? '' : '1');
}
