// Runs changes one at a time and in order, whoever asks for them and from wherever.
import { guard, type Report } from './errors.js';

type Work = () => void;

/**
 * A sink that reconfigures the probe causes a summary, and so its own next call. A chain of changes
 * that cause each other is cut at this length.
 */
const MAX_DEPTH = 3;

interface Change {
  work: Work | undefined;
  /** 1, or one more than the change that asked for it. */
  depth: number;
  needsEngine?: boolean | undefined;
}

export interface Sequencer {
  /** Whether the caller is a sink, a plugin or `onError`, called from inside a change. */
  isInsideChange(): boolean;
  /** A change that the app asked for. If it `needsEngine`, the queue waits until loading ends. */
  enqueue(change: Work, needsEngine?: boolean): void;
  /** A change that goes before those that wait. */
  enqueueFirst(change?: Work): void;
  /** Runs the app's `callback` between changes, where it can call the probe freely. */
  callBack(callback: Work, afterLoading?: boolean): void;
}

export function createSequencer(
  report: Report,
  isLoading: () => boolean,
  afterChange: Work,
): Sequencer {
  const changes: Change[] = [];
  const callbacks: Work[] = [];
  const callbacksAfterLoading: Work[] = [];
  /** That of the running change, and 0 between changes. */
  let depth = 0;
  let isCallingBack = false;

  function nextChange(): Change | undefined {
    const mustWait = changes[0]?.needsEngine && isLoading();
    return mustWait ? undefined : changes.shift();
  }

  function nextCallback(): Work | undefined {
    const isDue = callbacksAfterLoading.length > 0 && !isLoading();
    return (isDue ? callbacksAfterLoading : callbacks).shift();
  }

  function drain(): void {
    if (depth) return;
    for (let change = nextChange(); change; change = nextChange()) {
      depth = change.depth;
      if (change.work) guard(report, 'internal', change.work);
      guard(report, 'internal', afterChange);
      depth = 0;
    }
    if (isCallingBack) return;
    isCallingBack = true;
    for (let callback = nextCallback(); callback; callback = nextCallback()) {
      guard(report, 'callback-failed', callback);
    }
    isCallingBack = false;
  }

  return {
    isInsideChange: () => depth > 0,
    enqueue(work, needsEngine) {
      if (depth < MAX_DEPTH) changes.push({ work, depth: depth + 1, needsEngine });
      drain();
    },
    enqueueFirst(work) {
      changes.unshift({ work, depth: depth + 1 });
      drain();
    },
    callBack(callback, afterLoading) {
      (afterLoading ? callbacksAfterLoading : callbacks).push(callback);
      drain();
    },
  };
}
