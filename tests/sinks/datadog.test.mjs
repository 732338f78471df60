import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { assertValidSummary } from '../support/summary.mjs';
import { fromDatadog } from './support/rebuild.mjs';
import { until, useRig } from './support/rig.mjs';
import {
  awkwardSummary,
  largestSummary,
  timedSummary,
  typicalSummary,
  uncleanSummary,
} from './support/summaries.mjs';

const open = useRig();

const send = ({ page, url }, summary) =>
  page.evaluate(
    ([proxy, summary]) =>
      window.attempt(Loopscope.datadogSink({ clientToken: 'pub1', proxy }), summary),
    [`${url}/dd?app=tv`, summary],
  );

test('the rig stops a request to any other server', async (t) => {
  const rig = await open(t);
  const other = await startServer();
  t.after(other.close);
  await send({ page: rig.page, url: other.url }, typicalSummary());
  assert.equal(rig.stopped.splice(0).length, 1);
  assert.deepEqual(other.requests, []);
});

test('each slice becomes a log with facets and times, and counters of the window appear once', async (t) => {
  const rig = await open(t);
  assert.equal(await send(rig, typicalSummary()), 'delivered');
  const facets = rig.logs.map(
    ({ loopscope: { device, context, observedMs, busyMs, hangMs, durationMs, dropped } }) => [
      `${device.model} ${device.chipset} ${context.screen}`,
      observedMs,
      busyMs,
      hangMs,
      durationMs,
      dropped?.summaries,
    ],
  );
  assert.deepEqual(facets, [
    ['UN55TU8000 X1 home', 50_000, 5000, 1500, 60_000, 4],
    ['UN55TU8000 X1 player', 10_000, 0, 0, undefined, undefined],
  ]);
  assert.deepEqual([rig.logs[0].service, rig.logs[0].ddtags], ['tv-app', 'env:prod,version:2.4.0']);
  assert.match(rig.requests[0].headers['content-type'], /^text\/plain/);
});

test('awkward, very large, unclean and ancient summaries arrive whole and inside the limits', async (t) => {
  const rig = await open(t);
  const summaries = [
    awkwardSummary(),
    largestSummary(),
    uncleanSummary(),
    typicalSummary({}, 100_000),
  ];
  for (const summary of summaries) assert.equal(await send(rig, summary), 'delivered');
  assert.deepEqual(fromDatadog(rig.logs), summaries);
  assert.equal(rig.logs[0].ddtags, 'env:pre_prod,version:2.4.0_admin_true');
  assert.equal(rig.logs.filter((log) => log.loopscope.unclean).length, 1);
});

test('408, 429 and 5xx are tried again, and other refusals are final', async (t) => {
  const rig = await open(t);
  for (const status of [400, 401, 403, 408, 413, 429, 500, 503]) {
    // Chromium repeats a request by itself after a 408 on a reused connection.
    rig.replies = Array(10).fill({ status });
    assert.equal(
      (await send(rig, typicalSummary())).retryable,
      [408, 429, 500, 503].includes(status),
      `${status}`,
    );
  }
});

test('the last window leaves by beacon, and the next launch does not repeat it', async (t) => {
  const rig = await open(t);
  const launch = () =>
    rig.page.evaluate(async (proxy) => {
      await window.startProbe(Loopscope.datadogSink({ clientToken: 'pub1', proxy }));
      await window.sample();
    }, rig.url);
  await launch();
  await rig.page.reload();
  await until(() => rig.logs.length);
  assert.deepEqual(await rig.page.evaluate(() => Object.keys(localStorage)), ['loopscope:1:g']);
  fromDatadog(rig.logs).forEach(assertValidSummary);
});

test('a wrong option is reported and the other sinks carry on', async (t) => {
  const { page } = await open(t);
  const [errors, count] = await page.evaluate(async () => {
    const summaries = [];
    await window.startProbe([Loopscope.datadogSink({}), (summary) => summaries.push(summary)]);
    await window.sample();
    await new Promise((resolve) => window.probe.stop(resolve));
    return [window.errors, summaries.length];
  });
  assert.match(errors[0], /datadogSink: clientToken must be given/);
  assert.ok(count > 0);
});

for (const [name, global, sink, received] of [
  ['logs', 'DD_LOGS', 'datadogLogsSink', (rig) => rig.logs],
  ['rum', 'DD_RUM', 'datadogRumSink', (rig) => rig.actions.map((action) => action.context)],
]) {
  const callInit = ({ page, url }, options) =>
    page.evaluate(
      ([global, options]) => window[global].init(options),
      [
        global,
        {
          clientToken: 'pub1',
          applicationId: 'app',
          proxy: url,
          telemetrySampleRate: 0,
          ...options,
        },
      ],
    );
  const hasSession = ({ page }) =>
    page.evaluate((global) => !!window[global].getInternalContext(), global);
  async function init(rig, options) {
    await callInit(rig, options);
    await until(() => hasSession(rig));
  }
  // The SDK sends its batch when the page is about to go.
  const flushUntil = (rig, isDone) =>
    until(async () => {
      await rig.page.evaluate(() => {
        const event = Object.assign(new Event('beforeunload'), { __ddIsTrusted: true });
        window.dispatchEvent(event);
      });
      return isDone();
    });

  test(`${global} is tried again until it is initialised, and then carries summaries whole`, async (t) => {
    const rig = await open(t);
    const hand = (summary) =>
      rig.page.evaluate(
        ([sink, summary]) => window.attempt(Loopscope[sink](), summary),
        [sink, summary],
      );
    const summaries = [typicalSummary(), awkwardSummary(), uncleanSummary(), largestSummary()];
    assert.equal((await hand(summaries[0])).retryable, true);
    await rig.load(name);
    assert.equal((await hand(summaries[0])).retryable, true);
    await init(rig);
    for (const summary of summaries) assert.equal(await hand(summary), 'delivered');
    await flushUntil(rig, () => received(rig).length >= 6);
    assert.equal(received(rig).length, 6);
    assert.deepEqual(new Set(fromDatadog(received(rig))), new Set(summaries));
  });

  test(`the window that closes on exit reaches ${global} once, at the next launch`, async (t) => {
    const rig = await open(t);
    async function launch() {
      await rig.load(name);
      await init(rig);
      return rig.page.evaluate(
        async ([sink, global]) => {
          await window.startProbe(Loopscope[sink]({ sdk: () => window[global] }));
          await window.sample();
          return [window.probe.session, window.probe.snapshot().seq];
        },
        [sink, global],
      );
    }
    const [session, seq] = await launch();
    await rig.page.reload();
    await launch();
    const last = () =>
      received(rig).filter(
        ({ loopscope }) => loopscope.session === session && loopscope.seq === seq,
      );
    await flushUntil(rig, () => last().length && last().length >= last()[0].loopscope.sliceCount);
    // One event for each slice, of which the boot may have its own.
    assert.deepEqual(
      last().map(({ loopscope }) => loopscope.slice),
      [...Array(last()[0].loopscope.sliceCount).keys()],
    );
    fromDatadog(last()).forEach(assertValidSummary);
  });

  test(`on file://, summaries wait until ${global} is given a place for its session`, async (t) => {
    const rig = await open(t);
    const launch = async (initOptions) => {
      await rig.openAsFile();
      await rig.load(name);
      await callInit(rig, initOptions);
      await rig.page.evaluate((sink) => window.startProbe(Loopscope[sink]()), sink);
    };
    await launch();
    const [session, errors] = await rig.page.evaluate(async () => {
      await window.sample();
      await new Promise((resolve) => window.probe.stop(resolve));
      return [window.probe.session, window.errors];
    });
    assert.match(
      errors[0],
      /tried again: DD_\w+ has no session.*sessionPersistence: 'local-storage'/,
    );

    await launch({ sessionPersistence: 'local-storage' });
    await flushUntil(rig, () =>
      received(rig).some(({ loopscope }) => loopscope.session === session),
    );
    assert.deepEqual(await rig.page.evaluate(() => window.errors), []);
  });

  test(`nothing is lost while the session of ${global} is expired`, async (t) => {
    const rig = await open(t);
    await rig.load(name);
    await rig.page.clock.install();
    await init(rig);
    // Standby: the session lapses after 15 minutes without activity.
    await rig.page.clock.fastForward('30:00');
    await until(async () => !(await hasSession(rig)));
    const hand = () =>
      rig.page.evaluate(
        ([sink, summary]) => window.attempt(Loopscope[sink](), summary),
        [sink, uncleanSummary()],
      );
    // Logs need no living session. Actions do, and the viewer's next key starts one.
    if (name === 'rum') {
      const { retryable, message } = await hand();
      assert.deepEqual([retryable, /expired/.test(message)], [true, true]);
      await rig.page.keyboard.press('ArrowDown');
      await until(() => hasSession(rig));
    }
    assert.equal(await hand(), 'delivered');
    await flushUntil(rig, () => received(rig).length);
    assert.equal(received(rig).length, 1);
  });
}

test('timings, the cohort and the age are facets, and any number of timings arrives whole', async (t) => {
  const rig = await open(t);
  const summaries = [timedSummary(2), { ...timedSummary(32), seq: 7 }];
  for (const summary of summaries) {
    await rig.page.evaluate(
      ([proxy, summary]) => Loopscope.datadogSink({ clientToken: 'pub1', proxy }).send(summary),
      [rig.url, summary],
    );
  }
  const { cohort, ageMs, timing } = rig.logs[0].loopscope;
  assert.deepEqual([cohort, ageMs, rig.logs[1].loopscope.timing], [0, 630_000, undefined]);
  assert.deepEqual(timing['open-details'], {
    count: 4,
    sumMs: 1003.516,
    p50: 200.703,
    p75: 200.703,
    p90: 401.407,
    p99: 401.407,
    max: 401.407,
  });
  assert.deepEqual(fromDatadog(rig.logs), summaries);
});
