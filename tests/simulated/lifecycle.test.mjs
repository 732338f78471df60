import assert from 'node:assert/strict';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';
import { mergedHistogram } from '../support/summary.mjs';

const longestLagMs = (summaries) => mergedHistogram(summaries, 'lag').maxValue / 1000;
const total = (summaries, read) => summaries.reduce((sum, summary) => sum + read(summary), 0);

function setPrefixedHidden(page, hidden) {
  page.window.document.webkitHidden = hidden;
  page.emit('webkitvisibilitychange');
}

for (const [name, leave, comeBack] of [
  ['hidden', (page) => page.setHidden(true), (page) => page.setHidden(false)],
  [
    'hidden on old WebKit',
    (page) => setPrefixedHidden(page, true),
    (page) => setPrefixedHidden(page, false),
  ],
  ['frozen', (page) => page.emit('freeze'), (page) => page.emit('resume')],
  ['back/forward-cached', (page) => page.emit('pagehide'), (page) => page.emit('pageshow')],
  ['paused', (page, probe) => probe.pause(), (page, probe) => probe.resume()],
]) {
  test(`${name} time is flushed ahead, schedules nothing and yields no sample`, async () => {
    const page = new Page();
    const { probe, summaries } = await page.run({ sampleIntervalMs: 20 });
    await page.idle(2000);
    leave(page, probe);
    leave(page, probe);
    assert.deepEqual(
      [summaries.length, probe.status(), probe.snapshot(), page.pending],
      [1, 'paused', null, []],
    );
    assert.ok(summaries[0].dropped.hidden >= 32);
    page.block(10_000);
    comeBack(page, probe);
    await page.idle(2000);
    probe.stop();
    assert.ok(longestLagMs(summaries) < 1);
    assert.deepEqual(
      summaries.map((summary) => summary.durationMs),
      [2000, 2000],
    );
    assert.equal(summaries[1].start - summaries[0].start, 12_000);
  });
}

test('a page that starts hidden waits until it is shown, and showing it does not undo pause', async () => {
  const page = new Page();
  page.window.document.hidden = true;
  const { probe, summaries } = await page.run();
  assert.deepEqual([probe.status(), page.pending], ['paused', []]);
  probe.pause();
  page.setHidden(false);
  assert.equal(probe.status(), 'paused');
  probe.resume();
  assert.deepEqual([probe.status(), summaries], ['running', []]);
});

test('an engine that fires both the prefixed and the plain event closes one window for each hide', async () => {
  const page = new Page();
  const { summaries } = await page.run();
  for (const hidden of [true, false, true, false]) {
    page.setHidden(hidden);
    setPrefixedHidden(page, hidden);
  }
  assert.equal(summaries.length, 2);
});

for (const [name, wake] of [
  [
    'the page is already hidden',
    async (page) => {
      page.window.document.hidden = true;
      await page.idle(100);
      page.setHidden(false);
    },
  ],
  [
    'the page is visible again and one late event follows',
    async (page) => {
      await page.idle(1);
      page.setHidden(false);
    },
  ],
]) {
  test(`on waking, timers that fire before the visibility event yield no sample: ${name}`, async () => {
    const page = new Page();
    const { probe, summaries } = await page.run({ sampleIntervalMs: 20 });
    await page.idle(1000);
    page.block(8000);
    await wake(page);
    await page.idle(1000);
    probe.stop();
    assert.ok(longestLagMs(summaries) < 1);
    assert.ok(total(summaries, (summary) => summary.dropped.hidden) > 0);
    assert.equal(summaries.at(-1).durationMs, 1000);
  });
}

test('standby in which the monotonic clock leaps is a gap with its length', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run({ sampleIntervalMs: 20 });
  page.block(900_000);
  await page.idle(1000);
  probe.stop();
  assert.ok(longestLagMs(summaries) < 1);
  assert.deepEqual(
    [summaries[0].dropped, total(summaries, (summary) => summary.slices[0].activeMs)],
    [{ hidden: 0, gap: 1, gapMs: 900_000 }, 1000],
  );
});

test('when the monotonic clock stops in sleep, or the wall clock is set, time stamps follow the wall clock', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run({ sampleIntervalMs: 20 });
  await page.idle(1000);
  page.device.clockErrorMs = 3_600_000;
  await page.idle(1000);
  probe.stop();
  const [{ start, durationMs, sent }] = summaries;
  assert.deepEqual([start + durationMs, durationMs], [page.evaluate('Date.now()'), 2000]);
  assert.equal(sent, start + durationMs);
  assert.ok(longestLagMs(summaries) < 1);
});

test('a stall of several seconds is reported at once, at its length', async () => {
  const page = new Page();
  const { summaries } = await page.run({ sampleIntervalMs: 20 });
  page.block(5000);
  await page.idle(50);
  assert.ok(Math.abs(longestLagMs(summaries) - 5000) < 150);
});
