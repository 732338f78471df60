import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page } from '../support/simulated-page.mjs';

const offline = () => assert.fail('offline');

test('once a sink has withdrawn consent, the sinks after it get nothing', async () => {
  const page = new Page();
  const got = [];
  const { probe } = await page.run({
    sink: [() => probe.setConsent(false), (summary) => got.push(summary)],
  });
  let done = 0;
  probe.flush(() => done++);
  assert.deepEqual([got, done, page.device.items.size, page.pending], [[], 1, 0, []]);
});

test('a window is not sent when a plugin withdraws consent as it closes', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run({
    plugins: [{ name: 'gate', close: () => probe.setConsent(false) }],
  });
  probe.flush();
  assert.deepEqual(
    [summaries, probe.status(), page.device.items.size, page.pending],
    [[], 'no-consent', 0, []],
  );
});

test('a grant that still waits its turn does not undo a later withdrawal', async () => {
  const page = new Page();
  const context = () => {
    probe.setConsent(true);
    probe.configure({});
    probe.setConsent(false);
  };
  const { probe, summaries } = await page.run({ plugins: [{ name: 'gate', context }] });
  probe.setContext({ screen: 'privacy' });
  assert.deepEqual([summaries, probe.status()], [[], 'no-consent']);
});

test('nothing of a discarded window comes back with new consent', async () => {
  const page = new Page();
  let stalls = 0;
  const seen = [];
  const plugin = {
    name: 'stalls',
    start: () => seen.push(probe.snapshot()),
    stall: () => stalls++,
    close: () => [stalls, (stalls = 0)][0],
  };
  const { probe, summaries } = page.start({ plugins: [plugin], sampleIntervalMs: 10 });
  await page.idle(100);
  page.block(500);
  await page.idle(100);
  assert.equal(stalls, 1);
  probe.setConsent(false);
  probe.setConsent(true);
  probe.flush();
  assert.deepEqual(summaries[0].plugins, { stalls: 0 });
  assert.deepEqual(seen, [null, null]);
});

test('withdrawal erases what is stored even if the probe failed to start', async () => {
  const page = new Page();
  (await page.run({ sink: offline })).probe.stop();
  assert.equal(page.device.records.length, 1);
  page.start({ sampleIntervalMs: 1 }).probe.setConsent(false);
  assert.equal(page.device.items.size, 0);
});

test('a page does not send a backlog that another page has erased', async () => {
  const device = new Device();
  let attempts = 0;
  const first = await new Page({ device }).run({ sink: () => (attempts++, offline()) });
  first.probe.pause();
  (await new Page({ device }).run({ consent: false })).probe.setConsent(false);
  await device.idle(100);
  first.probe.resume();
  await device.idle(5000);
  assert.equal(attempts, 1);
});
