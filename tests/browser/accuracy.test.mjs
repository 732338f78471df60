// The probe in real Chromium, against what the page itself logged.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';

let browser;
let server;
before(async () => {
  browser = await launchChromium();
  server = await startServer({ pages: { '/': '<script src="/dist/loopscope.min.js"></script>' } });
});
after(() => Promise.all([browser.close(), server.close()]));

/**
 * Runs `load` in a page until `signal` has `samples` samples. Returns their histogram and the
 * load's log.
 */
async function measure({ load, signal = 'lag', samples, sampleIntervalMs }) {
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.evaluate(async (sampleIntervalMs) => {
    window.log = [];
    window.summaries = [];
    window.spin = (ms) => {
      for (const end = performance.now() + ms; performance.now() < end;);
    };
    const sink = (summary) => void window.summaries.push(summary);
    window.probe = Loopscope.start({
      app: { name: 'accuracy', version: '1' },
      sink,
      sampleIntervalMs,
    });
    await new Promise(window.probe.ready);
    window.probe.setContext({ phase: 'measured' });
    window.from = performance.now();
  }, sampleIntervalMs);
  await page.evaluate(load);
  const result = await page.evaluate(
    async ({ signal, samples }) => {
      const { probe, summaries, log, from } = window;
      const slices = () => [...summaries, probe.snapshot()].flatMap((summary) => summary.slices);
      while (
        slices().reduce((sum, slice) => sum + (slice.signals[signal]?.count ?? 0), 0) < samples
      ) {
        await new Promise((resolve) => setTimeout(resolve, 2000));
      }
      const to = performance.now();
      probe.flush();
      return { summaries, log, from, to };
    },
    { signal, samples },
  );
  await page.close();
  result.summaries.forEach(assertValidSummary);
  const histogram = mergedHistogram(result.summaries, signal, { phase: 'measured' });
  return { ...result, at: (percent) => histogram.getValueAtPercentile(percent) / 1000 };
}

function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length * percent) / 100)];
}

/** For each millisecond, the wait for the last of the logged tasks that was queued by then. */
function trueWaits({ log, from, to }) {
  const waits = [];
  let next = 0;
  let freeAt = 0;
  for (let time = from; time < Math.min(to, log.at(-1).queued); time++) {
    for (; log[next].queued <= time; next++) freeAt = Math.max(freeAt, log[next].end);
    waits.push(Math.max(0, freeAt - time));
  }
  return waits;
}

function assertNearTruth(t, run, percent) {
  const [read, truth] = [run.at(percent), percentile(trueWaits(run), percent)];
  t.diagnostic(`p${percent}: read ${read} ms, truth ${truth.toFixed(1)} ms`);
  assert.ok(
    Math.abs(read - truth) <= truth * 0.1,
    `p${percent} read ${read} ms; the truth is ${truth} ms`,
  );
}

test('with 300 ms of every second blocked, p90 and p99 are within 10% of the truth', async (t) => {
  const load = () => {
    setInterval(() => {
      const queued = performance.now();
      window.spin(300);
      window.log.push({ queued, end: performance.now() });
    }, 1000);
  };
  const run = await measure({ load, samples: 4000, sampleIntervalMs: 10 });
  assertNearTruth(t, run, 90);
  assertNearTruth(t, run, 99);
});

for (const [sampleIntervalMs, samples] of [
  [20, 500],
  [500, 60],
]) {
  test(`behind 50 timer tasks of 4 ms the median is the whole queue, at a gap of ${sampleIntervalMs} ms`, async (t) => {
    const load = () => {
      const queue = () => {
        const asked = performance.now();
        // A delay of 5 ms is above the nesting clamp, so the page knows when the task joins the
        // queue.
        setTimeout(() => {
          window.spin(4);
          window.log.push({ queued: asked + 5, end: performance.now() });
          queue();
        }, 5);
      };
      for (let task = 0; task < 50; task++) queue();
    };
    const run = await measure({ load, samples, sampleIntervalMs });
    assert.ok(run.at(50) > 180);
    // On a busy machine the queue's length swings, so the sample's median may be any true value
    // near the middle.
    const waits = trueWaits(run);
    const margin = (4 * 50) / Math.sqrt(samples);
    const [low, middle, high] = [50 - margin, 50, 50 + margin].map((percent) =>
      percentile(waits, percent),
    );
    t.diagnostic(`median: read ${run.at(50)} ms, truth ${middle.toFixed(1)} ms`);
    assert.ok(
      run.at(50) >= low * 0.9 && run.at(50) <= high * 1.1,
      `read ${run.at(50)} ms for ${low} to ${high}`,
    );
  });
}

test('on an idle page the task median is under 2 ms, with no nesting clamp in it', async (t) => {
  const run = await measure({ load: () => {}, signal: 'task', samples: 60, sampleIntervalMs: 10 });
  t.diagnostic(`task median ${run.at(50)} ms`);
  assert.ok(run.at(50) < 2, `${run.at(50)} ms`);
});
