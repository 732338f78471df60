// The core's own evidence that the page was running: the browser's reports of long tasks.
//
// It has the form of a plugin, so that it is asked along with the others.
import type { Plugin } from '../types.js';

/** The engine asks about a stall just after its end. */
const MAX_TASKS = 32;

export function longTasks(): Plugin {
  let observer: PerformanceObserver | undefined;
  let tasks: PerformanceEntry[] = [];

  function remember(entries: PerformanceEntry[]): void {
    tasks = tasks.concat(entries).slice(-MAX_TASKS);
  }

  function start(): void {
    if (observer || !('PerformanceLongTaskTiming' in window)) return;
    observer = new PerformanceObserver((list) => remember(list.getEntries()));
    observer.observe({ entryTypes: ['longtask'] });
  }

  function stop(): void {
    observer?.disconnect();
    observer = undefined;
  }

  return {
    name: 'long-tasks',
    boot: (isOn) => (isOn ? start() : stop()),
    start,
    hide: stop,
    stop,
    blockedMs(startMs, endMs) {
      // Chromium before 62 has no `takeRecords`.
      remember(observer?.takeRecords?.() || []);
      return tasks.reduce((sum, { startTime, duration }) => {
        const overlapMs = Math.min(startTime + duration, endMs) - Math.max(startTime, startMs);
        return sum + Math.max(overlapMs, 0);
      }, 0);
    },
  };
}
