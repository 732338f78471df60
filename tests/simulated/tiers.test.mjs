// The tier on the device: from the table, from an earlier launch and from what is measured.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page } from '../support/simulated-page.mjs';

const DAY_MS = 86_400_000;
const tiers = {
  v: 1,
  models: { slow: 'low', fast: 'high', odd: 'turbo' },
  chipsets: { X: 'mid' },
  evidence: [],
};

async function blockEachSecond(page, blockMs, seconds) {
  for (let second = 0; second < seconds; second++) {
    page.block(blockMs);
    await page.idle(1000 - blockMs);
  }
}

async function demotedDevice(options) {
  const page = new Page();
  const { probe } = await page.run({ sampleIntervalMs: 50, device: { firmware: '1' }, ...options });
  await blockEachSecond(page, 500, 20);
  assert.equal(probe.tier(), 'low');
  page.unload();
  return page.device;
}

const launchTier = (device, options) => new Page({ device }).start(options).probe.tier();

test('the model wins over the chipset, and what the table does not list is high', () => {
  for (const [device, tier] of [
    [{ model: 'slow', chipset: 'X' }, 'low'],
    [{ model: 'fast', chipset: 'X' }, 'high'],
    [{ model: 'odd', chipset: 'X' }, 'mid'],
    [{ model: 'constructor', chipset: '__proto__' }, 'high'],
    [{}, 'high'],
  ]) {
    assert.equal(launchTier(new Device(), { tiers, device }), tier, JSON.stringify(device));
  }
  const inherited = { models: Object.create({ slow: 'low' }) };
  assert.equal(launchTier(new Device(), { tiers: inherited, device: { model: 'slow' } }), 'high');
});

test('the table applies at once, whatever the status', () => {
  for (const [status, options] of [
    ['loading', {}],
    ['sampled-out', { sampleRate: 0 }],
    ['no-consent', { consent: false }],
    ['failed', { sampleIntervalMs: 1 }],
  ]) {
    const { probe } = new Page().start({ tiers, device: { model: 'slow' }, ...options });
    assert.deepEqual([probe.status(), probe.tier()], [status, 'low']);
  }
  assert.equal(new Page().window.Loopscope.start().tier(), 'high');
});

test('a wrong table or callback is refused by name', () => {
  for (const option of ['tiers', 'onTier'])
    assert.equal(new Page().start({ [option]: 'low' }).errors[0].option, option);
});

test('a model that is named late changes the tier, and a callback that throws costs nothing', async () => {
  const heard = [];
  const onTier = (tier) => assert.fail(String(heard.push(tier)));
  const { probe, errors } = await new Page().run({ tiers, onTier, consent: false });
  probe.setDevice({ chipset: 'X' });
  probe.setDevice({ brand: 'Acme' });
  probe.setDevice({ model: 'slow' });
  assert.deepEqual(
    [heard, probe.tier(), errors[0].code],
    [['mid', 'low'], 'low', 'callback-failed'],
  );
});

test('sustained lag lowers the tier step by step, relief does not raise it, and no window mixes tiers', async () => {
  const page = new Page();
  const heard = [];
  const { probe, summaries } = await page.run({
    sampleIntervalMs: 10,
    onTier: (tier) => heard.push(tier),
  });
  await blockEachSecond(page, 165, 30);
  await blockEachSecond(page, 500, 25);
  await page.idle(60_000);
  probe.stop();
  assert.deepEqual([heard, probe.tier()], [['mid', 'low'], 'low']);
  assert.deepEqual([...new Set(summaries.map(({ tier }) => tier))], ['high', 'mid', 'low']);
});

test('a lowered tier holds on later launches, however well they run', async () => {
  const device = await demotedDevice();
  const page = new Page({ device });
  const { probe } = page.start();
  assert.equal(probe.tier(), 'low');
  await page.idle(600_000);
  page.unload();
  assert.equal(launchTier(device, { tiers, device: { model: 'fast', firmware: '1' } }), 'low');
});

test('a new version, new firmware or four weeks allow a new try', async () => {
  const device = await demotedDevice();
  assert.equal(launchTier(device, { app: { name: 'tv-app', version: '1.1.0' } }), 'high');
  assert.equal(launchTier(device, { device: { firmware: '2' } }), 'high');
  for (const [days, tier] of [
    [27, 'low'],
    [29, 'high'],
    [-400, 'high'],
  ]) {
    device.clockErrorMs = days * DAY_MS;
    assert.equal(launchTier(device), tier, `${days} days`);
  }
});

test('the tier is stored and read only with consent and persist, and a damaged record is ignored', async () => {
  assert.equal((await demotedDevice({ persist: false })).items.size, 0);
  const device = await demotedDevice();
  assert.equal(launchTier(device, { persist: false }), 'high');
  const { probe } = new Page({ device }).start({ consent: false });
  assert.equal(probe.tier(), 'high');
  probe.setConsent(true);
  assert.equal(probe.tier(), 'low');
  probe.setConsent(false);
  assert.equal(device.items.size, 0);
  for (const damaged of ['["low"', '7', '{}', '["turbo",1760000000000,"1.0.0"]']) {
    device.items.set('loopscope:1:t:tv-app', damaged);
    assert.equal(launchTier(device), 'high');
  }
});
