// Asks each gauge at random intervals while the probe is measuring, and hands the readings over
// when a window closes.
import { clearTimer, pageClock, restoreTimers, setTimer } from '../clock.js';
import { demand, quietly } from '../errors.js';
import type { Labels, Plugin } from '../types.js';
import { engineGauge } from './engine-gauge.js';
import {
  appGauge,
  domNodes,
  type MemoryReader,
  tizenAvailableMemory,
  tizenCpuLoad,
} from './gauges.js';
import { createLog } from './log.js';
import type { Answer, Gauge } from './types.js';

const DEFAULT_INTERVAL_MS = 10000;
const MIN_INTERVAL_MS = 50;
const MAX_INTERVAL_MS = 3600000;

export interface MemoryOptions {
  /** The mean gap between readings. Default 10,000; 50 at the least. */
  intervalMs?: number;
  /** The app's own figure, such as one from a native bridge. It is recorded beside the engine's. */
  read?: MemoryReader;
}

function check(options: MemoryOptions): { intervalMs: number; gauges: Gauge[] } {
  demand(options && typeof options === 'object', 'memory', 'given an object');
  Object.keys(options).forEach((key) => {
    demand(
      key === 'intervalMs' || key === 'read',
      'memory.' + key,
      'left out: the options are intervalMs and read',
    );
  });
  const { intervalMs = DEFAULT_INTERVAL_MS, read } = options;
  const isInRange =
    typeof intervalMs === 'number' &&
    intervalMs >= MIN_INTERVAL_MS &&
    intervalMs <= MAX_INTERVAL_MS;
  demand(isInRange, 'memory.intervalMs', 'from ' + MIN_INTERVAL_MS + ' to ' + MAX_INTERVAL_MS);
  demand(read === undefined || typeof read === 'function', 'memory.read', 'a function');
  const gauges = [engineGauge(), domNodes, tizenAvailableMemory, tizenCpuLoad];
  return { intervalMs, gauges: read ? gauges.concat(appGauge(read)) : gauges };
}

/**
 * Samples the memory in use. It touches nothing until the probe starts it; a wrong option then goes
 * to `onError`.
 */
export function memory(options: MemoryOptions = {}): Plugin {
  let isChecked = false;
  let settings: ReturnType<typeof check> | undefined;
  let log = createLog();
  let context: Labels = {};
  /**
   * From one `start` to its `hide` or `stop`. An answer counts only in the period that asked for
   * it.
   */
  let period: { startMs: number } | undefined;
  /**
   * The length of the earlier periods. Hidden time is left out, so that it does not dilute a rate.
   */
  let earlierMs = 0;
  let timerId: number | undefined;
  const isPending: boolean[] = [];

  const measuredMs = (): number => earlierMs + (period ? pageClock().now() - period.startMs : 0);

  function ask(gauge: Gauge, index: number): void {
    const askedIn = period;
    if (!askedIn || isPending[index]) return;
    isPending[index] = true;
    const answer: Answer = (series, value, facts) => {
      isPending[index] = false;
      if (!series || period !== askedIn) return;
      quietly(() => {
        log.add(series, measuredMs(), context, value);
        log.note(facts || {});
      });
    };
    const hasAsked = quietly(() => {
      gauge(answer);
      return true;
    });
    if (!hasAsked) answer();
  }

  function schedule(): void {
    if (!settings) return;
    const { intervalMs, gauges } = settings;
    const round = (): void => {
      // First, because the app's reader may stop the probe, which must find the timer to cancel.
      schedule();
      gauges.forEach(ask);
    };
    // An even beat could fall in step with the garbage collector and always see the same height of
    // the sawtooth.
    timerId = setTimer(() => quietly(round), intervalMs * (0.5 + Math.random()));
  }

  function end(): void {
    clearTimer(timerId);
    earlierMs = measuredMs();
    period = timerId = undefined;
  }

  return {
    name: 'memory',
    start(current) {
      end();
      if (!isChecked) {
        isChecked = true;
        settings = check(options);
      }
      context = current;
      period = { startMs: pageClock().now() };
      schedule();
    },
    hide: end,
    stop: end,
    timersCleared: restoreTimers,
    context(current) {
      context = current;
    },
    close() {
      const evidence = log.evidence();
      log = createLog();
      return evidence;
    },
  };
}
