// Stalls that look like standby, and the evidence that tells the two apart.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';

const longestLagS = (summaries) => Math.round(mergedHistogram(summaries, 'lag').maxValue / 1e6);
const gaps = (summaries) => summaries.reduce((sum, { dropped }) => sum + dropped.gap, 0);

/** A page with the Long Tasks API. `work` blocks it in a task that is reported. */
function pageWithLongTasks(script) {
  const observers = new Set();
  class PerformanceObserver {
    records = [];
    observe = () => observers.add(this);
    disconnect = () => observers.delete(this);
    takeRecords = () => this.records.splice(0);
  }
  const page = new Page({
    script,
    globals: { PerformanceObserver, PerformanceLongTaskTiming: {} },
  });
  function work(duration) {
    for (const { records } of observers) records.push({ startTime: page.device.now, duration });
    page.block(duration);
  }
  return { page, work, observers };
}

test('a long task makes a freeze a stall, also during boot', async () => {
  for (const isBooting of [false, true]) {
    const { page, work, observers } = pageWithLongTasks();
    const { probe, summaries } = page.start({ sampleIntervalMs: 20 });
    if (!isBooting) await page.idle(1000);
    work(40_000);
    await page.idle(200);
    assert.deepEqual([longestLagS(summaries), gaps(summaries)], [40, 0]);
    probe.stop();
    assert.equal(observers.size, 0);
  }
});

test('a long task on waking from standby does not make the standby a stall', async () => {
  const { page, work } = pageWithLongTasks();
  const { probe, summaries } = await page.run({ sampleIntervalMs: 20 });
  page.block(40_000);
  work(3000);
  await page.idle(200);
  probe.stop();
  assert.deepEqual([longestLagS(summaries), gaps(summaries)], [0, 1]);
});

test('a plugin can vouch for a freeze, and overrule a long task', async () => {
  let page = new Page();
  let { probe, summaries } = await page.run({
    sampleIntervalMs: 20,
    plugins: [{ name: 'witness', blockedMs: (startMs, endMs) => endMs - startMs }],
  });
  page.block(40_000);
  await page.idle(200);
  assert.deepEqual([longestLagS(summaries), gaps(summaries)], [40, 0]);

  const withTasks = pageWithLongTasks();
  let suspended;
  page = withTasks.page;
  ({ probe, summaries } = await page.run({
    sampleIntervalMs: 20,
    plugins: [{ name: 'heartbeat', start: (_, call) => (suspended = call) }],
  }));
  withTasks.work(40_000);
  await page.idle(10);
  suspended();
  await page.idle(1000);
  probe.stop();
  assert.deepEqual([longestLagS(summaries), gaps(summaries)], [0, 1]);
});

test('a stall that the viewer ends is kept where it can be told from standby', async () => {
  const hide = (page) => page.setHidden(true);
  const pause = (_, probe) => probe.pause();
  for (const [leave, hasEvidence, expectedS] of [
    [hide, true, 5],
    [hide, false, 0],
    [pause, false, 5],
  ]) {
    const { page, work } = pageWithLongTasks();
    const { probe, summaries } = await page.run({ sampleIntervalMs: 20 });
    (hasEvidence ? work : page.block)(5000);
    leave(page, probe);
    assert.deepEqual([longestLagS(summaries), page.pending], [expectedS, []]);
  }
});

test('the longest freeze at the densest sampling stays within the memory budget', async () => {
  const { page, work } = pageWithLongTasks('loopscope.wasm.min.js');
  const { summaries } = await page.run({ sampleIntervalMs: 10 });
  work(299_000);
  await page.idle(200);
  summaries.forEach(assertValidSummary);
  assert.ok(Math.abs(mergedHistogram(summaries, 'lag').totalCount - 29_900) < 700);
  assert.ok(page.memories[0].buffer.byteLength <= 256 * 1024);
});
