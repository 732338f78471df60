// Tells sessions that died from sessions that run in another page of the same origin.
//
// While a session measures, a marker in storage holds the summary that would report its death. Hide
// and stop remove it. A new page that finds markers sends a ping through a `storage` event, and
// living pages answer by rewriting theirs. So no heartbeat is needed.
import { type Cancel, clearTimer, listen, now, setTimer } from '../clock.js';
import { toJson } from '../json.js';
import { pageAgeMs } from '../launch.js';
import { findProbes } from '../page-probes.js';
import type { Labels, Summary } from '../types.js';
import { PREFIX, type Store } from './storage.js';

export const MARKER = 'm:';
const LIVENESS_PING = 'r';
const PING_TIMEOUT_MS = 2000;
/** So many markers come from an app that keeps dying before the answers are in. */
const CRASH_LOOP_MARKERS = 8;

// A write is work for the main thread and wears the flash, so changes of context earn one write in
// this time, and can save some up. Half of those are kept for changes of screen, which say the
// most.
const CONTEXT_WRITE_INTERVAL_MS = 5000;
const SAVED_WRITES_FOR_SCREEN = 10;
const SAVED_WRITES_FOR_OTHERS = 5;

export interface CrashMarker {
  /** Stores the summary that would report this session's death. */
  save(crashReport: Summary): void;
  /** Puts `context` in the stored summary: at once, unless that was done too often of late. */
  setContext(context: Labels): void;
  /** From now on, the end of the page is no crash. */
  clear(): void;
  /** Whether another page took this session for dead, and so used up its next `seq`. */
  wasReported(): boolean;
  close: Cancel;
}

/** `onDeadFound` is called once, with the keys of the dead sessions' markers. */
export function createCrashMarker(
  store: Store,
  session: string,
  onDeadFound: (keys: string[]) => void,
): CrashMarker {
  const ownKey = MARKER + session;
  // This page's own probes need no ping, and could not hear one.
  const inThisPage = findProbes();
  const otherKeys = store.keys(MARKER).filter((key) => !inThisPage[key.slice(MARKER.length)]);
  const valuesBeforePing = otherKeys.map(store.get);
  let saved: Summary | undefined;
  /** When the writes for changes of context so far will have been earned. */
  let writesEarnedAt = -Infinity;
  let contextTimer: number | undefined;

  function write(crashReport: Summary): void {
    // This also makes each write differ from the last, which is what answers a ping.
    crashReport.sent = Date.now();
    if (store.set(ownKey, toJson(crashReport))) saved = crashReport;
    else clear();
  }

  function save(crashReport: Summary): void {
    cancelContextWrite();
    // The report is of an empty window, which opens when the session was last seen alive.
    crashReport.start = Date.now();
    const ageMs = pageAgeMs();
    if (ageMs !== undefined) crashReport.ageMs = ageMs;
    write(crashReport);
  }

  function cancelContextWrite(): void {
    clearTimer(contextTimer);
    contextTimer = undefined;
  }

  function setContext(context: Labels): void {
    cancelContextWrite();
    const slice = saved?.slices[0];
    if (!slice || toJson(context) === toJson(slice.context)) return;
    const writeContext = (): void => {
      writesEarnedAt = Math.max(writesEarnedAt, now()) + CONTEXT_WRITE_INTERVAL_MS;
      slice.context = context;
      if (saved && !wasReported()) save(saved);
    };
    const isNewScreen = context.screen !== slice.context.screen;
    const savedWrites = isNewScreen ? SAVED_WRITES_FOR_SCREEN : SAVED_WRITES_FOR_OTHERS;
    const waitMs = writesEarnedAt - savedWrites * CONTEXT_WRITE_INTERVAL_MS - now();
    // Not in a later task: the work that opens a screen may be what kills the page.
    if (waitMs <= 0) writeContext();
    else contextTimer = setTimer(writeContext, waitMs);
  }

  function clear(): void {
    cancelContextWrite();
    saved = undefined;
    store.remove(ownKey);
  }

  function wasReported(): boolean {
    return !!saved && store.get(ownKey) === null;
  }

  function answerPing(event: Event): void {
    const isPing = (event as StorageEvent).key === PREFIX + LIVENESS_PING;
    if (isPing && saved && !wasReported()) write(saved);
  }

  function endPing(): void {
    if (hasPinged) store.remove(LIVENESS_PING);
  }

  function findDead(): void {
    endPing();
    onDeadFound(otherKeys.filter((key, index) => store.get(key) === valuesBeforePing[index]));
  }

  const needsPing = otherKeys.length > 0 && otherKeys.length < CRASH_LOOP_MARKERS;
  const hasPinged = needsPing && store.set(LIVENESS_PING, session);
  const timer = setTimer(findDead, hasPinged ? PING_TIMEOUT_MS : 0);
  const stopListening = listen(window, 'storage', answerPing);

  return {
    save,
    setContext,
    clear,
    wasReported,
    close() {
      clearTimer(timer);
      stopListening();
      endPing();
      clear();
    },
  };
}
