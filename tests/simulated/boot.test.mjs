// Samples from the call of `start` until the engine is ready.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page, plain } from '../support/simulated-page.mjs';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';

const BOOT = { boot: 'true' };
const msAt = (histogram, percent) => histogram.getValueAtPercentile(percent) / 1000;
const slicesOf = (summaries) => summaries.flatMap(({ slices }) => slices);
const total = (list, read) => list.reduce((sum, item) => sum + read(item), 0);

/** Asserts that `count` is within four standard deviations of a Poisson count. */
function assertAbout(count, expected) {
  assert.ok(Math.abs(count - expected) < 4 * Math.sqrt(expected), `${count} for ${expected}`);
}

/** A page whose wasm never compiles, so that the engine is ready after 20 s. */
const slowPage = (options) =>
  new Page({
    script: 'loopscope.min.js',
    globals: { WebAssembly: { instantiate: () => new Promise(() => {}) } },
    ...options,
  });

for (const script of ['loopscope.wasm.min.js', 'loopscope.es5.min.js']) {
  test(`${script}: two seconds of work after start are a stall, labelled boot`, async () => {
    const page = new Page({ script });
    const stalls = [];
    const { probe, summaries, errors } = page.start({
      sampleIntervalMs: 10,
      context: { screen: 'splash' },
      plugins: [{ name: 'witness', stall: (stall) => stalls.push(stall.durationMs) }],
    });
    page.block(1500);
    probe.setContext({ screen: 'home' });
    page.block(500);
    await page.idle(1000);
    probe.stop();
    summaries.forEach(assertValidSummary);
    const splash = mergedHistogram(summaries, 'lag', { ...BOOT, screen: 'splash' });
    assert.ok(msAt(splash, 100) > 1900 && msAt(splash, 0) >= 499);
    assertAbout(splash.totalCount, 150);
    assertAbout(mergedHistogram(summaries, 'lag', { ...BOOT, screen: 'home' }).totalCount, 50);
    assert.deepEqual(
      summaries[0].slices.map(({ context, activeMs }) => [context, activeMs]),
      [
        [{ screen: 'home' }, 1000],
        [{ ...BOOT, screen: 'splash' }, 1500],
        [{ ...BOOT, screen: 'home' }, 500],
      ],
    );
    assert.deepEqual([summaries[0].durationMs, summaries[0].ageMs, errors], [3000, 0, []]);
    assert.ok(stalls.length === 1 && stalls[0] > 1900, `${stalls}`);
  });
}

test('boot samples follow the same law as the others, with none lost or counted twice', async () => {
  const all = [];
  for (let seed = 0; seed < 20; seed++) {
    const page = slowPage({ seed });
    const { probe, summaries } = page.start({ sampleIntervalMs: 20, persist: false });
    await page.idle(0);
    for (let period = 0; period < 40; period++) {
      page.block(300);
      await page.idle(700);
    }
    probe.stop();
    assert.equal(
      total(slicesOf(summaries), ({ activeMs }) => activeMs),
      40_000,
    );
    all.push(...summaries);
  }
  const boot = mergedHistogram(all, 'lag', BOOT);
  const after = mergedHistogram(all, 'lag');
  after.subtract(boot);
  for (const lag of [boot, after]) {
    assertAbout(lag.totalCount, 20_000);
    // Blocked for 300 ms in every 1,000, the share of samples over x is (300 - x) / 1000.
    assert.ok(msAt(lag, 68) < 1);
    for (const [percent, ms] of [
      [80, 100],
      [90, 200],
      [99, 290],
    ]) {
      assert.ok(Math.abs(msAt(lag, percent) - ms) < 12, `p${percent}: ${msAt(lag, percent)}`);
    }
  }
});

test('when the collector has slowed sampling down, boot samples are thinned to match', async () => {
  const device = new Device();
  const first = new Page({ device });
  first.network = () => ({ status: 200, body: '{"control":{"sampleIntervalMs":50}}' });
  (await first.run({ sink: first.httpSink() })).probe.stop();
  await device.idle(1000);

  const page = slowPage({ device });
  const summaries = [];
  page.network = ({ summary }) => (summaries.push(summary), { status: 204 });
  const { probe } = page.start({ sink: page.httpSink(), sampleIntervalMs: 10 });
  await page.idle(20_001);
  probe.stop();
  assert.equal(summaries[0].probe.sampleIntervalMs, 50);
  assertAbout(mergedHistogram(summaries, 'lag', BOOT).totalCount, 400);
});

test('a hide during boot drops its samples and counts them, and showing begins again', async () => {
  const page = slowPage();
  const heard = [];
  const plugin = { name: 'witness', boot: (isOn) => heard.push(isOn), start: () => heard.push(1) };
  const { probe, summaries } = page.start({ sampleIntervalMs: 20, plugins: [plugin] });
  await page.idle(1000);
  page.block(3000);
  page.setHidden(true);
  await page.idle(6000);
  page.setHidden(false);
  await page.idle(11_000);
  probe.stop();
  const boot = mergedHistogram(summaries, 'lag', BOOT);
  assertAbout(boot.totalCount, 500);
  assertAbout(summaries[0].dropped.hidden, 50);
  assert.ok(msAt(boot, 100) < 1);
  assert.deepEqual([summaries[0].durationMs, heard], [11_000, [true, false, true, 1]]);
});

test('a session that does not measure lag sets no timer for its boot', async () => {
  for (const options of [{ sampleRate: 0 }, { consent: false }, { signals: ['input'] }]) {
    const page = new Page();
    let boots = 0;
    const plugins = [{ name: 'witness', boot: () => boots++ }];
    const { probe, summaries } = page.start({ sampleIntervalMs: 10, plugins, ...options });
    page.block(2000);
    await page.idle(100);
    probe.setConsent(true);
    probe.configure({ sampleRate: 1 });
    await page.idle(100);
    probe.stop();
    assert.ok(msAt(mergedHistogram(summaries, 'lag'), 100) < 1);
    assert.equal(boots, options.signals ? 0 : 1, 'only once it was switched on');
  }
});

test('standby during boot is a gap', async () => {
  const page = new Page();
  const { probe, summaries } = page.start({ sampleIntervalMs: 10 });
  page.block(60_000);
  await page.idle(1000);
  probe.stop();
  assert.deepEqual(plain(summaries[0].dropped), { hidden: 0, gap: 1, gapMs: 60_000 });
  assert.ok(msAt(mergedHistogram(summaries, 'lag'), 100) < 1);
});
