// Finds the longest task of a page's main thread in a Chromium trace.
import { once } from 'node:events';

const MARK = 'benchmarked-thread';
const CATEGORIES = ['disabled-by-default-devtools.timeline', 'blink.user_timing'];

/** @typedef {{ name: string, pid: number, tid: number, ts: number, tdur?: number }} TraceEvent */

/**
 * The processor time of the longest task that began while `work` ran, in milliseconds.
 * @param {import('./tab.mjs').Tab} tab
 * @param {() => Promise<unknown>} work
 */
export async function longestTaskMs({ browser, send, evaluate }, work) {
  /** @type {TraceEvent[]} */
  const events = [];
  const collect = (/** @type {{ value: TraceEvent[] }} */ { value }) => {
    for (const event of value)
      if (event.name === 'RunTask' || event.name === MARK) events.push(event);
  };
  browser.events.on('Tracing.dataCollected', collect);
  await send('Tracing.start', {
    traceConfig: { includedCategories: CATEGORIES, excludedCategories: ['*'] },
  });
  await evaluate(`void performance.mark('${MARK}')`);
  await work();
  await evaluate(`void performance.mark('${MARK}')`);
  await Promise.all([once(browser.events, 'Tracing.tracingComplete'), send('Tracing.end')]);
  browser.events.off('Tracing.dataCollected', collect);

  const [from, to] = events.filter(({ name }) => name === MARK).sort((a, b) => a.ts - b.ts);
  if (!to) throw new Error('the trace does not hold the page');
  const tasks = events.filter(
    ({ pid, tid, ts }) => pid === from.pid && tid === from.tid && ts > from.ts && ts < to.ts,
  );
  return tasks.reduce((longest, { tdur = 0 }) => Math.max(longest, tdur / 1000), 0);
}
