// One sink's queue: holds each summary until the sink has it.
//
// A new summary gets its first attempt at once. The backlog goes one at a time, with back-off.
import { type Cancel, clearTimer, pageClock, setTimer } from '../clock.js';
import { createError, quietly, type Report } from '../errors.js';
import type { SinkError, SinkObject, Summary } from '../types.js';
import { attempt, stamp } from './attempt.js';
import { PREFIX, type Store } from './storage.js';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 150000;
const LONGEST_RETRY_AFTER_MS = 3600000;

/** The start of the keys of stored summaries: `s:SESSION:SEQ:SINK`. */
export const ENTRY = 's:';
const LOST = 'l:';

interface Entry {
  key: string;
  json: string;
  bytes: number;
  /** This summary and the lost ones that it tells of. */
  summariesLostIfEvicted: number;
  /** Grows with each attempt and arrival, so that the entry that has waited longest goes next. */
  turn: number;
  isSending?: boolean;
  isStored?: boolean;
  /** It has had a beacon and no real attempt, and no later page will find it. */
  needsAttempt?: boolean;
  /** Present while nobody waits for the attempt, so that `close` may leave no timer. */
  cancelTimeout?: Cancel | undefined;
}

export interface Outbox {
  /** `done` runs after the first attempt, or at once if the sink has asked for quiet. */
  put(summary: Summary, isHiding: boolean, done?: () => void): void;
  /** Takes over a summary of an earlier page. */
  adopt(summary: Summary): void;
  countLost(count: number): void;
  /** Lets an entry go if another page has removed its record, having delivered or erased it. */
  recheck(storageKey: string | null): void;
  /** Retries run only while the outbox is awake. Waking it tries the backlog at once. */
  setAwake(isAwake: boolean): void;
  /** Leaves no timer. `erase` also stops the attempts under way from storing anything. */
  close(erase: boolean): void;
}

export function entryKey(summary: Summary, sinkId: string): string {
  return ENTRY + summary.session + ':' + summary.seq + ':' + sinkId;
}

export function createOutbox(
  sink: SinkObject,
  store: Store,
  limitBytes: number,
  report: Report,
  onReply: (reply: unknown) => void,
): Outbox {
  /** Oldest first. */
  let entries: Entry[] = [];
  let unstoredLost = 0;
  let turns = 0;
  let backOffMs = 0;
  let retryAfterUntil = 0;
  let timer = 0;
  let isAwake = false;
  let isInOutage = false;
  let isClosed = false;
  let isErased = false;

  const lostKey = LOST + sink.id;
  const storedLost = (): number => Number(store.get(lostKey)) || 0;
  const retryAfterLeftMs = (): number => retryAfterUntil - pageClock().now();

  function countLost(count: number): void {
    if (!store.set(lostKey, String(storedLost() + count))) unstoredLost += count;
  }

  function remove(entry: Entry): void {
    entries = entries.filter((other) => other !== entry);
    store.remove(entry.key);
  }

  function makeRoom(bytes: number): void {
    let excess = entries.reduce((sum, entry) => sum + entry.bytes, bytes - limitBytes);
    entries.forEach((entry) => {
      if (excess <= 0 || entry.isSending) return;
      excess -= entry.bytes;
      remove(entry);
      countLost(entry.summariesLostIfEvicted);
    });
  }

  function add(summary: Summary): Entry {
    const json = JSON.stringify(summary);
    // Browsers may keep any character outside ASCII in two bytes, and UTF-8 needs up to three.
    const bytes = json.length + 2 * json.replace(/[ -~]+/g, '').length;
    const entry: Entry = {
      key: entryKey(summary, sink.id),
      json,
      bytes,
      summariesLostIfEvicted: 1 + (summary.dropped.summaries || 0),
      turn: turns++,
    };
    makeRoom(bytes);
    entries.push(entry);
    entry.isStored = store.set(entry.key, json);
    return entry;
  }

  function retryIn(delayMs: number): void {
    clearTimer(timer);
    timer =
      isAwake && entries.length ? setTimer(sendBacklog, Math.max(delayMs, retryAfterLeftMs())) : 0;
  }

  function sendBacklog(): void {
    timer = 0;
    // The attempt under way comes back here when it ends.
    if (entries.some((entry) => !!entry.isSending)) return;
    const next = entries.slice().sort((a, b) => a.turn - b.turn)[0];
    if (next) send(next);
  }

  function onFailure(entry: Entry, cause: unknown): void {
    const error = Object(cause) as SinkError;
    const isFinal = error.retryable === false;
    const retryAfterMs = Math.min(Number(error.retryAfterMs), LONGEST_RETRY_AFTER_MS);
    const shouldReport = isFinal || !isInOutage;
    isInOutage ||= !isFinal;
    if (isFinal) {
      remove(entry);
      countLost(entry.summariesLostIfEvicted);
    }
    if (retryAfterMs > 0)
      retryAfterUntil = pageClock().now() + retryAfterMs * (1 + Math.random() / 10);
    makeRoom(0);
    // Attempts that fail together count as one.
    if (!timer) backOffMs = Math.min(backOffMs * 2 || FIRST_RETRY_MS, LONGEST_RETRY_MS);
    if (!timer || retryAfterMs > 0) retryIn(backOffMs * (1 + Math.random()));
    if (shouldReport)
      report(
        createError(
          'sink-failed',
          isFinal ? 'a sink refused a summary' : 'a sink will be tried again',
          cause,
        ),
      );
  }

  function send(entry: Entry, done?: () => void): void {
    entry.isSending = true;
    entry.needsAttempt = false;
    entry.turn = turns++;
    const cancelTimeout = attempt(sink, entry.json, (hasArrived, outcome) => {
      entry.isSending = false;
      if (isErased) return done?.();
      if (hasArrived) {
        backOffMs = 0;
        isInOutage = false;
        remove(entry);
        retryIn(0);
        quietly(() => onReply(outcome));
      } else {
        onFailure(entry, outcome);
      }
      done?.();
    });
    entry.cancelTimeout = done ? undefined : cancelTimeout;
    // The sink itself may have stopped the probe.
    if (isClosed) entry.cancelTimeout?.();
  }

  function setAwake(awake: boolean): void {
    isAwake = awake;
    retryIn(0);
  }

  return {
    put(original, isHiding, done) {
      // An earlier sink may have withdrawn consent.
      if (isErased) return done?.();
      const summary = JSON.parse(JSON.stringify(original)) as Summary;
      const lost = unstoredLost + storedLost();
      if (lost) {
        summary.dropped.summaries = lost;
        unstoredLost = 0;
        store.remove(lostKey);
      }
      const entry = add(summary);
      if (retryAfterLeftMs() > 0) {
        retryIn(0);
      } else if (isHiding && quietly(() => sink.beacon?.(stamp(entry.json)))) {
        // Nobody acknowledges a beacon. Where a repeat does no harm, the entry waits for a real
        // attempt.
        if (!sink.removesRepeats) remove(entry);
        entry.needsAttempt = !entry.isStored;
      } else {
        return send(entry, done);
      }
      done?.();
    },
    adopt(summary) {
      add(summary);
      if (!timer) retryIn(0);
    },
    countLost,
    recheck(storageKey) {
      entries = entries.filter(
        (entry) => PREFIX + entry.key !== storageKey || entry.isSending || store.get(entry.key),
      );
    },
    setAwake,
    close(erase) {
      isClosed = true;
      isErased = erase;
      setAwake(false);
      entries.forEach((entry) => {
        entry.cancelTimeout?.();
        if (entry.needsAttempt && !isErased && retryAfterLeftMs() <= 0) send(entry);
      });
    },
  };
}
