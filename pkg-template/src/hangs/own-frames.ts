// Tells the plugin's own functions from the app's in a call stack, so that they are never blamed.
//
// The app's minifier renames functions and may put them in the app's own script. It leaves the
// keys of an object alone, though, and engines name a function after the key that it is written at.
import type { HangFrame } from './types.js';

interface Named<T> {
  /** A function that calls the app's code. Only its own frame is the plugin's. */
  __loopscopeWrapper?: T;
  /** A function that the app calls. All that it calls is the plugin's, or the engine's. */
  __loopscopeOwn?: T;
}

/** Takes the function out of `holder`. Freezing keeps a minifier from doing away with the key. */
export function named<T>(holder: Named<T>): T {
  const { __loopscopeWrapper: wrapper, __loopscopeOwn: own } = Object.freeze(holder);
  return (wrapper || own) as T;
}

/** Whether each of `frames`, outermost first, is the app's or a library's. */
export function createAppFrameFilter(): (frame: HangFrame) => boolean {
  let isInsideOwn = false;
  return ({ name }) => {
    isInsideOwn ||= /__loopscopeOwn/.test(name);
    return !isInsideOwn && !/__loopscopeWrapper/.test(name);
  };
}
