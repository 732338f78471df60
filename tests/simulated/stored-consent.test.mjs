// What consent decides of loading, storing and sending.
import assert from 'node:assert/strict';
import test from 'node:test';
import { entries, HOUR_MS, launch, offline } from '../support/sending-page.mjs';
import { Device } from '../support/simulated-page.mjs';

test('without consent nothing is loaded, measured, stored or sent, until it is given', async () => {
  const { page, probe, requests } = await launch({ consent: false });
  probe.flush();
  await page.idle(HOUR_MS);
  assert.deepEqual(
    [probe.status(), page.pending, page.device.items.size, requests],
    ['no-consent', [], 0, []],
  );
  probe.setConsent(true);
  await page.idle(60_000);
  assert.deepEqual([probe.status(), requests.length], ['running', 1]);
});

test('withdrawing consent discards the window and erases what is stored, whatever is under way', async () => {
  const { page, probe, requests } = await launch({ reply: () => ({ status: 400, afterMs: 500 }) });
  page.device.items.set('theme', 'dark');
  probe.flush();
  probe.setConsent(false);
  await page.idle(HOUR_MS);
  assert.deepEqual(
    [requests.length, [...page.device.items.keys()], page.pending],
    [1, ['theme'], []],
  );
});

test('a launch that learns of consent late keeps the backlog, and withdrawal works after stop', async () => {
  const device = new Device();
  (await launch({ device, reply: offline })).probe.stop();
  const { probe } = await launch({ device, consent: false });
  await device.idle(1000);
  assert.equal(entries(device).length, 1);
  probe.stop();
  probe.setConsent(false);
  assert.equal(device.items.size, 0);
});
