// The hangs plugin on a simulated clock, where every figure is exact.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { Page } from '../support/simulated-page.mjs';

const SCRIPT = readFileSync(new URL('../../dist/loopscope.hangs.min.js', import.meta.url), 'utf8');

async function run(options, globals) {
  const page = new Page({ globals });
  page.evaluate(SCRIPT);
  const { hangs, span } = page.window.Loopscope;
  const originalTimer = page.window.setTimeout;
  const started = await page.run({ sampleIntervalMs: 20, plugins: [hangs(options)] });
  /** Stops the probe, and adds up the blocked time by call stack. */
  async function finish() {
    started.probe.stop();
    await page.idle(100);
    const times = {};
    for (const { frames, stacks } of started.summaries.map((summary) => summary.plugins.hangs)) {
      for (const stack of stacks) {
        const path = stack.frames.map((index) => frames[index].name).join(' > ');
        times[path] = (times[path] ?? 0) + stack.blockedMs;
      }
    }
    return times;
  }
  return { page, span, finish, originalTimer, ...started };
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
