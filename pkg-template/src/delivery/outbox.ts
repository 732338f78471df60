// One sink's queue: tries each summary until the sink has it.
//
// A new summary gets its first attempt at once. Those that wait go one at a time, with back-off.
import { clearTimer, now, setTimer } from '../clock.js';
import type { Log } from '../debug.js';
import { createError, describe, quietly, type Report } from '../errors.js';
import { toJson } from '../json.js';
import { assign } from '../labels.js';
import type { SinkError, SinkObject, SinkStatus, Summary } from '../types.js';
import { attempt, stamp } from './attempt.js';
import type { Backlog, Entry, Owner } from './backlog.js';
import type { Store } from './storage.js';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 150000;
const LONGEST_RETRY_AFTER_MS = 3600000;

/** The start of the keys that count a sink's lost summaries. */
const LOST = 'l:';

export interface Outbox {
  /** `done` runs after the first attempt, or at once if the sink has asked for a pause. */
  put(summary: Summary, isHiding: boolean, done?: () => void): void;
  /** Takes over a summary of an earlier page. */
  adopt(summary: Summary): void;
  countLost(count: number): void;
  status(): SinkStatus;
  /** Retries run only while the outbox is awake. Waking it tries what waits at once. */
  setAwake(isAwake: boolean): void;
  /** Leaves no timer. `erase` also stops the attempts under way from storing anything. */
  close(erase: boolean): void;
}

export interface OutboxHost {
  backlog: Backlog;
  report: Report;
  log: Log | undefined;
  onReply(reply: unknown): void;
}

/**
 * Release 0.1.0, which sent neither field, kept up to 256 KiB. What it left is not cut down to
 * today's smaller limit.
 */
function isFromFirstRelease(summary: Summary): boolean {
  return summary.ageMs === undefined && summary.cohort === undefined;
}

export function createOutbox(sink: SinkObject, store: Store, host: OutboxHost): Outbox {
  const { backlog, report, log } = host;
  const owner: Owner = {
    id: sink.id,
    store,
    evict(entry) {
      giveUp(entry);
      logEntry(entry, 'was dropped: outboxBytes');
    },
  };
  const totals: SinkStatus = { id: sink.id, waiting: 0, delivered: 0, lost: 0 };
  const lostKey = LOST + sink.id;
  let unstoredLost = 0;
  let turns = 0;
  let backOffMs = 0;
  let retryAfterUntil = 0;
  let timer = 0;
  let isAwake = false;
  let isInOutage = false;
  let isClosed = false;
  let isErased = false;

  const waiting = (): Entry[] => backlog.entriesOf(owner);
  const storedLost = (): number => Number(store.get(lostKey)) || 0;
  const retryAfterLeftMs = (): number => retryAfterUntil - now();

  function logEntry(entry: Entry, what: string): void {
    log?.(`summary ${entry.seq} for ${sink.id} ${what}`);
  }

  function countLost(count: number): void {
    if (!store.set(lostKey, String(storedLost() + count))) unstoredLost += count;
  }

  function giveUp(entry: Entry): void {
    backlog.remove(entry);
    countLost(entry.summariesLostIfEvicted);
    totals.lost++;
  }

  /** A copy that tells of the summaries lost since the last. */
  function withLosses(summary: Summary): Summary {
    const lost = unstoredLost + storedLost();
    if (!lost) return summary;
    const copy = JSON.parse(toJson(summary)) as Summary;
    copy.dropped.summaries = lost;
    unstoredLost = 0;
    store.remove(lostKey);
    return copy;
  }

  function add(summary: Summary, isOutsideLimit?: boolean): Entry {
    const entry = backlog.add(owner, summary, isOutsideLimit);
    entry.turn = turns++;
    return entry;
  }

  function retryIn(delayMs: number): void {
    clearTimer(timer);
    const isNeeded = isAwake && waiting().length > 0;
    timer = isNeeded ? setTimer(sendNext, Math.max(delayMs, retryAfterLeftMs())) : 0;
  }

  function sendNext(): void {
    timer = 0;
    const entries = waiting();
    // The attempt under way comes back here when it ends.
    if (entries.some((entry) => !!entry.isSending)) return;
    const next = entries.sort((a, b) => a.turn! - b.turn!)[0];
    if (next) send(next);
  }

  function onSuccess(entry: Entry, reply: unknown): void {
    backOffMs = 0;
    isInOutage = false;
    totals.delivered++;
    delete totals.error;
    backlog.remove(entry);
    retryIn(0);
    logEntry(entry, 'was delivered');
    if (!isErased) quietly(() => host.onReply(reply));
  }

  function onFailure(entry: Entry, cause: unknown): void {
    const error = Object(cause) as SinkError;
    const isFinal = error.retryable === false;
    const retryAfterMs = Math.min(Number(error.retryAfterMs), LONGEST_RETRY_AFTER_MS);
    const startsOutage = !isFinal && !isInOutage && !error.expected;
    isInOutage ||= startsOutage;
    totals.error = describe(cause) || 'failed';
    if (isFinal) {
      giveUp(entry);
    }
    if (retryAfterMs > 0) {
      retryAfterUntil = now() + retryAfterMs * (1 + Math.random() / 10);
    }
    backlog.trim();
    // Attempts that fail together count as one.
    if (!timer) backOffMs = Math.min(backOffMs * 2 || FIRST_RETRY_MS, LONGEST_RETRY_MS);
    if (!timer || retryAfterMs > 0) retryIn(backOffMs * (1 + Math.random()));
    logEntry(entry, (isFinal ? 'was refused: ' : 'will be tried again: ') + totals.error);
    const message = isFinal ? 'a sink refused a summary' : 'a sink will be tried again';
    if (isFinal || startsOutage) report(createError('sink-failed', message, cause));
  }

  function send(entry: Entry, done?: () => void): void {
    entry.isSending = true;
    entry.awaitsAttempt = false;
    entry.turn = turns++;
    const cancelTimeout = attempt(sink, entry.json, (hasArrived, outcome) => {
      entry.isSending = false;
      if (!isErased) (hasArrived ? onSuccess : onFailure)(entry, outcome);
      done?.();
    });
    entry.cancelTimeout = done ? undefined : cancelTimeout;
    // The sink itself may have stopped the probe.
    if (isClosed) entry.cancelTimeout?.();
  }

  /** Whether the sink took it. */
  function sendBeacon(entry: Entry): boolean {
    if (!quietly(() => sink.beacon?.(stamp(entry.json)))) return false;
    // Nobody acknowledges a beacon. Where a repeat does no harm, a real attempt follows.
    entry.awaitsAttempt = true;
    if (!sink.removesRepeats) backlog.remove(entry);
    logEntry(entry, 'was given to its beacon');
    return true;
  }

  function setAwake(awake: boolean): void {
    isAwake = awake;
    retryIn(0);
  }

  return {
    put(summary, isHiding, done) {
      // An earlier sink may have withdrawn consent.
      if (isErased) return done?.();
      const entry = add(withLosses(summary));
      if (retryAfterLeftMs() > 0) {
        retryIn(0);
        logEntry(entry, 'waits for Retry-After');
      } else if (!isHiding || !sendBeacon(entry)) {
        return send(entry, done);
      }
      done?.();
    },
    adopt(summary) {
      add(summary, isFromFirstRelease(summary));
      if (!timer) retryIn(0);
    },
    countLost,
    status: () => assign(assign({} as SinkStatus, totals), { waiting: waiting().length }),
    setAwake,
    close(erase) {
      isClosed = true;
      isErased = erase;
      setAwake(false);
      waiting().forEach((entry) => {
        entry.cancelTimeout?.();
        // No later page will find it, so this is its last chance.
        const isLastChance = entry.awaitsAttempt && !entry.isStored;
        if (isLastChance && !isErased && retryAfterLeftMs() <= 0) send(entry);
      });
    },
  };
}
