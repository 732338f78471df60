// Tries each way of loading the engine in turn.
import { type Cancel, clearTimer, setTimer } from '../clock.js';
import type { Engine, EngineName, Loader } from './types.js';

const LOAD_TIMEOUT_MS = 20000;

/**
 * Each try starts in a task of its own and `onLoad` gets another, so that start-up is never one
 * long task.
 */
export function loadEngine(
  loaders: Loader[],
  onLoad: (engine: Engine, name: EngineName) => void,
  onFailure: (cause: unknown) => void,
): Cancel {
  let attempt = 0;
  let timer: number | undefined;

  function endAttempt(): void {
    attempt++;
    clearTimer(timer);
  }

  function tryLoader(): void {
    const ownAttempt = attempt;
    const fail = (cause: unknown): void => {
      if (attempt !== ownAttempt) return;
      endAttempt();
      if (loaders[attempt]) timer = setTimer(tryLoader, 0);
      else onFailure(cause);
    };
    timer = setTimer(() => fail('timed out'), LOAD_TIMEOUT_MS);
    try {
      (loaders[attempt] as Loader)((engine, name) => {
        if (attempt !== ownAttempt) return;
        endAttempt();
        timer = setTimer(() => onLoad(engine, name), 0);
      }, fail);
    } catch (cause) {
      fail(cause);
    }
  }

  timer = setTimer(tryLoader, 0);
  return endAttempt;
}
