// Owns the clock, the timers and the listeners.
import { unpatched } from './compat/where-is-the-unpatched-function.js';

export type Cancel = () => void;

export interface Clock {
  now(): number;
}

/** The monotonic clock. The oldest WebKit has none, and there a change of the wall clock reads as a stall or a gap. */
export function pageClock(): Clock {
  const { performance } = window as { performance?: Partial<Clock> };
  return performance && performance.now ? (performance as Clock) : Date;
}

/** Looking on `window` for a name that it lacks is slow, so a caller that sets many timers looks once. */
export function findTimerSetter(): (callback: () => void, delayMs: number) => number {
  return unpatched(window as Window, 'setTimeout').bind(window);
}

export function setTimer(callback: () => void, delayMs: number): number {
  return findTimerSetter()(callback, delayMs);
}

export function clearTimer(id: number | undefined): void {
  if (id) unpatched(window as Window, 'clearTimeout').call(window, id);
}

export function listen(
  target: EventTarget,
  type: string,
  listener: (event: Event) => void,
  captures = false,
): Cancel {
  unpatched(target, 'addEventListener').call(target, type, listener, captures);
  return () => unpatched(target, 'removeEventListener').call(target, type, listener, captures);
}

/** One step can be stretched by a context switch, so several are watched: fewer where each takes long. */
const FINE_STEPS = 12;
const COARSE_SEARCH_MS = 2.5;
/** A test's fake clock never moves. */
const MOST_READS = 1e5;

/** The smallest step that the clock takes, found by watching it for up to 3 ms. 1 if it did not move. */
export function measureClockStep(): number {
  const clock = pageClock();
  let last = clock.now();
  let least = Infinity;
  for (let reads = 0, steps = 0; reads < MOST_READS && steps < FINE_STEPS; reads++) {
    const now = clock.now();
    if (now > last) {
      least = Math.min(least, now - last);
      if (++steps > 1 && steps * least > COARSE_SEARCH_MS) break;
    }
    last = now;
  }
  return least < Infinity ? Math.round(least * 1000) / 1000 || 0.001 : 1;
}
