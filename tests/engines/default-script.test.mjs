// The shipped default script, on each engine. Timings are compared with what the page itself saw,
// never with constants, so that a busy machine does not fail these tests.
import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';
import { ENGINES } from './engines.mjs';
import { visitFile, visitOverHttp } from './visit.mjs';

const longestMs = (histogram) => histogram.getValueAtPercentile(100) / 1000;

/**
 * The most that a time of `ms` can read as: a histogram bucket is up to 1% wide, and clocks step by
 * 1 ms.
 */
const roundedUp = (ms) => ms * 1.01 + 5;

function assertValidSession(summaries) {
  assert.ok(summaries.length > 0, 'no summary arrived');
  summaries.forEach(assertValidSummary);
  assert.equal(new Set(summaries.map((summary) => summary.session)).size, 1);
  assert.deepEqual(new Set(summaries.map((summary) => summary.seq)), new Set(summaries.keys()));
}

function assertStallShows(t, summaries, { stallMs, drainedMs }) {
  const lag = mergedHistogram(summaries, 'lag', { phase: 'stall' });
  const seen = `a stall of ${stallMs} ms read as ${longestMs(lag)} ms, in ${lag.totalCount} samples`;
  t.diagnostic(seen);
  // At 20 ms a sample, the chance that none becomes due in the first 300 ms is e^-15.
  assert.ok(longestMs(lag) >= stallMs / 2, seen);
  assert.ok(
    longestMs(lag) <= roundedUp(drainedMs),
    `${seen}, but the queue was empty after ${drainedMs} ms`,
  );
  assert.ok(lag.totalCount >= 5, seen);
}

for (const { name, standsFor, wasm, canHide } of ENGINES) {
  const engine = wasm ? 'wasm' : 'js';

  describe(`${name} (${standsFor})`, () => {
    describe('a page served over HTTP', () => {
      let run;
      before(async () => (run = await visitOverHttp(name, 'stall.html')));

      it('delivers valid version 1 summaries through httpSink', () =>
        assertValidSession(run.summaries));

      it(
        wasm ? 'runs the wasm engine' : 'runs the JavaScript engine, for want of WebAssembly',
        () => {
          assert.equal(run.facts.hasWasm, wasm);
          assert.deepEqual(
            new Set(run.summaries.map((summary) => summary.probe.engine)),
            new Set([engine]),
          );
        },
      );

      it('sends histograms of lag, task, raf, frame, input and cpu that hdr-histogram-js reads', () => {
        for (const signal of ['lag', 'task', 'raf', 'frame', 'input', 'cpu']) {
          assert.ok(mergedHistogram(run.summaries, signal).totalCount > 0, signal);
        }
      });

      it('shows a planted stall in lag', (t) => assertStallShows(t, run.summaries, run.facts));

      it('gains no global but Loopscope, and no polyfill', () => {
        assert.deepEqual(run.facts.addedNames, ['window.Loopscope']);
      });

      it('logs no error', () => assert.deepEqual(run.errors, []));
    });

    describe('a packaged app', () => {
      it('measures from file:// with the same engine', async (t) => {
        const { facts, errors } = await visitFile(name, 'packaged.html');
        assert.deepEqual(errors, []);
        assert.equal(facts.protocol, 'file:');
        assertValidSession(facts.summaries);
        assert.equal(facts.summaries[0].probe.engine, engine);
        assertStallShows(t, facts.summaries, facts);
      });
    });

    if (!canHide) return;

    describe('a page that is hidden and shown again', () => {
      let run;
      before(async () => (run = await visitOverHttp(name, 'hide.html')));

      it('delivers a summary while it is hidden', () => {
        assertValidSession(run.summaries);
        assert.ok(run.arrivals[0] < run.facts.shownAt, 'nothing arrived before the page came back');
      });

      it('takes no sample from hidden time', (t) => {
        const { hiddenMs, visibleMs } = run.facts;
        const longest = longestMs(mergedHistogram(run.summaries, 'lag'));
        t.diagnostic(
          `hidden for ${hiddenMs} ms, visible for ${visibleMs.join(' and ')} ms, longest lag ${longest} ms`,
        );
        for (const signal of ['lag', 'task', 'microtask', 'raf', 'frame']) {
          const ms = longestMs(mergedHistogram(run.summaries, signal));
          assert.ok(ms <= roundedUp(Math.max(...visibleMs)), `${signal} read ${ms} ms`);
        }
      });

      it('does not count hidden time as active', () => {
        const slices = run.summaries.flatMap((summary) => summary.slices);
        const activeMs = slices.reduce((sum, slice) => sum + slice.activeMs, 0);
        const [firstMs, secondMs] = run.facts.visibleMs;
        assert.ok(
          activeMs < firstMs + secondMs + run.facts.hiddenMs / 2,
          `${activeMs} ms were active`,
        );
      });

      it('measures again once it is back, and logs no error', () => {
        assert.ok(mergedHistogram(run.summaries, 'lag', { phase: 'back' }).totalCount > 0);
        assert.deepEqual(run.errors, []);
      });
    });
  });
}
