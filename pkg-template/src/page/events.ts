// Listeners and frames, for plugins.
import { type Cancel, listen } from '../clock.js';
import { unpatched } from '../compat/where-is-the-unpatched-function.js';
import { quietly } from '../errors.js';

export function cancelAll(cancels: Cancel[]): Cancel {
  return () => cancels.forEach((cancel) => cancel());
}

/** Captures, because apps stop the keys that they handle, and media events do not bubble. */
export function listenTo(
  target: EventTarget,
  types: string[],
  listener: (event: Event) => void,
): Cancel {
  const guarded = (event: Event): void => quietly(() => listener(event));
  return cancelAll(types.map((type) => listen(target, type, guarded, true)));
}

export function requestFrame(callback: (frameMs: number) => void): Cancel {
  const id = unpatched(window as Window, 'requestAnimationFrame').call(window, callback);
  return () => unpatched(window as Window, 'cancelAnimationFrame').call(window, id);
}
