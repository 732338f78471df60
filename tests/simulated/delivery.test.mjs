import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const HOUR_MS = 3_600_000;
/**
 * Only explicit flushes and the first window close a window, and few samples keep the tests quick.
 */
const QUIET = { flushIntervalMs: 2e9, sampleIntervalMs: HOUR_MS };

/** A page with an `httpSink`, whose requests are logged and answered by `reply`. */
async function launch({ device, reply = () => ({ status: 204 }), sinkOptions, ...options } = {}) {
  const page = new Page({ device });
  const requests = [];
  page.network = (request) => {
    requests.push({ ...request, at: page.device.now });
    return reply(request.summary, requests.length);
  };
  const seqs = () => requests.map(({ summary }) => summary.seq);
  return {
    page,
    requests,
    seqs,
    ...(await page.run({ ...QUIET, sink: page.httpSink(sinkOptions), ...options })),
  };
}

const offline = () => ({ status: 0 });
const entries = (device) =>
  [...device.items.keys()].filter((key) => key.startsWith('loopscope:1:s:'));

for (const status of [0, 401, 408, 429, 500, 503]) {
  test(`status ${status} is tried again, with a fresh stamp`, async () => {
    const { page, probe, requests, seqs } = await launch({
      reply: (_, count) => ({ status: count < 3 ? status : 200 }),
    });
    probe.flush();
    await page.idle(HOUR_MS);
    assert.deepEqual([seqs(), entries(page.device)], [[0, 0, 0], []]);
    assert.equal(requests[2].summary.sent - requests[0].summary.sent, Math.floor(requests[2].at));
  });
}

for (const status of [400, 403, 404, 413]) {
  test(`status ${status} is final, and the loss is counted in the next summary`, async () => {
    const { page, probe, requests, seqs, errors } = await launch({
      reply: ({ seq }) => ({ status: seq ? 204 : status }),
    });
    for (let flushes = 0; flushes < 3; flushes++) {
      probe.flush();
      await page.idle(HOUR_MS);
    }
    assert.deepEqual(seqs(), [0, 1, 2]);
    assert.deepEqual(
      requests.map(({ summary }) => summary.dropped.summaries),
      [undefined, 1, undefined],
    );
    assert.match(errors[0].message, new RegExp(`refused.*HTTP ${status}`));
  });
}

test('back-off doubles with jitter up to five minutes, and an outage is reported once', async () => {
  const { page, probe, requests, errors } = await launch({ reply: offline });
  probe.flush();
  await page.idle(2 * HOUR_MS);
  const waits = requests.slice(1).map(({ at }, index) => at - requests[index].at - 10);
  waits.forEach((wait, index) => {
    const least = Math.min(1000 * 2 ** index, 150_000);
    assert.ok(wait >= least && wait <= 2 * least, `wait ${index} was ${wait}`);
  });
  assert.equal(new Set(waits).size, waits.length);
  assert.equal(errors.length, 1);
});

for (const headers of [
  { 'Retry-After': '120' },
  { date: 'Tue, 01 Jan 2030 00:00:00 GMT', 'retry-after': 'Tue, 01 Jan 2030 00:02:00 GMT' },
]) {
  test(`Retry-After holds back every summary, also on flush, hide and online: ${Object.values(headers).at(-1)}`, async () => {
    const { page, probe, requests, seqs } = await launch({
      reply: (_, count) => (count > 1 ? { status: 204 } : { status: 429, headers }),
    });
    probe.flush();
    await page.idle(1000);
    let isDone = false;
    probe.flush(() => (isDone = true));
    page.setHidden(true);
    page.setHidden(false);
    page.emit('online');
    await page.idle(HOUR_MS);
    assert.deepEqual([isDone, seqs(), page.beacons], [true, [0, 0, 1, 2], []]);
    assert.ok(requests[1].at >= 120_000 && requests[1].at < 133_000);
  });
}

test('a request or a thenable that hangs times out, and done runs', async () => {
  const { page, probe, seqs } = await launch({
    reply: (_, count) => ({ status: 204, afterMs: count > 1 ? 10 : Infinity }),
  });
  let calls = 0;
  const hanging = await page.run({
    ...QUIET,
    sink: () => (++calls > 1 ? undefined : new Promise(() => {})),
  });
  let done = 0;
  probe.flush(() => done++);
  hanging.probe.flush(() => done++);
  await page.idle(19_000);
  assert.equal(done, 0);
  await page.idle(HOUR_MS);
  assert.deepEqual([done, seqs(), calls], [2, [0, 0], 2]);
});

test('one failing sink neither blocks nor duplicates another, also across a restart', async () => {
  const device = new Device();
  const got = { good: [], bad: [] };
  const sinks = (isBroken) => [
    { id: 'bad', send: ({ seq }) => (isBroken ? assert.fail() : got.bad.push(seq)) },
    { id: 'good', send: ({ seq }) => got.good.push(seq) },
  ];
  const first = await launch({ device, sink: sinks(true) });
  first.probe.flush();
  await first.page.idle(60_000);
  first.probe.stop();
  first.page.kill();
  await (await launch({ device, sink: sinks(false) })).page.idle(1000);
  assert.deepEqual(got, { good: [0, 1], bad: [0, 1] });
});

test('a summary that a sink always chokes on does not hold up the others', async () => {
  let isOnline = false;
  const { page, probe } = await launch({
    reply: ({ seq }) => ({ status: isOnline && seq ? 204 : 500 }),
  });
  for (let flushes = 0; flushes < 3; flushes++) probe.flush();
  await page.idle(100);
  isOnline = true;
  await page.idle(HOUR_MS);
  assert.equal(entries(page.device).length, 1);
});

test('the outbox is bounded in bytes; the oldest go first and every loss is counted', async () => {
  let isOnline = false;
  const arrived = [];
  const reply = (summary) => (isOnline ? (arrived.push(summary), { status: 204 }) : offline());
  const { page, probe } = await launch({ reply, tags: { padding: 'x'.repeat(250) } });
  for (let flushes = 0; flushes < 1000; flushes++) {
    probe.flush();
    await page.idle(20);
  }
  assert.ok(
    page.device.storedChars < 65_536 * 1.15,
    `${page.device.storedChars} characters with the keys`,
  );
  isOnline = true;
  await page.idle(HOUR_MS);
  probe.flush();
  const lost = arrived.reduce((sum, summary) => sum + (summary.dropped.summaries ?? 0), 0);
  assert.ok(lost > 500);
  assert.deepEqual(
    [arrived.length + lost, Math.min(...arrived.map(({ seq }) => seq))],
    [1001, lost],
  );
});

test('with a full or forbidden localStorage the outbox carries on in memory', async () => {
  for (const spoil of [
    (page) => (page.device.quotaChars = 0),
    (page) =>
      Object.defineProperty(page.window, 'localStorage', {
        get: () => assert.fail('SecurityError'),
      }),
  ]) {
    const { page, probe, seqs } = await launch({
      reply: (_, count) => ({ status: count > 1 ? 204 : 0 }),
    });
    probe.pause();
    probe.resume();
    spoil(page);
    probe.flush();
    await page.idle(HOUR_MS);
    assert.deepEqual([...new Set(seqs())].sort(), [0, 1]);
    assert.equal(seqs().length, 3);
  }
});

test('persist: false stores nothing', async () => {
  const { page, probe } = await launch({ reply: offline, persist: false });
  probe.flush();
  await page.idle(1000);
  assert.equal(page.device.items.size, 0);
});

test('a beacon on hide is sent again, with the same session and seq, only to a sink that removes repeats', async () => {
  for (const removesRepeats of [true, false]) {
    const device = new Device();
    const first = await launch({ device, sinkOptions: { removesRepeats } });
    first.page.unload();
    const second = await launch({ device, sinkOptions: { removesRepeats } });
    await second.page.idle(1000);
    const identify = ({ session, seq }) => [session, seq];
    assert.deepEqual(
      [first.requests, first.page.beacons.map(JSON.parse).map(identify)],
      [[], [[first.probe.session, 0]]],
    );
    assert.deepEqual(
      second.requests.map(({ summary }) => identify(summary)),
      removesRepeats ? [[first.probe.session, 0]] : [],
    );
  }
});

test('a refused beacon falls back to a request and stays in the outbox', async () => {
  const { page, seqs } = await launch({ reply: offline, sinkOptions: { removesRepeats: false } });
  page.acceptsBeacons = false;
  page.setHidden(true);
  await page.idle(HOUR_MS);
  assert.deepEqual([seqs(), entries(page.device).length], [[0], 1]);
});

test('headers go with each request and rule out a beacon', async () => {
  const { page, requests } = await launch({
    sinkOptions: { headers: { Authorization: 'Bearer t' } },
  });
  page.setHidden(true);
  assert.deepEqual([requests[0].headers, page.beacons], [{ Authorization: 'Bearer t' }, []]);
});

test('after a power cut the backlog arrives, and the dead session is reported once as an unclean exit', async () => {
  const device = new Device();
  const first = await launch({ device, reply: offline });
  first.probe.flush();
  first.probe.setDevice({ model: 'late' });
  first.page.kill();
  const second = await launch({ device, app: { name: 'tv-app', version: '2.0.0' } });
  await second.page.idle(5000);
  const summaries = second.requests.map(({ summary }) => summary);
  summaries.forEach(assertValidSummary);
  assert.deepEqual(
    summaries.map(({ session, seq, unclean, app }) => [session, seq, unclean, app.version]),
    [
      [first.probe.session, 0, undefined, '1.0.0'],
      [first.probe.session, 1, true, '1.0.0'],
    ],
  );
  assert.equal(summaries[1].device.model, 'late');
  second.probe.stop();
  await second.page.idle(1000);
  assert.equal(device.records.length, 0);
});

test('an app that always dies in its first second is still reported', async () => {
  const device = new Device();
  let reported = 0;
  for (let launches = 0; launches < 30; launches++) {
    const { page, requests } = await launch({ device });
    await page.idle(1000);
    page.kill();
    reported += requests.filter(({ summary }) => summary.unclean).length;
  }
  assert.ok(
    reported >= 22 && device.items.size <= 10,
    `${reported} reported, ${device.items.size} stored`,
  );
});

test('a second page of the origin neither takes a living page for dead nor touches its entries', async () => {
  const device = new Device();
  const first = await launch({ device, reply: offline });
  first.probe.flush();
  await device.idle(100);
  const second = await launch({ device });
  second.probe.flush();
  await device.idle(10_000);
  assert.deepEqual(
    second.requests.map(({ summary }) => summary.session),
    [second.probe.session],
  );
  assert.deepEqual(
    entries(device).map((key) => key.split(':')[3]),
    [first.probe.session],
  );
});

test('a page that was taken for dead does not reuse the seq of that report', async () => {
  const device = new Device();
  const first = await launch({ device });
  first.page.listeners = [];
  const second = await launch({ device });
  await device.idle(5000);
  first.probe.flush();
  assert.deepEqual(
    [second.requests[0].summary.unclean, second.seqs(), first.seqs()],
    [true, [0], [1]],
  );
});

test('records of another app are left for a week, and damaged ones are counted as lost', async () => {
  const device = new Device();
  const other = await launch({
    device,
    app: { name: 'other', version: '1' },
    sink: () => assert.fail(),
  });
  other.probe.stop();
  device.items.set('loopscope:1:s:0123456789abcdef:0:x', '{"v":1,"sess');
  device.items.set('theme', 'dark');
  const lost = [];
  for (const days of [1, 7]) {
    device.block(days * 24 * HOUR_MS);
    const { page, probe, requests } = await launch({ device });
    probe.stop();
    await page.idle(1000);
    lost.push([requests.length, requests[0].summary.dropped.summaries, device.records.length]);
  }
  assert.deepEqual(lost, [
    [1, 1, 2],
    [1, 1, 1],
  ]);
});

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
