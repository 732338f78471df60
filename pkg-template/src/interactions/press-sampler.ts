// Chooses the presses to time. A long scroll is the same work many times over, and comes just when
// the page has least to spare, so there one press stands for several.

export interface PressSampler {
  /** Must hear of every press. True if it is too soon after the last to count at all. */
  isRepeat(pressedMs: number): boolean;
  /** How many presses the latest stands for: 0 if it is skipped, which `mustTime` rules out. */
  weigh(mustTime: boolean): number;
  endRun(): void;
}

/** A held key repeats up to 30 times a second. As for `input`, presses this close do not count. */
const PRESS_SPACING_MS = 100;
/** Presses that are closer than this make a run. */
const RUN_GAP_MS = 500;
/** So many at the start of a run are all timed, and then one in so many. */
const STRIDE = 5;

export function createPressSampler(): PressSampler {
  let lastMs = -Infinity;
  let runLength = 0;
  let untimed = 0;

  function endRun(): void {
    runLength = untimed = 0;
  }

  return {
    isRepeat(pressedMs) {
      if (pressedMs - lastMs < PRESS_SPACING_MS) return true;
      if (pressedMs - lastMs > RUN_GAP_MS) endRun();
      lastMs = pressedMs;
      return false;
    },
    weigh(mustTime) {
      runLength++;
      untimed++;
      const presses = mustTime || runLength <= STRIDE || untimed === STRIDE ? untimed : 0;
      untimed -= presses;
      return presses;
    },
    endRun,
  };
}
