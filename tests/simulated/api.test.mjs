import assert from 'node:assert/strict';
import test from 'node:test';
import { Page, plain } from '../support/simulated-page.mjs';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';

const contextsOf = (summary) => summary.slices.map((slice) => slice.context);

test('start returns at once, and the probe runs once the engine has loaded', async () => {
  const page = new Page();
  const { probe } = page.start();
  const heard = [];
  probe.ready((status) => heard.push(status));
  assert.deepEqual([probe.status(), probe.snapshot(), heard], ['loading', null, []]);
  await page.idle(0);
  probe.ready((status) => heard.push(status));
  assert.deepEqual(heard, ['running', 'running']);
});

test('summaries arrive on the interval, numbered from 0, with the labels that were given', async () => {
  const page = new Page();
  const app = { name: 'tv-app', version: '2.4.0', build: 17 };
  const { probe, summaries } = await page.run({
    app,
    tags: { partner: 'acme' },
    flushIntervalMs: 60_000,
  });
  // The first two windows are of random length, and take 90 s at the most.
  await page.idle(331_000);
  summaries.forEach(assertValidSummary);
  assert.deepEqual(
    summaries.slice(0, 6).map(({ seq }) => seq),
    [0, 1, 2, 3, 4, 5],
  );
  const { session, tags, durationMs, start, sent } = summaries[5];
  assert.deepEqual(
    [session, tags, durationMs, sent - start],
    [probe.session, { partner: 'acme' }, 60_000, 60_000],
  );
  assert.deepEqual(summaries[5].app, { ...app, build: '17' });
  assert.deepEqual(Object.keys(summaries[5].slices[0].signals), [
    'lag',
    'task',
    'microtask',
    'raf',
    'frame',
  ]);
});

test('calls made while loading take effect in order', async () => {
  const page = new Page();
  const { probe, summaries } = page.start({ context: { screen: 'boot' } });
  const order = [];
  probe.setContext({ screen: 'home' });
  probe.flush(() => order.push('flushed'));
  probe.setContext({ screen: 'grid' });
  probe.setDevice({ model: 'late' });
  probe.stop(() => order.push('stopped'));
  assert.equal(probe.status(), 'stopped');
  await page.idle(0);
  assert.deepEqual(summaries.map(contextsOf), [[{ screen: 'home' }], [{ screen: 'grid' }]]);
  assert.deepEqual(
    summaries.map(({ device }) => device.model),
    [undefined, 'late'],
  );
  assert.deepEqual([order, page.pending, page.listeners], [['flushed', 'stopped'], [], []]);
});

test('setContext merges, turns values into text and removes null; the order of keys does not matter', async () => {
  const page = new Page();
  const { probe } = await page.run({ context: { screen: 'home', row: 1 } });
  for (const changes of [
    { live: true, row: null },
    { screen: null, live: undefined },
    { row: '1' },
    { screen: 'home' },
  ]) {
    await page.idle(100);
    probe.setContext(changes);
  }
  await page.idle(100);
  const summary = plain(probe.snapshot());
  assert.deepEqual(contextsOf(summary), [
    { row: '1', screen: 'home' },
    { live: 'true', screen: 'home' },
    {},
    { row: '1' },
  ]);
  assert.equal(summary.slices[0].activeMs, 200);
});

test('a long value is cut without leaving half a character', async () => {
  const { probe } = await new Page().run({ context: { title: `a${'😀'.repeat(200)}` } });
  assert.equal(probe.snapshot().slices[0].context.title, `a${'😀'.repeat(127)}\ufffd`);
});

test('a stall belongs to the context it happened in, though setContext and flush are called inside it', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run({
    context: { screen: 'home' },
    sampleIntervalMs: 10,
  });
  page.block(900);
  probe.setContext({ screen: 'player' });
  probe.flush();
  page.block(50);
  await page.idle(1000);
  probe.stop();
  assert.ok(mergedHistogram(summaries, 'lag', { screen: 'home' }).maxValue > 900_000);
  assert.ok(mergedHistogram(summaries, 'lag', { screen: 'player' }).maxValue < 51_000);
});

test('stop inside a stall keeps that stall, and leaves no timer, listener or stored record', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run({ sampleIntervalMs: 10 });
  await page.idle(2000);
  page.block(500);
  probe.stop();
  assert.ok(summaries[0].slices[0].signals.lag.max > 450);
  assert.deepEqual(
    [probe.status(), page.pending, page.listeners, page.device.records.length],
    ['stopped', [], [], 0],
  );
});

test('stop while loading cancels the load', () => {
  const page = new Page();
  const { probe } = page.start();
  let isDone = false;
  probe.stop(() => (isDone = true));
  assert.deepEqual([isDone, page.pending, page.listeners], [true, [], []]);
});

test('a snapshot changes nothing, even when the app changes the snapshot', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run({ sampleIntervalMs: 10, tags: { arm: 'a' } });
  await page.idle(1000);
  const before = plain(probe.snapshot());
  const scribbled = probe.snapshot();
  scribbled.app.name =
    scribbled.tags.arm =
    scribbled.device.model =
    scribbled.slices[0].context.x =
      'changed';
  probe.flush();
  assert.deepEqual(summaries, [{ ...before, sent: summaries[0].sent }]);
});

test('configure closes the window and applies the change', async () => {
  const page = new Page();
  const { probe, summaries } = await page.run();
  await page.idle(5000);
  probe.configure({ sampleIntervalMs: 10, signals: ['lag'] });
  await page.idle(5000);
  probe.configure({ sampleRate: 0 });
  assert.deepEqual(
    summaries.map((summary) => summary.probe.sampleIntervalMs),
    [1000, 10],
  );
  assert.deepEqual(Object.keys(summaries[1].slices[0].signals), ['lag']);
  assert.deepEqual([probe.status(), page.pending.length <= 1], ['sampled-out', true]);
});

test('sampleRate picks sessions, and one that is left out never loads the engine', async () => {
  let running = 0;
  for (let seed = 0; seed < 100; seed++) {
    const page = new Page({ seed, script: 'loopscope.wasm.min.js' });
    const { probe } = await page.run({ sampleRate: 0.25, persist: false });
    assert.equal(page.memories.length, probe.status() === 'sampled-out' ? 0 : 1);
    if (probe.status() === 'running') running++;
  }
  assert.ok(running > 12 && running < 38, `${running} of 100`);
});

for (const [option, options] of [
  ['app.name', { app: { version: '1' } }],
  ['app.version', { app: { name: 'tv' } }],
  ['app', { app: 'tv' }],
  ['sink', { sink: undefined }],
  ['sink', { sink: 'https://example.com' }],
  ['sink', { sink: [] }],
  [
    'sink',
    {
      sink: [
        { id: 'a', send() {} },
        { id: 'a', send() {} },
      ],
    },
  ],
  ['sampleIntervalMs', { sampleIntervalMs: 9 }],
  ['sampleIntervalMs', { sampleIntervalMs: '1000' }],
  ['flushIntervalMs', { flushIntervalMs: NaN }],
  ['sampleRate', { sampleRate: 1.5 }],
  ['signals', { signals: ['lags'] }],
  ['consent', { consent: 'false' }],
  ['plugins', { plugins: [() => {}] }],
  [
    'tags',
    { tags: Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`k${index}`, 1])) },
  ],
  ['device', { device: ['Samsung'] }],
  ['sampleInterval', { sampleInterval: 1000 }],
]) {
  test(`a wrong ${option} (${JSON.stringify(options).slice(0, 50)}) is named, and the probe does nothing`, () => {
    const page = new Page();
    const { probe, errors } = page.start(options);
    assert.deepEqual(
      errors.map((error) => [error.code, error.option]),
      [['invalid-option', option]],
    );
    assert.ok(errors[0].message.includes(option));
    assert.deepEqual([probe.status(), page.pending, page.listeners], ['failed', [], []]);
  });
}

test('without onError, or without any options, the error goes to the console', () => {
  const page = new Page();
  assert.equal(page.window.Loopscope.start().status(), 'failed');
  page.start({ onError: undefined, sink: page.window.Loopscope.httpSink() });
  assert.deepEqual(
    page.consoleErrors.map((error) => error.option),
    ['options', 'sink'],
  );
});

test('a wrong argument to a later call is reported and ignored', async () => {
  const { probe, errors, summaries } = await new Page().run();
  probe.configure({ sampleIntervalMs: 1 });
  probe.setContext('home');
  probe.setConsent('no');
  assert.deepEqual(
    errors.map((error) => error.option),
    ['sampleIntervalMs', 'context', 'consent'],
  );
  assert.deepEqual([probe.status(), summaries], ['running', []]);
});

test('a plugin hears the session and adds bounded evidence', async () => {
  const page = new Page();
  const heard = [];
  const hear = (name) => (detail) =>
    void heard.push(detail ? `${name} ${detail.screen ?? detail.durationMs > 200}` : name);
  const plugin = Object.fromEntries(
    ['start', 'stop', 'hide', 'context', 'stall'].map((name) => [name, hear(name)]),
  );
  const plugins = [
    { name: 'greedy', close: () => 'x'.repeat(20_000) },
    { ...plugin, name: 'log', close: () => ({ events: heard.length }) },
  ];
  const { probe, summaries, errors } = await page.run({
    plugins,
    sampleIntervalMs: 10,
    context: { screen: 'home' },
  });
  page.block(300);
  await page.idle(100);
  probe.setContext({ screen: 'grid' });
  page.setHidden(true);
  page.setHidden(false);
  probe.stop();
  assert.deepEqual(heard, [
    'start home',
    'stall true',
    'context grid',
    'hide',
    'start grid',
    'stop',
  ]);
  assert.deepEqual(
    summaries.map((summary) => summary.plugins),
    [{ log: { events: 3 } }, { log: { events: 5 } }],
  );
  assert.match(errors[0].message, /greedy gave over 16384/);
});
