// Sending: which replies are tried again, the outbox, and beacons.
import assert from 'node:assert/strict';
import test from 'node:test';
import { entries, HOUR_MS, launch, offline, QUIET } from '../support/sending-page.mjs';
import { Device } from '../support/simulated-page.mjs';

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
