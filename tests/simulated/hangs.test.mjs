// The hangs plugin on a simulated clock, where every figure is exact.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { timesByStack } from '../support/hangs.mjs';
import { Page } from '../support/simulated-page.mjs';

const SCRIPT = readFileSync(new URL('../../dist/loopscope.hangs.min.js', import.meta.url), 'utf8');

const isOurs = (name) => /^__(loopscope|lscp)/.test(name);

async function run(options, globals) {
  const page = new Page({ globals });
  page.evaluate(SCRIPT);
  const { hangs, span } = page.window.Loopscope;
  const originalTimer = page.window.setTimeout;
  const plugin = hangs(options);
  const started = await page.run({ sampleIntervalMs: 20, plugins: [plugin] });
  /** Stops the probe, and adds up the blocked time by call stack. */
  async function finish() {
    started.probe.stop();
    await page.idle(100);
    return timesByStack(started.summaries);
  }
  return { page, span, plugin, finish, originalTimer, ...started };
}

it('gives each moment of a stall to the innermost span or callback, once', async () => {
  const { page, span, finish } = await run({ callbacks: true });
  page.window.setTimeout(function draw() {
    page.block(60);
    span('grid', () => (page.block(100), span('row', () => page.block(200))));
  }, 10);
  await page.idle(3000);
  const expected = {
    'setTimeout > draw': 60,
    'setTimeout > draw > grid': 100,
    'setTimeout > draw > grid > row': 200,
  };
  assert.deepEqual(await finish(), expected);
});

it('returns and throws from a span as the work does, running or not', async () => {
  const { span, finish } = await run();
  for (const step of [finish, () => {}]) {
    assert.equal(
      span('a', () => 7),
      7,
    );
    assert.throws(() => span('a', () => assert.fail('mine')), /mine/);
    await step();
  }
});

it('folds the lightest stacks into otherMs, and loses no time', async () => {
  const { page, span, finish, summaries, errors } = await run();
  for (let index = 0; index < 400; index++)
    span(`${index}${'😀'.repeat(99)}`, () => page.block(60));
  span('heavy', () => page.block(500));
  const times = await finish();
  const evidence = summaries.map((summary) => summary.plugins.hangs);
  const all = [...Object.values(times), ...evidence.map((each) => each.otherMs)];
  assert.deepEqual([errors, times.heavy, all.reduce((sum, ms) => sum + ms)], [[], 500, 24500]);
  assert.ok(Object.keys(times).every((name) => name.isWellFormed()));
});

it('takes credentials, queries and fragments out of URLs', async () => {
  const { page, span, finish } = await run();
  span('load https://me:secret@tv.example/a.json?key=secret#secret', () => page.block(100));
  assert.deepEqual(await finish(), { 'load https://tv.example/a.json': 100 });
});

it('leaves no wrapper, timer or listener, also when stopped while hidden', async () => {
  for (const isHidden of [false, true]) {
    const { page, span, finish, originalTimer } = await run({ callbacks: true });
    assert.notEqual(page.window.setTimeout, originalTimer);
    span('a', () => page.block(100));
    page.setHidden(isHidden);
    await finish();
    assert.deepEqual(
      [page.window.setTimeout, page.pending, page.listeners],
      [originalTimer, [], []],
    );
  }
});

it('reports a wrong option', async () => {
  const { errors } = await run({ callback: true });
  assert.deepEqual([errors[0].code, errors[0].option], ['invalid-option', 'hangs.callback']);
});

for (const isSuspended of [true, false]) {
  it(`${isSuspended ? 'drops a silence that the Worker shared' : 'keeps a stall that the Worker ran through'}`, async () => {
    const workers = new Set();
    class Worker {
      constructor() {
        workers.add(this);
      }
      terminate() {
        workers.delete(this);
      }
    }
    const { page, span, finish, summaries } = await run({ heartbeat: true }, { Worker, Blob, URL });
    await page.idle(1000);
    span('work', () => page.block(5000));
    await page.idle(300);
    if (isSuspended) [...workers][0].onmessage({ data: 5100 });
    await page.idle(3000);
    assert.deepEqual(await finish(), isSuspended ? {} : { work: 5000 });
    const longest = Math.max(
      ...summaries.flatMap(({ slices }) => slices.map(({ signals }) => signals.lag?.max ?? 0)),
    );
    assert.deepEqual([longest > 1000, workers.size], [!isSuspended, 0]);
  });
}

it('wraps the globals once for nine probes from three copies, and gives each the stall', async () => {
  const page = new Page();
  const original = page.window.setTimeout;
  const started = [];
  const wrappers = new Set();
  for (let index = 0; index < 9; index++) {
    if (index % 3 === 0) page.evaluate(SCRIPT);
    const plugins = [page.window.Loopscope.hangs({ callbacks: true })];
    started.push(await page.run({ plugins, app: { name: `app-${index}`, version: '1' } }));
    wrappers.add(page.window.setTimeout);
  }
  assert.equal(wrappers.size, 1);
  page.window.addEventListener('resize', () => {});
  assert.equal(page.listeners.filter(({ type }) => type === 'resize').length, 3);

  started[0].probe.stop();
  page.window.setTimeout(function draw() {
    page.window.Loopscope.span('grid', () => page.block(200));
  }, 10);
  await page.idle(3000);
  for (const { probe, summaries } of started.slice(1)) {
    probe.stop();
    assert.equal(timesByStack(summaries)['setTimeout > draw > grid'], 200);
  }
  assert.equal(page.window.setTimeout, original);
  assert.deepEqual([...page.evaluate('Object.getOwnPropertyNames(window)')].filter(isOurs), []);
});

it('takes its listeners away with those that the app removes while hidden', async () => {
  const { page, finish } = await run({ callbacks: true });
  const count = () => page.listeners.filter(({ type }) => type === 'resize').length;
  const listeners = Array.from({ length: 101 }, () => () => {});
  for (const listener of listeners) page.window.addEventListener('resize', listener);
  assert.equal(count(), 303);
  page.setHidden(true);
  for (const listener of listeners.slice(1)) page.window.removeEventListener('resize', listener);
  assert.equal(count(), 3);
  await finish();
  assert.equal(count(), 1);
});

it('goes on recording stalls after the app has cleared every timer', async () => {
  const { page, span, plugin } = await run();
  span('first', () => page.block(100));
  for (let id = page.window.setTimeout(() => {}, 0); id > 0; id--) page.window.clearTimeout(id);
  await page.idle(5000);
  span('second', () => page.block(200));
  await page.idle(2000);
  assert.deepEqual({ ...plugin.lastStall() }, { name: 'second', durationMs: 200 });
});

it('keeps its stacks apart on a page that defines toJSON for all arrays and objects', async () => {
  const page = new Page();
  page.evaluate(SCRIPT);
  const { hangs, span } = page.window.Loopscope;
  const summaries = [];
  const sink = (summary) => void summaries.push(structuredClone(summary));
  const { probe, errors } = await page.run({ sink, plugins: [hangs()] });
  page.evaluate('Array.prototype.toJSON = Object.prototype.toJSON = function () { return "x"; }');
  span('grid', () => page.block(100));
  span('row', () => page.block(200));
  probe.stop();
  assert.deepEqual([timesByStack(summaries), errors], [{ grid: 100, row: 200 }, []]);
});

it('names a freeze of 40 s, and vouches for no more than the time that it saw', async () => {
  const { page, span, plugin, finish } = await run();
  const startMs = page.window.performance.now();
  span('parse', () => page.block(40_000));
  page.block(10_000);
  assert.equal(plugin.blockedMs(startMs, startMs + 50_000), 40_000);
  await page.idle(3000);
  assert.equal(plugin.blockedMs(startMs + 41_000, startMs + 50_000), 0);
  assert.equal((await finish()).parse, 40_000);
});

it('vouches for a freeze only if the Worker was beating before it and had time to report', async () => {
  let worker;
  class Worker {
    constructor() {
      worker = this;
    }
    terminate() {}
  }
  const { page, plugin } = await run({ heartbeat: true }, { Worker, Blob, URL });
  function freeze(thenMs) {
    const startMs = page.window.performance.now();
    page.block(40_000 + thenMs);
    return plugin.blockedMs(startMs, startMs + 40_000);
  }
  assert.equal(freeze(500), 0);
  worker.onmessage({ data: 0 });
  assert.deepEqual([freeze(0), freeze(500)], [0, 40_000]);
});

it('names a span that is still running when the app stops the probe', async () => {
  const { page, span, probe, summaries } = await run();
  span('leave', () => (page.block(5000), probe.stop()));
  assert.equal(timesByStack(summaries).leave, 5000);
});

it("does not blame the probe's own callback for what a sink does", async () => {
  const page = new Page();
  page.evaluate(SCRIPT);
  const summaries = [];
  const { probe } = await page.run({
    flushIntervalMs: 5000,
    plugins: [page.window.Loopscope.hangs({ callbacks: true })],
    sink: (summary) => void (summaries.push(summary), page.block(100)),
  });
  await page.idle(30_000);
  probe.stop();
  assert.ok(summaries.length > 3);
  assert.deepEqual(Object.keys(timesByStack(summaries)).filter(Boolean), []);
});
