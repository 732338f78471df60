// What the report of an unclean exit says, and what keeping it up to date costs.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page, plain } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const HOUR_MS = 3_600_000;

/** Kills `page`, and returns what the next launch reports of it. */
async function reportAfterKilling(page) {
  page.kill();
  const next = new Page({ device: page.device });
  const { summaries } = await next.run();
  await next.idle(5000);
  const reports = summaries.filter(({ unclean }) => unclean);
  assert.equal(reports.length, 1);
  assertValidSummary(reports[0]);
  return reports[0];
}

function countWrites(page) {
  const storage = page.window.localStorage;
  const { setItem } = storage;
  const writes = { count: 0 };
  storage.setItem = (key, value) => {
    writes.count++;
    setItem(key, value);
  };
  return writes;
}

test('a page that dies in the task that opened a screen is reported on that screen', async () => {
  const device = new Device();
  device.block(777_000);
  const page = new Page({ device });
  const { probe } = await page.run({ context: { screen: 'home' } });
  await page.idle(90_000);
  probe.setContext({ screen: 'player', playback: 'playing' });
  const report = await reportAfterKilling(page);
  assert.deepEqual(
    [report.slices, report.ageMs, report.durationMs],
    [[{ context: { playback: 'playing', screen: 'player' }, activeMs: 0, signals: {} }], 90_000, 0],
  );
  assert.equal(report.start, 1_760_000_000_000 + 777_000 + 90_000);
});

test('the age is that of the last window when the context stands still', async () => {
  const page = new Page();
  await page.run({ context: { screen: 'player' }, flushIntervalMs: 60_000 });
  await page.idle(HOUR_MS);
  const { ageMs, slices } = await reportAfterKilling(page);
  assert.ok(ageMs >= HOUR_MS - 60_000 && ageMs <= HOUR_MS, `${ageMs} ms`);
  assert.deepEqual(slices[0].context, { screen: 'player' });
});

test('a context that was set while hidden is reported after the return', async () => {
  const page = new Page();
  const { probe } = await page.run();
  page.setHidden(true);
  probe.setContext({ screen: 'player' });
  assert.deepEqual(page.device.records, []);
  page.setHidden(false);
  assert.deepEqual((await reportAfterKilling(page)).slices[0].context, { screen: 'player' });
});

test('ten changes a second cause one write in 5 s, and the last is stored within 5 s', async () => {
  const page = new Page();
  const { probe } = await page.run({ flushIntervalMs: 2e9, sampleIntervalMs: HOUR_MS });
  await page.idle(60_000);
  const writes = countWrites(page);
  for (let change = 0; change < 6000; change++) {
    probe.setContext({ screen: `screen-${change % 7}` });
    await page.idle(100);
  }
  assert.ok(writes.count <= 600 / 5 + 11, `${writes.count} writes`);
  probe.setContext({ screen: 'player' });
  await page.idle(5000);
  assert.deepEqual((await reportAfterKilling(page)).slices[0].context, { screen: 'player' });
});

test('other labels cannot use up the writes that a change of screen needs', async () => {
  const page = new Page();
  const { probe } = await page.run({ context: { screen: 'home' } });
  for (let row = 0; row < 500; row++) probe.setContext({ row });
  probe.setContext({ screen: 'player', row: null });
  assert.deepEqual((await reportAfterKilling(page)).slices[0].context, { screen: 'player' });
});

test('a write that waits does not outlive a hide, a stop or a withdrawal', async () => {
  for (const end of [
    (page) => page.setHidden(true),
    (_, probe) => probe.stop(),
    (_, probe) => probe.setConsent(false),
  ]) {
    const page = new Page();
    const { probe } = await page.run();
    for (let row = 0; row < 20; row++) probe.setContext({ row });
    end(page, probe);
    assert.deepEqual(plain([page.pending, page.device.records]), [[], []]);
  }
});
