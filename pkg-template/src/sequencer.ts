// Runs changes one at a time and in order, whoever asks for them and from wherever.
import { guard, type Report } from './errors.js';

type Work = () => void;

/** A sink that reconfigures the probe causes a summary, and so its own next call. Such a chain is cut here. */
const MAX_DEPTH = 3;

export interface Sequencer {
  /** Whether the caller is a sink, a plugin or `onError`, called from inside a change. */
  isInsideChange(): boolean;
  /** A change that the app asked for. One that `needsEngine` holds up those behind it until loading ends. */
  enqueue(change: Work, needsEngine?: boolean): void;
  /** A change that goes before those that wait. */
  interject(change?: Work): void;
  /** Runs the app's `callback` between changes, where it can call the probe freely. */
  callBack(callback: Work, afterLoading?: boolean): void;
}

export function createSequencer(
  report: Report,
  isLoading: () => boolean,
  afterChange: Work,
): Sequencer {
  const changes: { work: Work | undefined; depth: number; needsEngine?: boolean | undefined }[] =
    [];
  const callbacks: Work[] = [];
  const whenLoaded: Work[] = [];
  /** 0 between changes. */
  let depth = 0;
  let isCallingBack = false;

  function drain(): void {
    if (depth) return;
    for (let next; (next = changes[0]) && !(next.needsEngine && isLoading());) {
      depth = changes.shift()!.depth;
      if (next.work) guard(report, 'internal', next.work);
      guard(report, 'internal', afterChange);
      depth = 0;
    }
    if (isCallingBack) return;
    isCallingBack = true;
    for (let next; (next = (!isLoading() && whenLoaded.shift()) || callbacks.shift());)
      guard(report, 'callback-failed', next);
    isCallingBack = false;
  }

  return {
    isInsideChange: () => depth > 0,
    enqueue(work, needsEngine) {
      if (depth < MAX_DEPTH) changes.push({ work, depth: depth + 1, needsEngine });
      drain();
    },
    interject(work) {
      changes.unshift({ work, depth: depth + 1 });
      drain();
    },
    callBack(callback, afterLoading) {
      (afterLoading ? whenLoaded : callbacks).push(callback);
      drain();
    },
  };
}
