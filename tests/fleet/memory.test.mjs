// From the memory plugin in a real browser, through the collector, to a leak in `insights`.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { startFleet } from './support.mjs';

const PAGE =
  '<script src="/dist/loopscope.min.js"></script><script src="/dist/loopscope.memory.min.js"></script>';
const RUN_MS = 40_000;

/** Runs in the page, and resolves to the MB an hour that it put into its large objects. */
function allocate({ url, version, isLeaking, runMs }) {
  const DOUBLES = 32_768;
  const STEP_MS = 40;
  const probe = Loopscope.start({
    app: { name: 'tv-app', version },
    sink: Loopscope.httpSink(url),
    context: { screen: 'player' },
    sampleIntervalMs: 100,
    flushIntervalMs: 10_000,
    plugins: [Loopscope.memory({ intervalMs: 200 })],
  });
  const large = () => new Array(DOUBLES).fill(0.5);

  function replaceThing() {
    const previous = isLeaking ? window.thing : null;
    // Never called, but it puts `previous` into the scope that `method` shares, so each thing holds the one before.
    const unused = () => previous;
    window.thing = { data: large(), method() {}, name: unused.name };
    // Garbage as well, so that there is a sawtooth with several teeth to each eighth of the run.
    for (let count = 0; count < 3; count++) window.scratch = large();
  }

  return new Promise((resolve) => {
    const startMs = performance.now();
    let steps = 0;
    const timer = setInterval(() => {
      const elapsedMs = performance.now() - startMs;
      // Catching up keeps the rate even on a busy machine.
      for (; steps < elapsedMs / STEP_MS; steps++) replaceThing();
      if (elapsedMs < runMs) return;
      clearInterval(timer);
      probe.stop(() => resolve((steps * DOUBLES * 8) / 1e6 / (elapsedMs / 3_600_000)));
    }, STEP_MS);
  });
}

it('flags a page that leaks through a shared scope, and not one that allocates as much and keeps nothing', async (t) => {
  const [fleet, browser, server] = await Promise.all([
    startFleet(),
    launchChromium(),
    startServer({ pages: { '/': PAGE } }),
  ]);
  t.after(() => Promise.all([browser.close(), server.close(), fleet.close()]));
  async function visit(version, isLeaking) {
    // Each new page has a context, and so a process and a heap, of its own.
    const page = await browser.newPage();
    await page.goto(server.url);
    return page.evaluate(allocate, { url: fleet.summariesUrl, version, isLeaking, runMs: RUN_MS });
  }
  const [leaked, allocated] = await Promise.all([visit('2.0.0', true), visit('1.0.0', false)]);
  t.diagnostic(`the pages logged ${leaked.toFixed()} and ${allocated.toFixed()} MB an hour`);
  t.diagnostic(fleet.run('memory', '--by', 'version') + fleet.run('insights'));

  const leaks = JSON.parse(fleet.run('insights', '--format', 'json')).insights.filter(
    ({ kind }) => kind === 'leak',
  );
  assert.deepEqual(
    leaks.map(({ population, signal, unit, source }) => [population, signal, unit, source]),
    [[{ version: '2.0.0', 'context.screen': 'player' }, 'memory', 'MB/h', 'heap']],
  );
  assert.ok(Math.abs(leaks[0].after / leaked - 1) < 0.25, `${leaks[0].after} against ${leaked}`);

  // The other page was measured and found level, not overlooked.
  const [level] = JSON.parse(
    fleet.run('memory', '--format', 'json', '--where', 'version=1.0.0'),
  ).groups;
  assert.ok(Math.abs(level.leak.mbPerHour) < 0.25 * allocated, JSON.stringify(level));
  assert.ok(level.domNodes.p50 > 0 && level.heapLimitShare.p50 > 0 && !('cpuLoad' in level));
});
