// Notices that the app has cleared every timer id, as some do when they change screen.
//
// Nothing tells whether a timer is still set. But timers run in the order of their due times, so
// one that has not run by the time of a later one is gone.
import { clearTimer, listen, now, setTimer } from './clock.js';
import { unpatched } from './compat/where-is-the-unpatched-function.js';

/** Browsers move timers by a few milliseconds, to run them together. */
const MARGIN_MS = 100;
const SECOND_LOOK_MS = 5;
/** Longer than the gap between keys, so that a run of them ends in one look. */
const FIRST_LOOK_MS = 500;
/** These come with a change of screen. So do keys, which the meter hears. */
const EVENTS = ['hashchange', 'popstate', 'playing'];

interface TaskScheduler {
  postTask?(task: () => void, options: { delay: number }): unknown;
}

export interface Watchdog {
  /** Watches the earliest timer. With none, it leaves nothing scheduled. */
  check(this: void): void;
  /** Checks at the next frame, when the app has finished what it is doing. */
  checkSoon(this: void): void;
  close(this: void): void;
}

/**
 * @param firstDueMs when the earliest timer is due: `Infinity` if there is none to watch
 * @param idlePeriodMs how often to check with no sign from the app, where the browser has a way
 */
export function createWatchdog(
  firstDueMs: () => number,
  onCleared: () => void,
  idlePeriodMs: number,
): Watchdog {
  const page = window as Window & { scheduler?: TaskScheduler };
  const listeners = EVENTS.map((type) => listen(page, type, checkSoon, true));
  let timer: number | undefined;
  let frame: number | undefined;
  let isTaskPosted = false;
  /** The due time of a timer that was once found not to have run. */
  let suspectMs: number | undefined;

  function check(): void {
    const dueMs = firstDueMs();
    if (dueMs === Infinity) {
      if (frame) unpatched(page, 'cancelAnimationFrame')?.call(page, frame);
      frame = 0;
      return clearTimer(timer);
    }
    const leftMs = dueMs + MARGIN_MS - now();
    const delayMs = leftMs > 0 ? Math.max(leftMs, FIRST_LOOK_MS) : SECOND_LOOK_MS;
    timer = setTimer(() => inspect(dueMs), delayMs, timer);
    checkLater();
  }

  function inspect(dueMs: number): void {
    if (firstDueMs() > dueMs) return;
    // After a stall both timers are overdue, and may run in either order.
    if (suspectMs === dueMs) return onCleared();
    suspectMs = dueMs;
    check();
  }

  function checkSoon(): void {
    if (firstDueMs() === Infinity) return;
    if (frame) unpatched(page, 'cancelAnimationFrame')?.call(page, frame);
    frame = unpatched(page, 'requestAnimationFrame')?.call(page, check);
  }

  /** A posted task has no id, so the app cannot clear it. Chromium has them from 94. */
  function checkLater(): void {
    if (isTaskPosted) return;
    isTaskPosted = true;
    const task = (): void => {
      isTaskPosted = false;
      const dueMs = firstDueMs();
      if (dueMs < now()) check();
      else if (dueMs < Infinity) checkLater();
    };
    page.scheduler?.postTask?.(task, { delay: idlePeriodMs });
  }

  return {
    check,
    checkSoon,
    close() {
      listeners.forEach((stopListening) => stopListening());
      check();
    },
  };
}
