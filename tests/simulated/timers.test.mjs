// Pages that interfere with timers: an app that clears them all, and a unit test that fakes them.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';
import { mergedHistogram } from '../support/summary.mjs';

function clearEveryTimer(page) {
  for (const [id, { kind }] of page.device.tasksOf(page)) {
    if (kind === 'timer') page.device.cancel(id);
  }
}

for (const [name, changeScreen] of Object.entries({
  'after setContext': (page, probe) => (probe.setContext({ screen: 'b' }), clearEveryTimer(page)),
  'before setContext': (page, probe) => (clearEveryTimer(page), probe.setContext({ screen: 'b' })),
  'on a key': (page) => (page.emit('keydown'), clearEveryTimer(page)),
  'with the frames, ten seconds before a key': async (page) => {
    page.emit('keydown');
    for (const [id] of page.device.tasksOf(page)) page.device.cancel(id);
    await page.idle(10_000);
    page.emit('keydown');
  },
  'on a new route': (page) => (page.emit('hashchange'), clearEveryTimer(page)),
  'ten seconds before a key': async (page) => {
    clearEveryTimer(page);
    await page.idle(10_000);
    page.emit('keydown');
  },
})) {
  test(`timers that are cleared ${name} are set again, and no sample is invented`, async () => {
    const page = new Page();
    let cleared = 0;
    const plugins = [{ name: 'witness', timersCleared: () => cleared++ }];
    const { probe, summaries, errors } = await page.run({ sampleIntervalMs: 20, plugins });
    await page.idle(100);
    await changeScreen(page, probe);
    await page.idle(40_000);
    assert.ok(summaries.length > 0, "the window's timer is back");
    probe.stop();
    const lag = mergedHistogram(summaries, 'lag');
    assert.ok(lag.totalCount > 1850 && lag.totalCount < 2150, `${lag.totalCount} samples`);
    assert.ok(lag.maxValue < 1000, `${lag.maxValue} µs`);
    assert.deepEqual([cleared, errors, page.pending, page.listeners], [1, [], [], []]);
  });
}

test("delivery's timers come back too", async () => {
  const page = new Page();
  const seqs = [];
  page.network = ({ summary }) => ({ status: seqs.push(summary.seq) > 1 ? 204 : 500 });
  const { probe } = await page.run({ sink: page.httpSink(), flushIntervalMs: 2e9 });
  probe.flush();
  await page.idle(100);
  probe.setContext({ screen: 'b' });
  clearEveryTimer(page);
  await page.idle(60_000);
  assert.deepEqual(seqs, [0, 0]);
});

test('timers that are cleared while the engine loads do not keep it from running', async () => {
  const page = new Page();
  const { probe, summaries } = page.start({ sampleIntervalMs: 20 });
  clearEveryTimer(page);
  await page.idle(1000);
  assert.equal(probe.status(), 'running');
  probe.stop();
  assert.ok(mergedHistogram(summaries, 'lag').maxValue < 1000);
});

test('a stall is not taken for cleared timers', async () => {
  const page = new Page();
  const plugins = [{ name: 'witness', timersCleared: assert.fail }];
  const { probe, summaries, errors } = await page.run({ sampleIntervalMs: 20, plugins });
  for (let screen = 0; screen < 10; screen++) {
    probe.setContext({ screen });
    page.block(1500);
    page.emit('keydown');
    await page.idle(500);
  }
  probe.stop();
  assert.ok(mergedHistogram(summaries, 'lag').totalCount > 900);
  assert.deepEqual(errors, []);
});

for (const mark of ['clock', '_isMockFunction']) {
  test(`under fake timers marked by ${mark}, timers run out and no stall is reported`, async () => {
    const page = new Page();
    page.window.setTimeout[mark] = true;
    page.network = () => ({ status: 500 });
    const summaries = [];
    const sink = [page.httpSink(), (summary) => void summaries.push(summary)];
    const { probe } = await page.run({ sink, sampleIntervalMs: 10 });
    page.block(5000);
    page.emit('keydown', { timeStamp: 1 });
    probe.setContext({ screen: 'b' });
    probe.record('search', 240);
    page.block(3_600_000);
    probe.flush();
    await page.idle(100);
    assert.deepEqual([probe.status(), page.pending], ['running', []]);
    assert.deepEqual(
      summaries.flatMap(({ slices }) => slices).flatMap(({ signals }) => Object.keys(signals)),
      ['timing.search'],
    );
    assert.equal(summaries[0].dropped.gap, 0);
  });
}
