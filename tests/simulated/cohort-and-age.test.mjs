import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page, seededRandom } from '../support/simulated-page.mjs';

const COHORT_KEY = 'loopscope:1:g';

async function cohortOfLaunch(pageOptions, options) {
  const { probe, summaries } = await new Page(pageOptions).run(options);
  probe.stop();
  return summaries[0].cohort;
}

test('a set keeps its cohort across launches, versions and apps', async () => {
  const device = new Device();
  const first = await cohortOfLaunch({ device });
  assert.ok(Number.isInteger(first));
  for (let version = 2; version < 6; version++) {
    const app = { name: `app-${version % 2}`, version };
    assert.equal(await cohortOfLaunch({ device }, { app }), first);
  }
});

test('sets whose Math.random is seeded alike spread over all 32 cohorts', async () => {
  const random = seededRandom(7);
  const crypto = { getRandomValues: (words) => words.map(() => random() * 0x10000) };
  const cohorts = new Set();
  for (let sets = 0; sets < 320; sets++) cohorts.add(await cohortOfLaunch({ globals: { crypto } }));
  assert.deepEqual(
    [...cohorts].sort((a, b) => a - b),
    Array.from({ length: 32 }, (_, index) => index),
  );
});

test('a cohort that cannot be kept is not sent', async () => {
  const full = Object.assign(new Device(), { quotaChars: 0 });
  assert.equal(await cohortOfLaunch({}, { persist: false }), undefined);
  assert.equal(await cohortOfLaunch({ device: full }), undefined);
  assert.equal(await cohortOfLaunch({ globals: { localStorage: undefined } }), undefined);
});

test('cohort 0 is kept, and a damaged record is drawn again', async () => {
  const device = new Device();
  device.items.set(COHORT_KEY, '0');
  assert.equal(await cohortOfLaunch({ device }), 0);
  for (const damaged of ['', '32', '-1', '1.5', 'NaN']) {
    device.items.set(COHORT_KEY, damaged);
    const cohort = await cohortOfLaunch({ device });
    assert.ok(Number.isInteger(cohort) && cohort >= 0 && cohort < 32);
    assert.equal(device.items.get(COHORT_KEY), String(cohort));
  }
});

test('a session that does not measure draws none, and withdrawal erases it', async () => {
  for (const options of [{ consent: false }, { sampleRate: 0 }]) {
    const page = new Page();
    await page.run(options);
    assert.equal(page.device.items.size, 0);
  }
  const page = new Page();
  const { probe } = await page.run();
  assert.ok(page.device.items.has(COHORT_KEY));
  probe.setConsent(false);
  await page.idle(60_000);
  assert.equal(page.device.items.size, 0);
  page.device.items.set(COHORT_KEY, '31');
  probe.setConsent(true);
  assert.equal(probe.snapshot().cohort, 31);
});

test('ageMs runs from navigation to the opening of each window, hidden time included', async () => {
  const page = new Page();
  page.block(1500);
  const { probe, summaries } = await page.run();
  await page.idle(4000);
  probe.flush();
  page.device.clockErrorMs = -1e9;
  await page.idle(2000);
  page.setHidden(true);
  await page.idle(60_000);
  page.setHidden(false);
  await page.idle(1000);
  probe.stop();
  assert.deepEqual(
    summaries.map(({ ageMs }) => ageMs),
    [1500, 5500, 67_500],
  );
});

test('an engine with no performance.now sends no age', async () => {
  const { probe } = await new Page({ globals: { performance: undefined } }).run();
  assert.equal('ageMs' in probe.snapshot(), false);
});
