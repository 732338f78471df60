// One attempt to hand a summary to a sink.
import { type Cancel, clearTimer, setTimer } from '../clock.js';
import { quietly } from '../errors.js';
import type { SinkObject, Summary } from '../types.js';

const ATTEMPT_TIMEOUT_MS = 30000;

/** Each attempt gets a copy of its own, which the sink may keep or change. */
export function stamp(json: string): Summary {
  const summary = JSON.parse(json) as Summary;
  summary.sent = Date.now();
  return summary;
}

/**
 * Calls `onEnd` once, with the sink's result or its error. Returns a function that cancels the
 * time-out.
 */
export function attempt(
  sink: SinkObject,
  json: string,
  onEnd: (hasArrived: boolean, outcome: unknown) => void,
): Cancel {
  let isOver = false;
  let timer: number | undefined;
  const cancelTimeout = (): void => clearTimer(timer);
  const end = (hasArrived: boolean) => (outcome?: unknown) => {
    if (isOver) return;
    isOver = true;
    cancelTimeout();
    // This may run inside the sink's own promise, where a throw would reach the page as an
    // unhandled rejection.
    quietly(() => onEnd(hasArrived, outcome));
  };
  try {
    const result = sink.send(stamp(json)) as Partial<PromiseLike<unknown>> | undefined;
    if (result && typeof result.then === 'function') {
      timer = setTimer(() => end(false)('timed out'), ATTEMPT_TIMEOUT_MS);
      result.then(end(true), end(false));
    } else {
      end(true)(result);
    }
  } catch (error) {
    end(false)(error);
  }
  return cancelTimeout;
}
