// Spreads work over tasks of its own, so that no one task is long.
import { clearTimer, setTimer } from './clock.js';

type Step = () => void;

export interface Deferred {
  /** Runs `step` in a task of its own, after those that wait. */
  add(step: Step): void;
  /** Runs at once the steps that are left, and leaves no timer. */
  finish(): void;
}

/** `run` is how a step is called from its task. */
export function createDeferred(run: (step: Step) => void): Deferred {
  const waiting: Step[] = [];
  let timer: number | undefined;

  function scheduleNext(): void {
    clearTimer(timer);
    if (waiting.length) timer = setTimer(() => run(runNext), 0);
  }

  function runNext(): void {
    const step = waiting.shift();
    scheduleNext();
    step?.();
  }

  return {
    add(step) {
      waiting.push(step);
      scheduleNext();
    },
    finish() {
      while (waiting.length) runNext();
    },
  };
}
