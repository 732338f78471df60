// Durations that the app or a plugin measures: checks them, drops those that span hidden time, and
// holds the others until the engine can take them.
import { now } from './clock.js';
import type { Meter } from './engine/meter.js';
import { demand } from './errors.js';
import type { Labels, Timing } from './types.js';

const NAME = /^[\w-]{1,64}$/;
/** In a session. More than these come from names that hold ids, and would each be a histogram. */
const MAX_NAMES = 32;
/** While the engine loads. Further ones are dropped and counted. */
const MAX_WAITING = 256;
/** Handing one to the engine takes far longer than handing it the next. */
const BATCH = 32;

/** What `startTiming` returns when there is nothing to time. */
export const NO_TIMING: Timing = { end() {}, cancel() {} };

export interface TimingsHost {
  /** Whether the session measures, or will once it is loaded and shown. */
  isWanted(): boolean;
  isInFront(): boolean;
  /** The context that a timing which ends now belongs to. */
  context(): Labels;
  /** Enough timings are waiting for a `handOver`. */
  onBatch(): void;
  onDropped(count: number): void;
}

export interface Timings {
  /** These two throw an `invalid-option` error for a wrong argument. */
  start(name: string): Timing;
  record(name: string, ms: number): void;
  /** Gives the engine those that have ended. It must come before each summary. */
  handOver(meter: Meter): void;
  /** The page was hidden or shown: those under way are dropped and counted. */
  dropOpen(): void;
  /** Forgets all that was measured or begun. */
  discard(): void;
}

export function createTimings(host: TimingsHost): Timings {
  const names: string[] = [];
  let waiting: { name: string; ms: number; context: Labels }[] = [];
  /** Those under way. Replacing the object drops them all, so one that never ends costs nothing. */
  let open = { count: 0 };

  function checkName(name: string): void {
    if (names.indexOf(name) >= 0) return;
    demand(
      typeof name === 'string' && NAME.test(name),
      'timing',
      'named by 1 to 64 letters, digits, - or _',
    );
    demand(names.length < MAX_NAMES, 'timing', `one of at most ${MAX_NAMES} names, unlike ${name}`);
    names.push(name);
  }

  function add(name: string, ms: number): void {
    if (!host.isWanted()) return;
    if (host.isInFront() && waiting.length < MAX_WAITING) {
      if (waiting.push({ name, ms, context: host.context() }) >= BATCH) host.onBatch();
    } else {
      host.onDropped(1);
    }
  }

  return {
    start(name) {
      checkName(name);
      if (!host.isWanted()) return NO_TIMING;
      const startMs = now();
      let group: typeof open | undefined = open;
      group.count++;
      /** Whether it was still under way. */
      function close(): boolean {
        const wasOpen = group === open;
        group = undefined;
        if (wasOpen) open.count--;
        return wasOpen;
      }
      return {
        end() {
          // Where the clock is `Date`, it may have been set back.
          if (close()) add(name, Math.max(now() - startMs, 0));
        },
        cancel: () => void close(),
      };
    },
    record(name, ms) {
      checkName(name);
      demand(typeof ms === 'number' && ms >= 0 && ms < Infinity, 'timing', 'a number from 0');
      add(name, ms);
    },
    handOver(meter) {
      const ended = waiting;
      waiting = [];
      ended.forEach((timing) => meter.record(timing.name, timing.ms, timing.context));
    },
    dropOpen() {
      host.onDropped(open.count);
      open = { count: 0 };
    },
    discard() {
      waiting = [];
      open = { count: 0 };
    },
  };
}
