// The probe beside other probes, other pages and the app's own listeners.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page } from '../support/simulated-page.mjs';
import { mergedHistogram } from '../support/summary.mjs';

/**
 * Holds a summary on hide for one later attempt, as the sinks that go through a vendor's SDK do.
 */
const holdingSink = (got) => ({
  id: 'sdk',
  send: ({ seq }) => got.push(seq),
  beacon: () => true,
  removesRepeats: true,
});

test('a second probe in one page does not report the first as an unclean exit', async () => {
  const page = new Page();
  await page.run();
  const second = await page.run();
  await page.idle(5000);
  assert.deepEqual(second.summaries, []);
});

test('a hidden page does not repeat a summary that another page has delivered for it', async () => {
  const device = new Device();
  const got = [];
  const first = new Page({ device });
  await first.run({ sink: holdingSink(got) });
  first.setHidden(true);
  await new Page({ device }).run({ sink: holdingSink(got) });
  await device.idle(1000);
  first.setHidden(false);
  await device.idle(1000);
  assert.deepEqual(got, [0]);
});

test('an app that clears localStorage costs no summary', async () => {
  const page = new Page();
  const got = [];
  await page.run({ sink: holdingSink(got) });
  page.setHidden(true);
  page.device.items.clear();
  page.emit('storage', { key: null });
  page.setHidden(false);
  await page.idle(1000);
  assert.deepEqual(got, [0]);
});

for (const call of ['flush', 'stop']) {
  test(`${call} from a hide listener that runs before the probe's uses a beacon, and hidden time is no sample`, async () => {
    const page = new Page();
    let done = 0;
    page.window.document.addEventListener('visibilitychange', () => probe[call](() => done++));
    const { probe } = await page.run({ sink: page.httpSink(), sampleIntervalMs: 20 });
    await page.idle(1000);
    page.block(8000);
    page.setHidden(true);
    const summaries = page.beacons.map((body) => JSON.parse(body));
    assert.deepEqual([summaries.map(({ seq }) => seq), done, page.pending], [[0], 1, []]);
    assert.ok(mergedHistogram(summaries, 'lag').maxValue < 1000);
  });
}

test('a sink that stops the probe during a retry leaves no timer', async () => {
  const page = new Page();
  let calls = 0;
  const sink = () => {
    if (++calls === 1) throw new Error('offline');
    probe.stop();
    return new Promise(() => {});
  };
  const { probe } = await page.run({ sink });
  probe.flush();
  await page.idle(3000);
  assert.deepEqual([probe.status(), page.pending, page.listeners], ['stopped', [], []]);
});

test('a stop during the liveness ping leaves no record of it', async () => {
  const device = new Device();
  const first = await new Page({ device }).run();
  (await new Page({ device }).run()).probe.stop();
  first.probe.stop();
  assert.deepEqual(device.records, []);
});

test('an outage that follows a refusal is reported', async () => {
  const page = new Page();
  page.network = ({ summary }) => ({ status: summary.seq ? 0 : 400 });
  const { probe, errors } = await page.run({ sink: page.httpSink() });
  for (let flushes = 0; flushes < 2; flushes++) {
    probe.flush();
    await page.idle(5000);
  }
  assert.deepEqual(
    errors.map((error) => error.cause.message),
    ['HTTP 400', 'no response'],
  );
});
