// Tells sessions that died from sessions that run in another page of the same origin.
//
// While a session measures, a marker in storage holds the summary that reports its death. Hide and stop remove it. A
// new page that finds markers calls the roll, and living pages answer by rewriting theirs: no heartbeat is needed.
import { type Cancel, clearTimer, listen, setTimer } from '../clock.js';
import type { Summary } from '../types.js';
import { PREFIX, type Store } from './storage.js';

export const MARKER = 'm:';
const ROLL_CALL = 'r';
const ANSWER_TIME_MS = 2000;
/** So many markers come from an app that keeps dying before the answers are in. */
const CRASH_LOOP_MARKERS = 8;

/** The markers of this page's own probes, which need no roll call and could not hear one. */
const ownKeys: Record<string, true> = {};

export interface Presence {
  /** Marks the session as alive with the summary that would report its death, or as ended well. */
  mark(summary?: Summary): void;
  /** Whether another page took this session for dead, and so used up its next `seq`. */
  wasReported(): boolean;
  close: Cancel;
}

/** `onRollCall` gets the keys of the dead sessions' markers. */
export function createPresence(
  store: Store,
  session: string,
  onRollCall: (dead: string[]) => void,
): Presence {
  const ownKey = MARKER + session;
  const others = store.keys(MARKER).filter((key) => !ownKeys[key]);
  const before = others.map(store.get);
  let marker: Summary | undefined;
  ownKeys[ownKey] = true;

  function mark(summary?: Summary): void {
    if (summary) summary.sent = Date.now();
    marker = summary && store.set(ownKey, JSON.stringify(summary)) ? summary : undefined;
    if (!marker) store.remove(ownKey);
  }

  const wasReported = (): boolean => !!marker && store.get(ownKey) === null;
  const mustWait =
    others.length > 0 && others.length < CRASH_LOOP_MARKERS && store.set(ROLL_CALL, session);
  const endRollCall = (): unknown => mustWait && store.remove(ROLL_CALL);
  const timer = setTimer(
    () => {
      endRollCall();
      onRollCall(others.filter((key, index) => store.get(key) === before[index]));
    },
    mustWait ? ANSWER_TIME_MS : 0,
  );
  const stopListening = listen(window, 'storage', (event) => {
    if ((event as StorageEvent).key === PREFIX + ROLL_CALL && !wasReported()) mark(marker);
  });

  return {
    mark,
    wasReported,
    close() {
      clearTimer(timer);
      stopListening();
      endRollCall();
      delete ownKeys[ownKey];
      mark();
    },
  };
}
