// Tells sessions that died from sessions that run in another page of the same origin.
//
// While a session measures, a marker in storage holds the summary that would report its death. Hide
// and stop remove it. A new page that finds markers sends a ping through a `storage` event, and
// living pages answer by rewriting theirs. So no heartbeat is needed.
import { type Cancel, clearTimer, listen, setTimer } from '../clock.js';
import type { Summary } from '../types.js';
import { PREFIX, type Store } from './storage.js';

export const MARKER = 'm:';
const LIVENESS_PING = 'r';
const PING_TIMEOUT_MS = 2000;
/** So many markers come from an app that keeps dying before the answers are in. */
const CRASH_LOOP_MARKERS = 8;

/** The markers of this page's own probes, which need no ping and could not hear one. */
const ownKeys: Record<string, true> = {};

export interface CrashMarker {
  /** Stores the summary that would report this session's death. */
  save(crashReport: Summary): void;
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
  const otherKeys = store.keys(MARKER).filter((key) => !ownKeys[key]);
  const valuesBeforePing = otherKeys.map(store.get);
  let saved: Summary | undefined;
  ownKeys[ownKey] = true;

  function save(crashReport: Summary): void {
    // This also makes each write differ from the last, which is what answers a ping.
    crashReport.sent = Date.now();
    if (store.set(ownKey, JSON.stringify(crashReport))) saved = crashReport;
    else clear();
  }

  function clear(): void {
    saved = undefined;
    store.remove(ownKey);
  }

  function wasReported(): boolean {
    return !!saved && store.get(ownKey) === null;
  }

  function answerPing(event: Event): void {
    const isPing = (event as StorageEvent).key === PREFIX + LIVENESS_PING;
    if (isPing && saved && !wasReported()) save(saved);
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
    clear,
    wasReported,
    close() {
      clearTimer(timer);
      stopListening();
      endPing();
      delete ownKeys[ownKey];
      clear();
    },
  };
}
