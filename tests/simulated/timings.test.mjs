import assert from 'node:assert/strict';
import test from 'node:test';
import { Page, plain } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

/** No sample is under way at a hide, so `dropped.hidden` counts timings alone. */
const ONLY_TIMINGS = { signals: [] };

/** `[name, context, count, longest]` for each timing. */
function timingsIn(summaries) {
  summaries.forEach(assertValidSummary);
  return summaries
    .flatMap(({ slices }) => slices)
    .flatMap(({ context, signals }) =>
      Object.entries(signals)
        .filter(([name]) => name.startsWith('timing.'))
        .map(([name, { count, max }]) => [name.slice(7), context, count, Math.floor(max)]),
    );
}

const droppedIn = (summaries) => summaries.map(({ dropped }) => dropped.hidden);

for (const script of ['loopscope.es5.min.js', 'loopscope.wasm.min.js']) {
  test(`a timing belongs to the context and window in which it ends: ${script}`, async () => {
    const page = new Page({ script });
    const { probe, summaries, errors } = await page.run({ context: { screen: 'home' } });
    probe.record('search-results', 100);
    const timing = probe.startTiming('open-details');
    await page.idle(20);
    probe.flush();
    probe.setContext({ screen: 'details' });
    await page.idle(40);
    timing.end();
    probe.record('search-results', 0);
    probe.stop();
    assert.deepEqual(timingsIn([summaries[0]]), [['search-results', { screen: 'home' }, 1, 100]]);
    assert.deepEqual(timingsIn([summaries[1]]).sort(), [
      ['open-details', { screen: 'details' }, 1, 60],
      ['search-results', { screen: 'details' }, 1, 0],
    ]);
    assert.deepEqual(errors, []);
  });
}

test('timings of one name may overlap, and only the first end or cancel counts', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run(ONLY_TIMINGS);
  const [first, second, cancelled] = [1, 2, 3].map(() => probe.startTiming('load'));
  await page.idle(10);
  cancelled.cancel();
  const { end } = first;
  end();
  await page.idle(10);
  second.end();
  await page.idle(10);
  for (const timing of [first, second, cancelled]) timing.end();
  second.cancel();
  page.setHidden(true);
  assert.deepEqual([timingsIn(summaries), droppedIn(summaries)], [[['load', {}, 2, 20]], [0]]);
});

for (const [name, leave, comeBack] of [
  ['a hide', (page) => page.setHidden(true), (page) => page.setHidden(false)],
  ['a pause', (_, probe) => probe.pause(), (_, probe) => probe.resume()],
]) {
  test(`a timing that spans ${name} is dropped, and counted once`, async () => {
    const page = new Page();
    const { probe, summaries } = await page.run(ONLY_TIMINGS);
    const [endsHidden, endsLater] = [probe.startTiming('a'), probe.startTiming('a')];
    leave(page, probe);
    const startsHidden = probe.startTiming('a');
    endsHidden.end();
    probe.record('a', 5);
    probe.startTiming('a').cancel();
    await page.idle(1000);
    comeBack(page, probe);
    endsLater.end();
    startsHidden.end();
    probe.record('b', 5);
    probe.flush();
    probe.stop();
    assert.deepEqual([timingsIn(summaries), droppedIn(summaries)], [[['b', {}, 1, 5]], [2, 2, 0]]);
  });
}

test("a timing that the app ends before the probe's own hide listener is dropped", async () => {
  const page = new Page();
  page.window.document.addEventListener('visibilitychange', () => timing.end());
  const { probe, summaries } = await page.run(ONLY_TIMINGS);
  const timing = probe.startTiming('load');
  page.setHidden(true);
  assert.deepEqual([timingsIn(summaries), droppedIn(summaries)], [[], [1]]);
});

test('timings that end while the engine loads are kept, each in its own context', async () => {
  const page = new Page();
  const { probe, summaries } = page.start({ ...ONLY_TIMINGS, context: { screen: 'splash' } });
  const [short, long] = [probe.startTiming('config'), probe.startTiming('first-screen')];
  page.block(30);
  short.end();
  probe.setContext({ screen: 'home' });
  probe.record('catalogue', 7);
  await page.idle(20);
  long.end();
  probe.stop();
  assert.deepEqual(timingsIn(summaries).sort(), [
    ['catalogue', { boot: 'true', screen: 'home' }, 1, 7],
    ['config', { boot: 'true', screen: 'splash' }, 1, 30],
    ['first-screen', { screen: 'home' }, 1, 50],
  ]);
});

test('256 timings wait for the engine, and further ones are counted', async () => {
  const page = new Page();
  const { probe, summaries } = page.start(ONLY_TIMINGS);
  for (let count = 0; count < 300; count++) probe.record('row', 1);
  await page.idle(0);
  for (let count = 0; count < 300; count++) probe.record('row', 1);
  probe.stop();
  const counts = timingsIn(summaries).map(([, , count]) => count);
  assert.deepEqual([counts.sort(), droppedIn(summaries)], [[256, 300], [44]]);
});

test('nothing that was timed without consent, or before a withdrawal, is sent', async () => {
  const page = new Page();
  const { probe, summaries } = page.start(ONLY_TIMINGS);
  probe.record('a', 1);
  const before = probe.startTiming('a');
  probe.setConsent(false);
  probe.record('a', 1);
  const without = probe.startTiming('a');
  probe.setConsent(true);
  await page.idle(10);
  before.end();
  without.end();
  probe.stop();
  assert.deepEqual([timingsIn(summaries), droppedIn(summaries)], [[], [0]]);
});

test('a wrong name or duration is reported and ignored', async () => {
  const { probe, summaries, errors } = await new Page().run();
  const names = [undefined, '', 'a b', 'a.b', 'é', 'x'.repeat(65), 7, ['a'], 'a\n'];
  for (const name of names) {
    probe.startTiming(name).end();
    probe.record(name, 1);
  }
  const durations = [undefined, null, '5', NaN, -1, Infinity];
  for (const ms of durations) probe.record('a', ms);
  for (const name of ['__proto__', 'lag', 'x'.repeat(64)]) probe.record(name, 1);
  probe.stop();
  assert.equal(errors.length, 2 * names.length + durations.length);
  assert.ok(errors.every(({ code, option }) => code === 'invalid-option' && option === 'timing'));
  assert.deepEqual(
    timingsIn(summaries)
      .map(([name]) => name)
      .sort(),
    ['__proto__', 'lag', 'x'.repeat(64)],
  );
});

test('a session takes 32 names, and the error names the one too many', async () => {
  const { probe, summaries, errors } = await new Page().run();
  for (let id = 0; id < 33; id++) probe.record(`title-${id}`, 1);
  probe.record('title-0', 1);
  probe.stop();
  assert.equal(timingsIn(summaries).length, 32);
  assert.deepEqual(
    errors.map(({ message }) => /32 names.*title-32/.test(message)),
    [true],
  );
});

test('a probe that does not measure still gives timings that do no harm', async () => {
  for (const options of [{ sampleRate: 0 }, { consent: false }, { app: null }, {}]) {
    const page = new Page();
    const { probe, summaries } = await page.run(options);
    const early = probe.startTiming('a');
    probe.stop();
    early.end();
    probe.startTiming('a').end();
    probe.startTiming('a').cancel();
    probe.record('a', 1);
    assert.deepEqual(plain([timingsIn(summaries), page.pending]), [[], []]);
  }
});

test('a plugin records from any hook, in the context that it has just set', async () => {
  const page = new Page();
  let host;
  const plugin = {
    name: 'timer',
    attach: (given) => (host = given),
    start() {
      host.setContext({ screen: 'home' });
      host.record('started', 1);
    },
    close: () => host.record('closed', 2),
  };
  const { probe, summaries, errors } = await page.run({ ...ONLY_TIMINGS, plugins: [plugin] });
  const timing = host.startTiming('own');
  await page.idle(3);
  timing.end();
  probe.flush();
  probe.stop();
  const home = { screen: 'home' };
  assert.deepEqual(
    summaries.map((summary) => timingsIn([summary]).sort()),
    [
      [
        ['own', home, 1, 3],
        ['started', home, 1, 1],
      ],
      [['closed', home, 1, 2]],
    ],
  );
  assert.deepEqual(errors, []);
});
