// Times stretches of synchronous work, and tells the running plugins of the long ones.
import { type Cancel, type Clock, pageClock } from '../clock.js';
import { quietly } from '../errors.js';
import { createFrame } from './frame.js';
import type { HangFrame, HangSource, OnClaim } from './types.js';

/** Shorter work is no stall: the same limit as for long tasks and for the busy share. */
export const LEAST_STALL_MS = 50;

/** Called only for work that turned out to be long, so that short work costs two reads of the clock. */
type Describe = () => HangFrame[];

let listeners: OnClaim[] = [];
let clock: Clock;
const underWay: Describe[] = [];

export function watchSpans(onClaim: OnClaim): Cancel {
  clock = pageClock();
  listeners = listeners.concat(onClaim);
  return () => (listeners = listeners.filter((each) => each !== onClaim));
}

/** Claims the time since `startMs`, if it is long, for `describe` inside whatever is under way. */
export function claimSince(startMs: number, source: HangSource, describe: Describe): void {
  const endMs = clock.now();
  if (endMs - startMs < LEAST_STALL_MS) return;
  quietly(() => {
    const frames = underWay
      .concat(describe)
      .reduce<HangFrame[]>((outer, each) => outer.concat(each()), []);
    listeners.forEach((listener) => listener({ source, startMs, endMs, frames }));
  });
}

export function timed<T>(source: HangSource, describe: Describe, work: () => T): T {
  if (!listeners.length) return work();
  const startMs = clock.now();
  underWay.push(describe);
  try {
    return work();
  } finally {
    underWay.pop();
    claimSince(startMs, source, describe);
  }
}

/** Runs `work` now, and returns or throws what it does. If it blocks for 50 ms or more, the time goes to `name`. */
export function span<T>(name: string, work: () => T): T {
  return timed('span', () => [createFrame(name)], work);
}
