import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertValidSummary } from '../support/summary.mjs';
import { fromMixpanel } from './support/rebuild.mjs';
import { until, useRig } from './support/rig.mjs';
import {
  awkwardSummary,
  largestSummary,
  timedSummary,
  typicalSummary,
  uncleanSummary,
} from './support/summaries.mjs';

const DAY_MS = 86_400_000;
const open = useRig();

const send = ({ page, url }, summary, options) =>
  page.evaluate(
    ([options, summary]) => window.attempt(Loopscope.mixpanelSink(options), summary),
    [{ token: 't', host: `${url}/`, ...options }, summary],
  );
const hand = ({ page }, summary) =>
  page.evaluate((summary) => window.attempt(Loopscope.mixpanelSdkSink(), summary), summary);
const init = ({ page, url }) =>
  page.evaluate(
    (host) => void window.mixpanel.init('t', { api_host: host, batch_flush_interval_ms: 50 }),
    url,
  );
const identity = ({ event, properties }) =>
  [event, properties.distinct_id, properties.time, properties.$insert_id].join();

test('each slice becomes an event with facets and times, and counters of the window appear once', async (t) => {
  const rig = await open(t);
  assert.equal(await send(rig, typicalSummary()), 'delivered');
  const names =
    'device_model context_screen observedMs busyMs hangMs dropped_gapMs distinct_id $insert_id'.split(
      ' ',
    );
  assert.deepEqual(
    rig.events.map(({ properties }) => names.map((name) => properties[name])),
    [
      ['UN55TU8000', 'home', 50_000, 5000, 1500, 31_000, '', '9f2c41d07be35a68-3-0'],
      ['UN55TU8000', 'player', 10_000, 0, 0, undefined, '', '9f2c41d07be35a68-3-1'],
    ],
  );
});

test('awkward, very large and unclean summaries arrive whole with no string over 255 bytes', async (t) => {
  const rig = await open(t);
  const summaries = [awkwardSummary(), largestSummary(), uncleanSummary()];
  for (const summary of summaries) assert.equal(await send(rig, summary), 'delivered');
  assert.deepEqual(fromMixpanel(rig.events), summaries);
  assert.ok(rig.events[0].properties.lag_hdr_1, 'the histogram needed a second list');
  assert.equal(rig.events[0].properties.context_screen, 'é' + '映\ufffd'.repeat(42));
});

test('a retry a day later has the same time and $insert_id', async (t) => {
  const rig = await open(t);
  const summary = typicalSummary({}, Date.now() - DAY_MS);
  await send(rig, summary);
  await send(rig, { ...summary, sent: Date.now() });
  assert.equal(rig.events[0].properties.time, summary.start + summary.durationMs);
  assert.deepEqual(rig.events.slice(2).map(identity), rig.events.slice(0, 2).map(identity));
});

test('a summary that Mixpanel would discard for its date is dated by its arrival', async (t) => {
  const rig = await open(t);
  await send(rig, typicalSummary({}, 100_000));
  await send(rig, typicalSummary({}, Date.UTC(2018, 0, 1)));
  await send(rig, typicalSummary({ sent: Date.now() }, Date.now() - 6 * DAY_MS));
  await send(rig, typicalSummary({ sent: Date.now() }, Date.now() + 900 * DAY_MS));
  await send(rig, typicalSummary({}, Date.now() - 30 * DAY_MS), { trustClock: false });
  assert.deepEqual(
    rig.events.map(({ properties }) => properties.time),
    Array(10).fill(undefined),
  );
});

test('a summary with no credible time takes no beacon, because its repeat would count', async (t) => {
  const { page, url } = await open(t);
  const beacon = ([host, summary]) => Loopscope.mixpanelSink({ token: 't', host }).beacon(summary);
  assert.equal(await page.evaluate(beacon, [url, typicalSummary({}, 100_000)]), false);
});

test('a refusal inside a 200 is final, and overload or a foreign page is tried again', async (t) => {
  const rig = await open(t);
  for (const [reply, retryable] of [
    [{ body: '{"status":0,"error":"bad token"}' }, false],
    [{ body: '0' }, false],
    [{ status: 400 }, false],
    [{ status: 401 }, false],
    [{ body: '<html>Log in to the hotel network' }, true],
    [{ status: 502 }, true],
    [{ status: 503 }, true],
  ]) {
    rig.replies.push(reply);
    assert.equal((await send(rig, typicalSummary())).retryable, retryable, JSON.stringify(reply));
  }
  rig.replies.push({ status: 429, headers: { 'Retry-After': '7' } }, { body: '1' });
  assert.deepEqual(await send(rig, typicalSummary()), {
    message: 'HTTP 429',
    retryable: true,
    retryAfterMs: 7000,
  });
  assert.equal(await send(rig, typicalSummary()), 'delivered');
});

test('the last window leaves by beacon, and the next launch sends a repeat that Mixpanel can spot', async (t) => {
  const rig = await open(t);
  const launch = () =>
    rig.page.evaluate(async (host) => {
      await window.startProbe(Loopscope.mixpanelSink({ token: 't', host }));
      await window.sample();
    }, rig.url);
  await launch();
  await rig.page.reload();
  await until(() => rig.events.length);
  await launch();
  await until(() => new Set(rig.events.map(identity)).size < rig.events.length);
  fromMixpanel(rig.events).forEach(assertValidSummary);
});

test('the SDK is tried again until it is initialised, and then carries summaries whole', async (t) => {
  const rig = await open(t);
  const summaries = [typicalSummary(), awkwardSummary(), uncleanSummary(), largestSummary()];
  assert.equal((await hand(rig, summaries[0])).retryable, true);
  await rig.load('mixpanel');
  assert.equal((await hand(rig, summaries[0])).retryable, true);
  await init(rig);
  for (const summary of summaries) assert.equal(await hand(rig, summary), 'delivered');
  await until(() => rig.events.length >= 6);
  assert.deepEqual(new Set(fromMixpanel(rig.events)), new Set(summaries));
  const first = rig.events.find(
    ({ properties }) => properties.$insert_id === '9f2c41d07be35a68-3-0',
  );
  assert.equal(first.properties.time, summaries[0].start + summaries[0].durationMs);
});

test('the SDK sends the last window as the page goes', async (t) => {
  const rig = await open(t);
  await rig.load('mixpanel');
  await init(rig);
  const seq = await rig.page.evaluate(async () => {
    await window.startProbe(Loopscope.mixpanelSdkSink({ sdk: window.mixpanel }));
    await window.sample();
    return window.probe.snapshot().seq;
  });
  await rig.page.reload();
  // Each slice leaves in a beacon of its own.
  await until(() => {
    const last = rig.events.filter(({ properties }) => properties.seq >= seq);
    return last.length && last.length >= last[0].properties.sliceCount;
  });
  fromMixpanel(rig.events).forEach(assertValidSummary);
});

test('a summary is let go when the viewer has opted out in the SDK', async (t) => {
  const rig = await open(t);
  await rig.load('mixpanel');
  await init(rig);
  await rig.page.evaluate(() => window.mixpanel.opt_out_tracking({ delete_user: false }));
  assert.equal(await hand(rig, typicalSummary()), 'delivered');
  await rig.page.evaluate(() => window.mixpanel.opt_in_tracking());
  await until(() => rig.events.length);
  assert.deepEqual(
    rig.events.map(({ event }) => event),
    ['$opt_in'],
  );
});

test('timings, the cohort and the age are properties, and any number of timings arrives whole', async (t) => {
  const rig = await open(t);
  const summaries = [timedSummary(2), { ...timedSummary(32), seq: 7 }];
  for (const summary of summaries) {
    await rig.page.evaluate(
      ([host, summary]) => Loopscope.mixpanelSink({ token: 't', host }).send(summary),
      [rig.url, summary],
    );
  }
  const names = ['cohort', 'ageMs', 'timing_open-details_count', 'timing_open-details_sumMs'];
  assert.deepEqual(
    names.map((name) => rig.events[0].properties[name]),
    [0, 630_000, 4, 1003.516],
  );
  assert.equal(rig.events[2].properties.context_screen, 'home');
  assert.deepEqual(fromMixpanel(rig.events), summaries);
});
