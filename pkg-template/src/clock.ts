// Owns the clock, the timers and the listeners.
import { areTimersFake } from './compat/are-the-timers-fake.js';
import { unpatched } from './compat/where-is-the-unpatched-function.js';

export type Cancel = () => void;

export interface Clock {
  now(): number;
}

/**
 * The monotonic clock. The oldest WebKit has none, and there a change of the wall clock reads as a
 * stall or a gap.
 */
export function pageClock(): Clock {
  const { performance } = window as { performance?: Partial<Clock> };
  return performance && performance.now ? (performance as Clock) : Date;
}

interface Timers {
  /** The page's `setTimeout` when these were found. */
  source: unknown;
  clock: Clock;
  set(this: void, callback: () => void, delayMs: number): number;
  clear(this: void, id: number): void;
}

let found: Timers | undefined;

/**
 * The page's own timers. Looking on `window` is slow, so they are kept until a test or a framework
 * replaces them. Of fake timers only those without a delay are set, since they come to an end.
 */
export function findTimers(): Timers {
  if (found?.source === window.setTimeout) return found;
  const set = unpatched(window as Window, 'setTimeout').bind(window);
  return (found = {
    source: window.setTimeout,
    clock: pageClock(),
    set: areTimersFake() ? (callback, delayMs) => (delayMs ? 0 : set(callback, 0)) : set,
    clear: unpatched(window as Window, 'clearTimeout').bind(window),
  });
}

export const now = (): number => findTimers().clock.now();

interface PendingTimer {
  dueMs: number;
  callback: () => void;
  cancel: Cancel;
}

/** By the numbers that `setTimer` gave out, which stay the same when a timer is set again. */
const pending: Record<string, PendingTimer> = {};
let lastId = 0;

/** With the `id` of an earlier timer, this one takes its place. */
export function setTimer(callback: () => void, delayMs: number, id = ++lastId): number {
  const { set, clear, clock } = findTimers();
  pending[id]?.cancel();
  const pageId = set(() => {
    delete pending[id];
    callback();
  }, delayMs);
  pending[id] = { dueMs: clock.now() + delayMs, callback, cancel: () => clear(pageId) };
  return id;
}

export function clearTimer(id = 0): void {
  pending[id]?.cancel();
  delete pending[id];
}

/** When the earliest timer of `setTimer` is due. `Infinity` if there is none. */
export function firstTimerDueMs(): number {
  return Object.keys(pending).reduce((first, id) => Math.min(first, pending[id]!.dueMs), Infinity);
}

/** Sets every timer of `setTimer` again, for the time that it had: see `timer-watchdog.ts`. */
export function restoreTimers(): void {
  Object.keys(pending).forEach((id) => {
    const { dueMs, callback } = pending[id]!;
    setTimer(callback, Math.max(dueMs - now(), 0), +id);
  });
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

/**
 * One step can be stretched by a context switch, so several are watched: fewer where each takes
 * long.
 */
const FINE_STEPS = 12;
const COARSE_SEARCH_MS = 2.5;
/** A test's fake clock never moves. */
const MAX_READS = 1e5;

/**
 * The smallest step that the clock takes, found by watching it for up to 3 ms. 1 if it did not
 * move.
 */
export function measureClockStep(): number {
  const clock = pageClock();
  let last = clock.now();
  let least = Infinity;
  for (let reads = 0, steps = 0; reads < MAX_READS && steps < FINE_STEPS; reads++) {
    const reading = clock.now();
    if (reading > last) {
      least = Math.min(least, reading - last);
      if (++steps > 1 && steps * least > COARSE_SEARCH_MS) break;
    }
    last = reading;
  }
  if (least === Infinity) return 1;
  return Math.max(Math.round(least * 1000), 1) / 1000;
}
