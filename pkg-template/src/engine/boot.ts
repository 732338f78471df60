// Stands in for `lag` from the call of `start` until the engine has loaded.
//
// It keeps one timer set for the next random due time, and logs when each ran and when the context
// changed. The engine replays the log, and fills in the due times that passed during a wait.
import { clearTimer, pageClock, setTimer } from '../clock.js';
import { toJson } from '../json.js';
import { merge } from '../labels.js';
import type { Labels } from '../types.js';
import type { Engine } from './types.js';

export interface Boot {
  startMs: number;
  intervalMs: number;
  enter(context: Labels): void;
  /** Stops the timer, and returns the number of samples that were taken or due to be. */
  end(): number;
  /** `intervalMs` may be longer than the boot's own, if the collector has said so meanwhile. */
  replay(engine: Engine, intervalMs: number): void;
}

interface Step {
  atMs: number;
  /** A step is either a change of context, or a timer that ran and set the next. */
  context?: string;
  nextDueMs?: number;
}

/** As `Host::exponential`: an app's tests may have made `Math.random` a constant 0 or 1. */
function drawGapMs(meanMs: number): number {
  return meanMs * (-Math.log(Math.random() || 1) || 1);
}

export function startBoot(intervalMs: number, firstContext: Labels): Boot {
  const clock = pageClock();
  const startMs = clock.now();
  const steps: Step[] = [];
  let samples = 0;
  let timer: number;

  function enter(context: Labels): void {
    steps.push({ atMs: clock.now(), context: toJson(merge(context, { boot: 'true' })) });
  }

  function setNextTimer(atMs: number): void {
    const delayMs = Math.round(drawGapMs(intervalMs));
    const step = { atMs, nextDueMs: atMs + delayMs };
    steps.push(step);
    samples++;
    timer = setTimer(() => {
      const nowMs = clock.now();
      // A coarse clock can show a timer as early, which would lose its sample.
      step.nextDueMs = Math.min(step.nextDueMs, nowMs);
      setNextTimer(nowMs);
    }, delayMs);
  }

  enter(firstContext);
  setNextTimer(clock.now());

  return {
    startMs,
    intervalMs,
    enter,
    end() {
      clearTimer(timer);
      return samples;
    },
    replay(engine, sessionIntervalMs) {
      steps.forEach(({ atMs, context, nextDueMs }) => {
        if (context) return engine.enter(context, atMs);
        // Leaving due times out at random gives those of a longer interval.
        const isLeftOut = Math.random() * sessionIntervalMs > intervalMs;
        engine.replayBootTimer(nextDueMs! + (isLeftOut ? drawGapMs(sessionIntervalMs) : 0), atMs);
      });
    },
  };
}
