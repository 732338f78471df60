// How much the outbox takes, and who gets it.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Device, Page } from '../support/simulated-page.mjs';

const HOUR_MS = 3_600_000;
const QUIET = { flushIntervalMs: 2e9, sampleIntervalMs: HOUR_MS };

function switchedSink(id, isUp = false) {
  const sink = {
    id,
    isUp,
    got: [],
    send(summary) {
      if (!sink.isUp) throw new Error('down');
      sink.got.push(summary);
    },
  };
  return sink;
}

const storedFor = (device, id) =>
  [...device.items].filter(([key]) => key.startsWith('loopscope:1:s:') && key.endsWith(`:${id}`));
const bytesFor = (device, id) =>
  storedFor(device, id).reduce((sum, [, json]) => sum + json.length, 0);

async function fill(page, options, flushes) {
  const started = await page.run({ ...QUIET, ...options });
  for (let count = 0; count < flushes; count++) started.probe.flush();
  return started;
}

test('outboxBytes sets the size, and the newest summary is kept even at 0', async () => {
  for (const outboxBytes of [5000, 100_000]) {
    const page = new Page();
    await fill(page, { sink: switchedSink('a'), outboxBytes }, 300);
    const bytes = bytesFor(page.device, 'a');
    assert.ok(bytes <= outboxBytes && bytes > outboxBytes - 1000, `${bytes} bytes`);
  }
  const page = new Page();
  const sink = switchedSink('a', true);
  await fill(page, { sink, outboxBytes: 0 }, 3);
  assert.equal(sink.got.length, 3);
});

test('a wrong outboxBytes is refused by name, and configure does not take it', async () => {
  for (const outboxBytes of [-1, '64 KB', NaN, 1e9]) {
    assert.equal(new Page().start({ outboxBytes }).errors[0].option, 'outboxBytes');
  }
  const { probe, errors } = await new Page().run();
  probe.configure({ outboxBytes: 1000 });
  assert.equal(errors[0].option, 'outboxBytes');
});

test('a sink that is down has the room that the others do not use', async () => {
  const page = new Page();
  const sinks = [switchedSink('down'), ...['a', 'b', 'c'].map((id) => switchedSink(id, true))];
  await fill(page, { sink: sinks, outboxBytes: 20_000 }, 100);
  assert.ok(bytesFor(page.device, 'down') > 18_500);
  assert.deepEqual(
    sinks.map(({ got }) => got.length),
    [0, 100, 100, 100],
  );
});

test('a second sink that goes down takes room from the first until they are level', async () => {
  const page = new Page();
  const [first, second] = [switchedSink('first'), switchedSink('second', true)];
  const { probe } = await fill(page, { sink: [first, second], outboxBytes: 20_000 }, 100);
  second.isUp = false;
  for (let count = 0; count < 10; count++) probe.flush();
  assert.equal(storedFor(page.device, 'second').length, 10);
  for (let count = 0; count < 50; count++) probe.flush();
  assert.ok(Math.abs(bytesFor(page.device, 'first') - bytesFor(page.device, 'second')) < 1000);

  first.isUp = second.isUp = true;
  await page.idle(HOUR_MS);
  probe.stop();
  for (const { got } of [first, second]) {
    const lost = got.reduce((sum, { dropped }) => sum + (dropped.summaries ?? 0), 0);
    assert.equal(got.length + lost, got.at(-1).seq + 1);
  }
});

test('where the app is short of storage, the backlog waits in memory', async () => {
  const page = new Page();
  page.device.quotaChars = 100_000;
  const sink = switchedSink('a');
  await fill(page, { sink }, 100);
  page.window.localStorage.setItem('catalogue', 'x'.repeat(97_000));
  sink.isUp = true;
  await page.idle(HOUR_MS);
  assert.deepEqual(
    sink.got
      .slice(0, 100)
      .map(({ seq }) => seq)
      .sort((a, b) => a - b),
    Array.from({ length: 100 }, (_, seq) => seq),
  );
});

test('a stored backlog leaves storage as the app fills it, and returns when there is room', async () => {
  const page = new Page();
  page.device.quotaChars = 1_000_000;
  await fill(page, { sink: switchedSink('a') }, 100);
  assert.equal(storedFor(page.device, 'a').length, 100);
  page.window.localStorage.setItem('catalogue', 'x'.repeat(800_000));
  await page.idle(360_000);
  assert.equal(storedFor(page.device, 'a').length, 1);
  page.window.localStorage.setItem('posters', 'x'.repeat(197_000));
  page.window.localStorage.removeItem('catalogue');
  await page.idle(360_000);
  assert.ok(storedFor(page.device, 'a').length >= 100);
});

test('the backlog leaves storage at once when a write of its own fails', async () => {
  const page = new Page();
  const { probe } = await fill(page, { sink: switchedSink('a') }, 100);
  page.device.quotaChars = page.device.storedChars + 100;
  probe.flush();
  assert.deepEqual(
    storedFor(page.device, 'a').map(([, json]) => JSON.parse(json).seq),
    [100],
  );
});

test('the check for room is rare, and is not made for a few summaries', async () => {
  const page = new Page();
  const { localStorage } = page.window;
  const { setItem } = localStorage;
  let checks = 0;
  localStorage.setItem = (key, value) => {
    if (value.length > 100_000) checks++;
    setItem(key, value);
  };
  const { probe } = await fill(page, { sink: switchedSink('a') }, 5);
  await page.idle(HOUR_MS);
  assert.equal(checks, 0);
  for (let seconds = 0; seconds < 300; seconds++) {
    probe.flush();
    await page.idle(1000);
  }
  assert.equal(checks, 10);
});

test('records that no sink claims give way too', async () => {
  const device = new Device();
  (await fill(new Page({ device }), { sink: switchedSink('old') }, 50)).probe.stop();
  device.quotaChars = 100_000;
  await new Page({ device }).run();
  const bytes = bytesFor(device, 'old');
  assert.ok(bytes > 7000 && bytes <= 8192, `${bytes} bytes`);
});

test('a backlog of the first release, which had a larger limit, is kept whole', async () => {
  const device = new Device();
  const first = await fill(
    new Page({ device }),
    { sink: switchedSink('a'), outboxBytes: 1e6 },
    499,
  );
  first.probe.stop();
  for (const [key, json] of storedFor(device, 'a')) {
    const summary = { ...JSON.parse(json), cohort: undefined, ageMs: undefined };
    device.items.set(key, JSON.stringify(summary));
  }
  assert.ok(bytesFor(device, 'a') > 2 * 65_536);

  const sink = switchedSink('a');
  const page = new Page({ device });
  await fill(page, { sink }, 300);
  sink.isUp = true;
  await page.idle(HOUR_MS);
  assert.equal(sink.got.filter(({ session }) => session === first.probe.session).length, 500);
});
