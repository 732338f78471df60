// One spell of measuring: holds claims until every source has had its say, then books each stall once.
import { clearTimer, pageClock, setTimer } from '../clock.js';
import { quietly } from '../errors.js';
import type { Labels } from '../types.js';
import { observeLongWork } from './observers.js';
import type { Sampler } from './profiler.js';
import { divideStall, groupIntoStalls, type Stall } from './stalls.js';
import type { Tally } from './tally.js';
import type { Claim, OnClaim } from './types.js';

/** A long animation frame is reported after its paint, and the heartbeat can be as late. */
export const GRACE_MS = 500;
/** As in the core: a longer silence is standby. */
const GAP_LIMIT_MS = 30000;
const MAX_PENDING = 200;
const MAX_CONTEXTS = 50;

export interface Ledger {
  claim: OnClaim;
  enter(context: Labels): void;
  /** Books what is pending, with the evidence at hand. */
  bookAll(): void;
  /** The process stood still for about the last `silenceMs`. */
  dropSilence(silenceMs: number): void;
  cancel(): void;
}

export function createLedger(
  tally: Tally,
  firstContext: Labels,
  sampler: Sampler | undefined,
): Ledger {
  const clock = pageClock();
  const observers = observeLongWork(claim);
  let pending: Claim[] = [];
  /** A late claim on earlier time would count it twice. */
  let bookedUntilMs = clock.now();
  let contexts = [{ sinceMs: bookedUntilMs, context: firstContext }];
  let timer = 0;
  let isCancelled = false;

  function claim({ source, startMs, endMs, frames }: Claim): void {
    if (endMs <= bookedUntilMs || endMs - startMs > GAP_LIMIT_MS) return;
    pending.push({ source, startMs: Math.max(startMs, bookedUntilMs), endMs, frames });
    if (pending.length >= MAX_PENDING) bookUntil(Infinity);
    wait();
  }

  function wait(): void {
    if (pending.length && !isCancelled) timer ||= setTimer(settle, 2 * GRACE_MS);
  }

  function settle(): void {
    const ripeMs = clock.now() - GRACE_MS;
    function book(): void {
      timer = 0;
      if (isCancelled) return;
      quietly(() => {
        observers.drain();
        bookUntil(ripeMs);
      });
      wait();
    }
    if (sampler) sampler.collect(book);
    else book();
  }

  /** Apps change the context in the task that draws the new screen, so a stall's middle is a better guide than its start. */
  function contextOf({ startMs, endMs }: Stall): Labels {
    const entered = contexts.filter(
      ({ sinceMs }, index) => !index || sinceMs <= (startMs + endMs) / 2,
    );
    return entered.pop()!.context;
  }

  function bookUntil(ripeMs: number): void {
    const stalls = groupIntoStalls(pending);
    pending = [];
    stalls.forEach((stall) => {
      // On a page that never rests, one stall runs into the next for ever.
      if (stall.endMs > ripeMs && stall.startMs > ripeMs - GAP_LIMIT_MS) {
        pending = pending.concat(stall.claims);
      } else {
        tally.add(
          divideStall(stall, sampler?.claims(stall.startMs, stall.endMs) || []),
          contextOf(stall),
        );
        bookedUntilMs = stall.endMs;
      }
    });
    sampler?.forget(bookedUntilMs);
  }

  return {
    claim,
    enter: (context) =>
      (contexts = contexts.slice(1 - MAX_CONTEXTS).concat({ sinceMs: clock.now(), context })),
    bookAll() {
      observers.drain();
      bookUntil(Infinity);
    },
    dropSilence(silenceMs) {
      observers.drain();
      const nowMs = clock.now();
      pending = pending.filter(({ endMs }) => endMs < nowMs - silenceMs);
      bookUntil(Infinity);
      bookedUntilMs = nowMs;
    },
    cancel() {
      isCancelled = true;
      clearTimer(timer);
      observers.cancel();
      sampler?.cancel();
    },
  };
}
