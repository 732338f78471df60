// The memory plugin under the real probe, on a simulated clock.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { Page } from '../support/simulated-page.mjs';

const SCRIPT = readFileSync(new URL('../../dist/loopscope.memory.min.js', import.meta.url), 'utf8');

/** `heap(read)` gives the bytes in use at each read of `performance.memory`. */
async function run({ heap, agent, globals, plugin = { intervalMs: 1000 }, options } = {}) {
  const page = new Page({ globals });
  page.evaluate(SCRIPT);
  const { performance, document, Loopscope } = page.window;
  let reads = 0;
  const get = () => ({ usedJSHeapSize: heap(reads++), totalJSHeapSize: 9e7, jsHeapSizeLimit: 4e8 });
  if (heap) Object.defineProperty(performance, 'memory', { get });
  performance.measureUserAgentSpecificMemory = agent;
  document.getElementsByTagName = () => ({ length: 120 });
  const started = await page.run({
    plugins: [Loopscope.memory(plugin)],
    context: { screen: 'home' },
    ...options,
  });
  // A session's first windows close early, at random.
  for (let early = 0; early < 2; early++) started.probe.flush();
  await page.idle(0);
  async function evidence() {
    started.probe.flush();
    await page.idle(0);
    return started.summaries.at(-1).plugins?.memory;
  }
  return { page, ...started, evidence, reads: () => reads };
}

const growing = (read) => 20_000_001 + read * 1000;
const values = (points) => [...new Set(points.map(([, , value]) => value))];

it('records the heap and the nodes with the screen and the time measured, hidden time left out', async () => {
  const { page, probe, evidence, errors } = await run({ heap: growing });
  await page.idle(10_000);
  page.setHidden(true);
  await page.idle(60_000);
  page.setHidden(false);
  await page.idle(5000);
  probe.setContext({ screen: 'player' });
  await page.idle(5000);
  const { contexts, series, heapLimit } = await evidence();
  assert.deepEqual([contexts, heapLimit], [[{ screen: 'home' }, { screen: 'player' }], 4e8]);
  assert.deepEqual(
    [Object.keys(series), values(series.nodes), errors],
    [['heap', 'nodes'], [120], []],
  );
  for (const [ms, context] of series.heap)
    assert.ok(ms > 10_000 && ms <= 20_000 && context === Number(ms > 15_000));
});

it('reads nothing without consent, while hidden or after stop', async () => {
  const { page, probe, reads } = await run({ heap: growing, options: { consent: false } });
  await page.idle(10_000);
  assert.equal(reads(), 0);
  probe.setConsent(true);
  for (const end of [() => page.setHidden(true), () => probe.stop()]) {
    page.setHidden(false);
    await page.idle(5000);
    end();
    const before = reads();
    await page.idle(10);
    assert.deepEqual(page.pending, []);
    await page.idle(10_000);
    assert.ok(before > 0 && reads() === before);
  }
});

it('names a quantised heap, and leaves out the repeats of a frozen one', async () => {
  const { page, evidence } = await run({ heap: () => 10_000_000 });
  await page.idle(30_000);
  const { series, frozen } = await evidence();
  assert.deepEqual([series.heap, series.coarseHeap.length, frozen], [undefined, 1, true]);
});

it('leaves out what cannot be measured', async () => {
  const denied = () => assert.fail('SecurityError');
  const tizen = { systeminfo: { getAvailableMemory: denied, getPropertyValue: denied } };
  for (const read of [
    denied,
    () => 0,
    () => NaN,
    () => '5',
    () => ({}),
    () => Promise.reject(new Error('no')),
  ]) {
    const { page, evidence, errors } = await run({
      heap: () => 0,
      globals: { tizen },
      plugin: { read },
    });
    await page.idle(60_000);
    assert.deepEqual([Object.keys((await evidence()).series), errors], [['nodes'], []]);
  }
});

it("records Tizen's figures and the app's reader, with no Promise", async () => {
  const getPropertyValue = (id, answer) => id === 'CPU' && answer({ load: 0.12345 });
  const globals = {
    Promise: undefined,
    tizen: { systeminfo: { getAvailableMemory: () => 3e8, getPropertyValue } },
  };
  const { page, evidence } = await run({
    globals,
    plugin: { read: () => ({ then: (answer) => answer(7e7) }) },
  });
  await page.idle(60_000);
  const { available, cpuLoad, app } = (await evidence()).series;
  assert.deepEqual([available, cpuLoad, app].map(values), [[3e8], [0.123], [7e7]]);
});

it('asks an isolated page one request at a time, and drops an answer that comes after a hide', async () => {
  const requests = [];
  const agent = () => new Promise((resolve) => requests.push(resolve));
  const { page, evidence, reads } = await run({
    agent,
    heap: growing,
    globals: { crossOriginIsolated: true },
  });
  await page.idle(100_000);
  page.setHidden(true);
  page.setHidden(false);
  await page.idle(50_000);
  assert.equal(requests.length, 1);
  requests[0]({ bytes: 1e6 });
  await page.idle(50_000);
  const parts = [
    null,
    { bytes: 0, types: [] },
    { bytes: 2, types: ['DOM'] },
    { bytes: 5 },
    { bytes: 4, types: ['DOM'] },
  ];
  requests[1]({ bytes: 2e6, breakdown: parts });
  await page.idle(0);
  const { series, breakdown } = await evidence();
  assert.deepEqual(
    [values(series.agent), breakdown.flat(), reads()],
    [[2e6], ['DOM', 6, '', 5], 0],
  );
});

it('falls back to the heap when the request is refused', async () => {
  const agent = () => Promise.reject(new Error('SecurityError'));
  const { page, evidence } = await run({
    agent,
    heap: growing,
    globals: { crossOriginIsolated: true },
  });
  await page.idle(100_000);
  assert.deepEqual(Object.keys((await evidence()).series).sort(), ['heap', 'nodes']);
});

it('keeps the foot of the sawtooth, across the whole window, when there are too many readings', async () => {
  const heap = (read) => 20_000_001 + (read % 5) * 1e6;
  const { page, probe, evidence, errors } = await run({
    heap,
    plugin: { intervalMs: 50, read: () => 9e11 },
  });
  for (let step = 0; step < 200; step++) {
    probe.setContext({ screen: `screen ${step}`, title: 'x'.repeat(100) });
    await page.idle(500);
  }
  const points = (await evidence()).series.heap;
  assert.deepEqual([errors, values(points.slice(0, -1))], [[], [20_000_001]]);
  assert.ok(
    points.length >= 30 && points.length <= 60 && points[0][0] < 5000 && points.at(-1)[0] > 95_000,
  );
});

it('leaves no timer when the reader stops the probe', async () => {
  const { page, probe } = await run({ plugin: { read: () => probe.stop() } });
  await page.idle(20_000);
  assert.deepEqual([probe.status(), page.pending], ['stopped', []]);
});

it('reports a wrong option once, and costs the probe nothing', async () => {
  for (const plugin of [{ intervalMs: 1 }, { read: 5 }, { interval: 100 }]) {
    const { page, probe, errors, evidence } = await run({ heap: growing, plugin });
    probe.pause();
    probe.resume();
    await page.idle(60_000);
    const told = errors.map(({ code, option }) => [code, option]);
    assert.deepEqual(told, [['invalid-option', `memory.${Object.keys(plugin)}`]]);
    assert.deepEqual([probe.status(), await evidence()], ['running', undefined]);
  }
});

it('goes on reading after the app has cleared every timer', async () => {
  const { page, probe, reads } = await run({ heap: growing });
  probe.setContext({ screen: 'player' });
  for (const [id, { kind }] of page.device.tasksOf(page)) {
    if (kind === 'timer') page.device.cancel(id);
  }
  await page.idle(120_000);
  const before = reads();
  await page.idle(10_000);
  assert.ok(reads() - before >= 6, `${reads() - before} readings in 10 s`);
});
