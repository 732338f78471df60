// Key presses, the processor's speed, launch time and uncaught errors.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Page } from '../support/simulated-page.mjs';
import { mergedHistogram } from '../support/summary.mjs';

for (const [clock, stamp, clockErrorMs] of [
  ['the page clock', 'performance.now()', 0],
  ['the wall clock', 'Date.now()', 0],
  ['a wall clock that is still in 1970', 'Date.now()', 30_000 - 1_760_000_000_000],
]) {
  test(`a press that is stamped with ${clock} counts from its stamp`, async () => {
    const page = new Page();
    page.device.clockErrorMs = clockErrorMs;
    const { probe } = await page.run();
    await page.idle(1000);
    const timeStamp = page.evaluate(stamp);
    page.block(300);
    page.emit('keydown', { timeStamp });
    await page.idle(100);
    const { count, max } = probe.snapshot().slices[0].signals.input;
    assert.ok(count === 1 && max >= 300 && max < 320, `${count}, ${max}`);
  });
}

test('each press of a long run counts once, with its own wait and its own context', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run({ signals: ['input'] });
  for (const [screen, ageMs] of Object.entries({ quick: 0, slow: 60 })) {
    probe.setContext({ screen });
    for (let press = 0; press < 40; press++) {
      await page.idle(200);
      page.emit('keydown', { timeStamp: page.evaluate('performance.now()') - ageMs });
      page.emit('keydown', { timeStamp: page.evaluate('performance.now()'), isTrusted: false });
      assert.equal(page.pending.filter((kind) => kind === 'frame').length, 1);
    }
  }
  await page.idle(200);
  probe.stop();
  const [quick, slow] = ['quick', 'slow'].map((screen) =>
    mergedHistogram(summaries, 'input', { screen }),
  );
  assert.deepEqual([quick.totalCount, slow.totalCount], [40, 40]);
  assert.ok(quick.maxValue < 20_000 && slow.minNonZeroValue >= 60_000);
});

test('only the stamp of a key event is read, and one that makes no sense gives no sample', async () => {
  const page = new Page();
  const { probe, errors } = await page.run();
  const { listener } = page.listeners.find(({ type }) => type === 'keydown');
  const read = new Set();
  for (const timeStamp of [0, undefined, NaN, 9e15, 5e8]) {
    listener(new Proxy({}, { get: (_, name) => (read.add(name), timeStamp) }));
    await page.idle(200);
  }
  assert.deepEqual(
    [[...read], probe.snapshot().slices[0].signals.input, errors],
    [['timeStamp'], undefined, []],
  );
});

test('keys are not listened to while hidden or when input is off, and a press leaves nothing behind', async () => {
  const page = new Page();
  const listens = () => page.listeners.some(({ type }) => type === 'keydown');
  const { probe } = await page.run();
  await page.idle(1000);
  page.emit('keydown', { timeStamp: 1000 });
  page.setHidden(true);
  assert.deepEqual([listens(), page.pending], [false, []]);
  page.setHidden(false);
  assert.ok(listens());
  probe.configure({ signals: ['lag'] });
  assert.ok(!listens());
});

test('cpu follows the speed of the device, and is absent where the clock stands still or is too coarse', async () => {
  async function cpuOf(page) {
    const { probe, summaries } = await page.run({ sampleIntervalMs: 100 });
    await page.idle(60_000);
    probe.stop();
    return mergedHistogram(summaries, 'cpu');
  }
  const [fast, slow] = [
    await cpuOf(new Page({ clockReadMs: 0.01 })),
    await cpuOf(new Page({ clockReadMs: 0.04 })),
  ];
  assert.equal(Math.round(slow.getValueAtPercentile(50) / fast.getValueAtPercentile(50)), 4);
  assert.equal((await cpuOf(new Page())).totalCount, 0);
  const coarse = new Page({ clockReadMs: 0.05 });
  const { now } = coarse.window.performance;
  coarse.window.performance.now = () => Math.floor(now() / 16) * 16;
  assert.equal((await cpuOf(coarse)).totalCount, 0);
});

test('the first markLaunched is reported once, with the time of the call, also while loading', async () => {
  const page = new Page();
  page.block(1234);
  const { probe, summaries } = page.start();
  probe.flush();
  probe.markLaunched();
  await page.idle(500);
  probe.markLaunched();
  probe.stop();
  assert.deepEqual(
    summaries.map(({ launchMs }) => launchMs),
    [1234, undefined],
  );
});

test('the report of an unclean exit does not repeat the launch or the errors', async () => {
  const page = new Page();
  const { probe } = page.start();
  probe.markLaunched();
  page.emit('error');
  await page.idle(100);
  const marker = JSON.parse(page.device.items.get(`loopscope:1:m:${probe.session}`));
  assert.deepEqual([marker.launchMs, marker.errors, probe.snapshot().errors], [undefined, 0, 1]);
});

for (const [when, before] of [
  [
    'the page was hidden',
    (page, probe) => (page.setHidden(true), page.setHidden(false), probe.markLaunched()),
  ],
  ['the probe was paused', (_, probe) => (probe.pause(), probe.resume(), probe.markLaunched())],
  [
    'there was no consent',
    (_, probe) => (probe.setConsent(false), probe.markLaunched(), probe.setConsent(true)),
  ],
  [
    'consent was withdrawn',
    (_, probe) => (probe.markLaunched(), probe.setConsent(false), probe.setConsent(true)),
  ],
]) {
  test(`no launch is reported if ${when}`, async () => {
    const page = new Page();
    const { probe, summaries } = await page.run();
    before(page, probe);
    probe.stop();
    assert.ok(summaries.length > 0 && summaries.every((summary) => !('launchMs' in summary)));
  });
}

test('each window counts its own uncaught errors, but none from hidden time or without consent', async () => {
  const page = new Page();
  const { probe, summaries } = page.start({ consent: false });
  page.emit('error');
  probe.setConsent(true);
  page.emit('error', { message: 'secret' });
  await page.idle(100);
  page.emit('unhandledrejection', { reason: 'secret' });
  probe.flush();
  page.setHidden(true);
  page.emit('error');
  page.setHidden(false);
  probe.stop();
  assert.deepEqual(
    summaries.map(({ errors }) => errors),
    [2, 0, 0],
  );
  assert.doesNotMatch(JSON.stringify(summaries), /secret/);
});
