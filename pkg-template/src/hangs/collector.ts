// Holds claims until every source has had time to report, then records each stall once.
// One collector lasts from a start of measuring to its end.
import { clearTimer, pageClock, setTimer } from '../clock.js';
import { quietly } from '../errors.js';
import type { Labels } from '../types.js';
import { observeLongWork } from './observers.js';
import type { Sampler } from './profiler.js';
import { divideStall, groupIntoStalls, type Interval, overlapMs, type Stall } from './stalls.js';
import type { Tally } from './tally.js';
import type { Claim, OnClaim } from './types.js';

/** A long animation frame is reported after its paint, and the heartbeat can be as late. */
export const GRACE_MS = 500;
/** As in the core: anything longer is standby, whatever timed it. */
const LONGEST_FREEZE_MS = 300000;
/** On a page that never rests, one stall runs into the next for ever. This cuts them apart. */
const LONGEST_PENDING_MS = 30000;
const MAX_PENDING = 200;
const MAX_CONTEXTS = 50;

export interface Collector {
  /** Takes a stretch of work that a source has timed. */
  claim: OnClaim;
  /** Takes a wait of the probe's own timers, which could also be standby. */
  claimWait(startMs: number, endMs: number): void;
  /** How much of the interval is covered by timed work. */
  workMs(interval: Interval): number;
  enter(context: Labels): void;
  /** Records what is pending, with the evidence at hand. */
  recordAll(): void;
  /** Sets its timer again, in case the app has cleared it. */
  restoreTimer(): void;
  /** The process stood still for about the last `silenceMs`. */
  dropSilence(silenceMs: number): void;
  cancel(): void;
}

export function createCollector(
  tally: Tally,
  firstContext: Labels,
  sampler: Sampler | undefined,
): Collector {
  const clock = pageClock();
  const observers = observeLongWork(claimWork);
  let pending: Claim[] = [];
  let recentWork: Interval[] = [];
  /** A late claim on earlier time would count it twice. */
  let recordedUntilMs = clock.now();
  let contexts = [{ sinceMs: recordedUntilMs, context: firstContext }];
  let timer = 0;
  /** When the timer is due. 0 while none is set. */
  let dueMs = 0;
  let isCancelled = false;

  function addPending({ source, startMs, endMs, frames, samples }: Claim): void {
    if (endMs <= recordedUntilMs || endMs - startMs > LONGEST_FREEZE_MS) return;
    pending.push({ source, startMs: Math.max(startMs, recordedUntilMs), endMs, frames, samples });
    if (pending.length >= MAX_PENDING) recordUntil(Infinity);
    schedule();
  }

  function claimWork(claim: Claim): void {
    const { startMs, endMs } = claim;
    recentWork = recentWork.slice(1 - MAX_PENDING).concat({ startMs, endMs });
    addPending(claim);
  }

  /** Always sets the timer anew: some apps clear every timer id, and say nothing of it. */
  function schedule(): void {
    if (!pending.length || isCancelled) return;
    clearTimer(timer);
    dueMs ||= clock.now() + 2 * GRACE_MS;
    timer = setTimer(recordSettled, Math.max(0, dueMs - clock.now()));
  }

  function recordSettled(): void {
    const settledMs = clock.now() - GRACE_MS;
    timer = dueMs = 0;
    function record(): void {
      if (isCancelled) return;
      quietly(() => {
        observers.drain();
        recordUntil(settledMs);
      });
      schedule();
    }
    if (sampler) sampler.collect(record);
    else record();
  }

  /**
   * Apps change the context in the task that draws the new screen, so a stall's middle is a better
   * guide than its start.
   */
  function contextOf({ startMs, endMs }: Stall): Labels {
    const middleMs = (startMs + endMs) / 2;
    const entered = contexts.filter(({ sinceMs }) => sinceMs <= middleMs);
    return (entered.pop() || contexts[0]!).context;
  }

  function samplesOf({ startMs, endMs, claims }: Stall): Claim[] {
    const profiled = sampler?.claims(startMs, endMs) || [];
    return claims.reduce((all, { samples }) => all.concat(samples?.() || []), profiled);
  }

  function recordUntil(settledMs: number): void {
    const stalls = groupIntoStalls(pending);
    pending = [];
    stalls.forEach((stall) => {
      // By the end of its first claim, since a long freeze too must wait for the one that names it.
      const isOverlong = stall.claims[0]!.endMs < settledMs - LONGEST_PENDING_MS;
      const canWait = stall.endMs > settledMs && !isOverlong;
      if (canWait) {
        pending = pending.concat(stall.claims);
      } else {
        tally.add(divideStall(stall, samplesOf(stall)), contextOf(stall));
        recordedUntilMs = stall.endMs;
      }
    });
    sampler?.forget(recordedUntilMs);
  }

  return {
    claim: claimWork,
    claimWait: (startMs, endMs) => addPending({ source: 'stall', startMs, endMs, frames: [] }),
    workMs(interval) {
      observers.drain();
      return groupIntoStalls(recentWork).reduce((sum, work) => sum + overlapMs(work, interval), 0);
    },
    enter(context) {
      contexts = contexts.slice(1 - MAX_CONTEXTS).concat({ sinceMs: clock.now(), context });
    },
    recordAll() {
      observers.drain();
      recordUntil(Infinity);
    },
    restoreTimer: schedule,
    dropSilence(silenceMs) {
      observers.drain();
      const nowMs = clock.now();
      pending = pending.filter(({ endMs }) => endMs < nowMs - silenceMs);
      recordUntil(Infinity);
      recordedUntilMs = nowMs;
      recentWork = [];
    },
    cancel() {
      isCancelled = true;
      clearTimer(timer);
      observers.cancel();
      sampler?.cancel();
    },
  };
}
