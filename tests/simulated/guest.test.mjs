// The simulated page fails a test on any exception that escapes a task, and Node on any unhandled
// rejection.
import assert from 'node:assert/strict';
import test from 'node:test';
import { Page, seededRandom } from '../support/simulated-page.mjs';
import { assertValidSummary } from '../support/summary.mjs';

const explode = () => {
  throw new Error('boom');
};

const CALLS = {
  flush: (probe, done) => probe.flush(done),
  stop: (probe, done) => probe.stop(done),
  ready: (probe, done) => probe.ready(done),
};
const CHANGES = [
  (probe) => probe.record('search', 12),
  (probe) => probe.startTiming('open').end(),
  (probe) => probe.startTiming('abandoned'),
  (probe) => probe.pause(),
  (probe) => probe.resume(),
  (probe) => probe.snapshot(),
  (probe) => probe.setContext({ screen: probe.snapshot()?.seq }),
  (probe) => probe.setDevice({ model: 'A' }),
  (probe) => probe.configure({ sampleIntervalMs: 50 }),
  (probe) => probe.setConsent(false),
  (probe) => probe.setConsent(true),
  (probe) => probe.setConsent(true),
  (probe) => probe.flush(),
];

test('throwing sinks, plugins and callbacks are reported, and measuring goes on', async () => {
  const page = new Page();
  const plugin = { name: 'bad', start: explode, close: explode };
  const hostileThenable = { then: explode };
  const sink = [explode, () => Promise.reject(), () => hostileThenable];
  const { probe, errors } = await page.run({ sink, plugins: [plugin] });
  probe.ready(explode);
  probe.flush(explode);
  probe.setContext({ screen: Object.create(null) });
  await page.idle(60_000);
  assert.equal(probe.status(), 'running');
  assert.deepEqual([...new Set(errors.map((error) => error.code))].sort(), [
    'callback-failed',
    'internal',
    'sink-failed',
  ]);
});

test('an onError that throws or calls the probe does no harm', async () => {
  const page = new Page();
  let calls = 0;
  const onError = () => {
    calls++;
    probe.setContext('wrong again');
    probe.flush();
    explode();
  };
  const { probe } = await page.run({ sink: explode, onError });
  probe.flush();
  assert.deepEqual([probe.status(), calls], ['running', 1]);
});

test('a trap in the engine ends the probe, is reported once and leaves nothing behind', async () => {
  for (const trigger of [
    (page) => page.idle(5000),
    (page, probe) => probe.flush(),
    (page, probe) => probe.setContext({ a: 1 }),
  ]) {
    const page = new Page({ script: 'loopscope.wasm.min.js' });
    const { probe, errors } = await page.run();
    new Uint8Array(page.memories[0].buffer).fill(1);
    await trigger(page, probe);
    let done = 0;
    Object.values(CALLS).forEach((call) => call(probe, () => done++));
    assert.deepEqual(
      errors.map((error) => [error.code, error.cause.name]),
      [['engine-failed', 'RuntimeError']],
    );
    assert.deepEqual(
      [probe.status(), done, page.pending, page.listeners, page.device.records.length],
      ['failed', 3, [], [], 0],
    );
  }
});

test('a sink that flushes does not cause summaries without end', async () => {
  const page = new Page();
  let calls = 0;
  let done = 0;
  const { probe } = await page.run({ sink: () => void (calls++, probe.flush(() => done++)) });
  probe.flush();
  assert.deepEqual([calls, done], [1, 1]);
});

test('a sink that reconfigures the probe is cut off after a few rounds', async () => {
  let calls = 0;
  const { probe } = await new Page().run({ sink: () => void (calls++, probe.configure({})) });
  probe.flush();
  assert.deepEqual([calls, probe.status()], [3, 'running']);
});

test('a chain of flushes through done does not grow the stack', async () => {
  const { probe, summaries } = await new Page().run({ persist: false });
  const next = () => summaries.length < 5000 && probe.flush(next);
  next();
  assert.equal(summaries.length, 5000);
});

test('calls in any order, also from sinks and plugins, give valid summaries and run every callback once', async () => {
  for (let seed = 0; seed < 150; seed++) {
    const random = seededRandom(seed);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const page = new Page({ seed });
    const callbacks = [];
    const summaries = [];
    const callSomething = () => {
      if (random() < 0.8) return void pick(CHANGES)(probe);
      const index = callbacks.push(0) - 1;
      (random() < 0.1 ? CALLS.stop : pick([CALLS.flush, CALLS.ready]))(
        probe,
        () => callbacks[index]++,
      );
    };
    const sometimes = () => void (random() < 0.3 && callSomething());
    const hooks = Object.fromEntries(
      ['start', 'stop', 'hide', 'context', 'stall', 'close', 'detach'].map((hook) => [
        hook,
        sometimes,
      ]),
    );
    const sink = (summary) => void (summaries.push(summary), sometimes());
    const { probe, errors } = page.start({
      sink,
      plugins: [{ name: 'meddler', ...hooks }],
      sampleIntervalMs: 20,
    });
    for (let step = 0; step < 40; step++) {
      callSomething();
      if (random() < 0.2) page.block(random() * 3000);
      if (random() < 0.3) await page.idle(random() * 100);
      if (random() < 0.1) page.setHidden(random() < 0.4);
    }
    probe.stop();
    await page.idle(0);
    summaries.forEach(assertValidSummary);
    assert.equal(new Set(summaries.map(({ seq }) => seq)).size, summaries.length, `seed ${seed}`);
    assert.ok(
      callbacks.every((calls) => calls === 1),
      `seed ${seed}: ${callbacks}`,
    );
    assert.deepEqual(
      [errors, probe.status(), page.pending, page.listeners],
      [[], 'stopped', [], []],
      `seed ${seed}`,
    );
  }
});

test('a constant Math.random does not hang the page', async () => {
  for (const constant of [0, 1]) {
    const page = new Page();
    page.evaluate('Math').random = () => constant;
    const { probe } = await page.run();
    await page.idle(10_000);
    assert.equal(probe.snapshot().slices[0].signals.lag.count, 10);
  }
});
