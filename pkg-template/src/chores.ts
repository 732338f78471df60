// Spreads work over tasks of its own, so that no one task is long.
import { clearTimer, setTimer } from './clock.js';

type Chore = () => void;

export interface Chores {
  /** Runs each of `chores` in a later task, in order. */
  spread(chores: Chore[]): void;
  /** Runs at once those that are left, and leaves no timer. */
  finish(): void;
}

/** `run` is how a chore is called from its task. */
export function createChores(run: (chore: Chore) => void): Chores {
  let left: Chore[] = [];
  let timer: number | undefined;

  function spread(chores: Chore[]): void {
    clearTimer(timer);
    left = left.concat(chores);
    if (left.length) timer = setTimer(() => run(next), 0);
  }

  function next(): void {
    const chore = left.shift();
    spread([]);
    chore?.();
  }

  return {
    spread,
    finish() {
      while (left.length) next();
    },
  };
}
