// Instrumented code and the hangs plugin together, on a simulated clock.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { setImmediate as endOfTask } from 'node:timers/promises';
import { runInContext } from 'node:vm';
import { blamedName, stacksOf, timesByStack } from '../support/hangs.mjs';
import { Page } from '../support/simulated-page.mjs';
import { addCheckpoints } from './support/packages.mjs';

const SCRIPT = readFileSync(new URL('../../dist/loopscope.hangs.min.js', import.meta.url), 'utf8');
/** A stack is taken every 10 ms, and stands for 5 ms on either side. */
const EDGE_MS = 10;

/** A page with the app's code, in which `block(ms)` is work without checkpoints. */
function openPage(code) {
  const page = new Page();
  page.evaluate(SCRIPT);
  page.evaluate('self.__lscp = undefined; self._debugIds = {}');
  page.window.block = page.block;
  const instrumented = addCheckpoints(code, 'app.js').code;
  runInContext(instrumented, page.window, { filename: 'https://tv.example/app.js' });
  return page;
}

async function run(code, options) {
  const page = openPage(code);
  const { hangs } = page.window.Loopscope;
  const { probe, summaries } = page.start({ signals: ['lag'], plugins: [hangs(options)] });
  await endOfTask();
  await page.idle(0);
  return {
    page,
    probe,
    summaries,
    async task(name) {
      page.window[name]();
      await endOfTask();
    },
    /** Stops the probe, and gives the time that checkpoints blamed on each function. */
    finish() {
      probe.stop();
      const describe = (stack) => (stack.source === 'checkpoint' ? blamedName(stack) : '');
      const times = timesByStack(summaries, describe);
      delete times[''];
      return times;
    },
  };
}

function assertNear(times, expected, slackMs = EDGE_MS) {
  for (const name of new Set([...Object.keys(times), ...Object.keys(expected)])) {
    const errorMs = Math.abs((times[name] ?? 0) - (expected[name] ?? 0));
    assert.ok(errorMs <= slackMs, `${name} in ${JSON.stringify(times)}`);
  }
}

it('gives each function its own time, and the time before a call to the caller', async () => {
  const { task, finish } = await run(`
    function parse() { return block(200); }
    function quick() { block(0); }
    function sum() { for (var i = 0; i < 30000; i++) block(0.01); }
    function draw() { parse(); block(100); quick(); sum(); }`);
  await task('draw');
  assertNear(finish(), { parse: 200, draw: 100, sum: 300 });
});

it('finds a slow call after thousands of quick ones', async () => {
  const { task, finish } = await run(`
    function quick() { block(0); }
    function parse() { block(200); }
    function draw() { for (var i = 0; i < 5000; i++) quick(); parse(); quick(); }`);
  await task('draw');
  assertNear(finish(), { parse: 200 });
});

it('divides the time of many short calls between them and their caller', async () => {
  const { task, finish } = await run(`
    function tile() { block(0.15); }
    function draw() { for (var i = 0; i < 2000; i++) { tile(); block(0.05); } }`);
  for (let draws = 0; draws < 10; draws++) await task('draw');
  assertNear(finish(), { tile: 3000, draw: 1000 }, 400);
});

it('joins promise callbacks into one stall, and leaves out the wait between tasks', async () => {
  const { page, task, finish } = await run(`
    async function step() { block(10); }
    async function load() {
      await new Promise(function (resolve) { self.respond = resolve; });
      for (var i = 0; i < 20; i++) await step();
      try { await Promise.reject(); } catch (error) { block(100); }
    }`);
  await task('load');
  await page.idle(5000);
  await task('respond');
  assertNear(finish(), { step: 200, load: 100 });
});

it('sees no stall in short tasks, however close together, and sets no timer for them', async () => {
  const { page, task, finish } = await run('function frame() { block(40); }');
  const timers = page.pending.length;
  for (let frames = 0; frames < 50; frames++) await task('frame');
  assert.equal(page.pending.length, timers);
  assert.deepEqual(finish(), {});
});

it('wraps no global, restores the stack limit, and leaves the app working', async () => {
  const { page, task, finish } = await run('function draw() { block(100); return 7; }');
  page.evaluate('Error.stackTraceLimit = 1');
  await task('draw');
  assert.equal(page.evaluate('Error.stackTraceLimit'), 1);
  assert.equal(page.window.setTimeout.__loopscopeOriginal, undefined);
  assertNear(finish(), { draw: 100 });
  assert.deepEqual([page.window.draw(), page.window.__lscp], [7, undefined]);
});

it("keeps span and the timer's wrapper out of the stack", async () => {
  const { page, finish, summaries } = await run(
    `function parse() { block(100); }
     function draw() { Loopscope.span('grid', parse); }`,
    { callbacks: true },
  );
  page.window.setTimeout(page.window.draw, 0);
  await page.idle(0);
  assertNear(finish(), { parse: 100 });
  const { frames } = stacksOf(summaries).find(({ source }) => source === 'checkpoint');
  const names = frames.map(({ name }) => name);
  assert.deepEqual(names.slice(-2), ['draw', 'parse']);
  assert.doesNotMatch(names.join(), /loopscope/i);
});

it('names the work that is still running when the app stops the probe', async () => {
  const { page, probe, task, finish } = await run(`
    function parse() { block(3000); }
    function leave() { parse(); probe.stop(); }`);
  page.window.probe = probe;
  await task('leave');
  assertNear(finish(), { parse: 3000 }, 30);
});

it('names a freeze of 40 s, with a few hundred stacks at most', async () => {
  const { page, task, finish } = await run(
    'function sum() { for (var i = 0; i < 400000; i++) block(0.1); }',
  );
  page.evaluate(
    'var stacks = 0; Error.prepareStackTrace = () => (stacks++, "\\n\\nsum@app.js:1:1")',
  );
  await task('sum');
  assertNear(finish(), { sum: 40_000 }, 800);
  assert.ok(page.window.stacks > 50 && page.window.stacks < 400, String(page.window.stacks));
});

it('names what runs between start and ready, as boot', async () => {
  const page = openPage(`
    function parse() { block(500); }
    function main(start) { var started = start(); block(200); parse(); return started; }`);
  const plugins = [page.window.Loopscope.hangs()];
  const { probe, summaries } = page.window.main(() => page.start({ plugins }));
  await endOfTask();
  await page.idle(3000);
  probe.stop();
  const stacks = stacksOf(summaries).filter(({ source }) => source === 'checkpoint');
  assert.ok(stacks.every(({ context }) => context.boot === 'true'));
  assertNear(timesByStack(summaries, blamedName), { main: 200, parse: 500 });
});

it('takes no stacks in a session that is sampled out', async () => {
  const page = openPage('function draw() { block(100); }');
  const { summaries } = await page.run({ sampleRate: 0, plugins: [page.window.Loopscope.hangs()] });
  page.window.draw();
  assert.deepEqual([page.window.__lscp, summaries], [undefined, []]);
});

it('ends its runs on a page whose polyfills have checkpoints themselves', async () => {
  const page = openPage(`
    var thens = 0, then = Promise.prototype.then, now = performance.now;
    Promise.prototype.then = function (done, failed) {
      return ++thens < 1000 && then.call(this, done, failed);
    };
    Promise.prototype.then.toString = () => 'function then() { [native code] }';
    performance.now = function () { return now(); };
    function draw() { block(200); }`);
  const node = {};
  page.window.document.createTextNode = () => node;
  page.window.MutationObserver = class {
    constructor(callback) {
      Object.defineProperty(node, 'data', {
        set() {
          queueMicrotask(callback);
        },
      });
    }
    observe() {}
  };
  const plugin = page.window.Loopscope.hangs();
  plugin.start({}, () => {});
  page.window.draw();
  await endOfTask();
  page.block(5000);
  const summary = { plugins: { hangs: plugin.close() } };
  assertNear(timesByStack([summary], blamedName), { draw: 200 });
  assert.equal(page.window.thens, 0);
});
