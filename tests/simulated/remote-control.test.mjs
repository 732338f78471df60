// The collector's orders to switch off or slow down.
import assert from 'node:assert/strict';
import test from 'node:test';
import { HOUR_MS, launch } from '../support/sending-page.mjs';
import { Device } from '../support/simulated-page.mjs';

const order = (control) => (_, count) => ({
  status: 200,
  body: count > 1 ? 'ok' : JSON.stringify({ control }),
});

test('the collector can switch the probe off for a time, across a restart', async () => {
  const device = new Device();
  const first = await launch({ device, reply: order({ enabled: false, forMs: HOUR_MS }) });
  first.probe.flush();
  await device.idle(1000);
  assert.equal(first.probe.status(), 'sampled-out');
  first.page.unload();
  const { probe } = await launch({ device });
  await device.idle(HOUR_MS - 2000);
  assert.equal(probe.status(), 'sampled-out');
  await device.idle(2000);
  assert.equal(probe.status(), 'running');
});

test('the collector can slow the probe down but not speed it up, and repeating itself closes no window', async () => {
  for (const [sampleIntervalMs, expected] of [
    [5000, [1000, 1000, 5000]],
    [10, [1000, 1000]],
  ]) {
    const reply = () => ({
      status: 200,
      body: JSON.stringify({ control: { sampleIntervalMs, forMs: 60_000 } }),
    });
    const { page, probe, requests } = await launch({ reply, sampleIntervalMs: 1000 });
    probe.flush();
    await page.idle(10_000);
    probe.stop();
    await page.idle(1000);
    assert.deepEqual(
      [requests.map(({ summary }) => summary.probe.sampleIntervalMs), page.pending],
      [expected, []],
    );
  }
});

test('an order does not outlast a clock that was set back', async () => {
  const device = new Device();
  const first = await launch({ device, reply: order({ enabled: false, forMs: HOUR_MS }) });
  first.probe.stop();
  await device.idle(1000);
  device.clockErrorMs = -1e12;
  assert.equal((await launch({ device })).probe.status(), 'running');
});
