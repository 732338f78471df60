import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertBudget, distribution } from '../../dist/esm/testing.js';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';

const html = `<script src="/dist/loopscope.testing.min.js"></script><script src="/dist/loopscope.min.js"></script>
<script>
  var recorder = Loopscope.createRecorder();
  var app = { name: 'tv-app', version: '1' };
  function block(ms) { for (var end = performance.now() + ms; performance.now() < end; ); }
</script>`;
/* global recorder, app, block */

const server = await startServer({ pages: { '/': html } });
const browser = await launchChromium();
after(() => Promise.all([browser.close(), server.close()]));

/** Runs `scenario` in a new page, and gives what it passes to its argument. */
async function inPage(t, scenario) {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(server.url);
  return page.evaluate(`new Promise(${scenario})`);
}

test('it samples densely over several windows, whatever the app asks, and nothing leaves the page', async (t) => {
  const { recording, stored } = await inPage(t, (resolve) => {
    const options = {
      app,
      sink: Loopscope.httpSink('/v1/summaries'),
      sampleRate: 0,
      sampleIntervalMs: 5000,
    };
    recorder.start(Loopscope.start, Object.freeze(options)).ready(() => {
      setTimeout(() => {
        const stored = localStorage.length;
        recorder.finish((recording) => resolve({ recording, stored }));
      }, 3500);
    });
  });
  assert.deepEqual([stored, server.requests, recording.status], [0, [], 'running']);
  assert.ok(recording.summaries.length > 1);
  recording.summaries.forEach(assertValidSummary);

  const ours = assertBudget(recording, { max: 30_000 });
  const theirs = mergedHistogram(recording.summaries, 'lag');
  assert.equal(ours.count, theirs.totalCount);
  for (const percent of [50, 90, 99])
    assert.equal(ours.percentile(percent), theirs.getValueAtPercentile(percent) / 1000);
});

test('a stall that ends in the call to finish is in the recording', async (t) => {
  const { summaries } = await inPage(t, (resolve) => {
    recorder.start(Loopscope.start, { app }).ready(() => {
      block(600);
      recorder.finish(resolve);
    });
  });
  assert.ok(distribution(summaries).max > 400);
});

test('recording and asserting both work in a page with no Promise and no wasm', async (t) => {
  const result = await inPage(t, (resolve) => {
    const kept = window.Promise;
    window.Promise = window.WebAssembly = undefined;
    recorder.start(Loopscope.start, { app }).ready(() => {
      block(600);
      recorder.finish((recording) => {
        let code;
        try {
          Loopscope.assertBudget(recording, { p50: 50, minSamples: 10 });
        } catch (error) {
          code = error.code;
        }
        window.Promise = kept;
        resolve([recording.summaries[0].probe.engine, code]);
      });
    });
  });
  assert.deepEqual(result, ['js', 'over-budget']);
});

test("a probe's error reaches both the app and the recording", async (t) => {
  const { recording, heard } = await inPage(t, (resolve) => {
    const heard = [];
    recorder.start(Loopscope.start, {
      app,
      signals: ['jank'],
      onError: (error) => heard.push(error.option),
    });
    recorder.finish((recording) => resolve({ recording, heard }));
  });
  assert.deepEqual(heard, ['signals']);
  assert.throws(() => assertBudget(recording, { p90: 50 }), {
    code: 'not-measured',
    message: /signals must be/,
  });
});

test('it finishes when the probe never started, is still loading or has no consent', async (t) => {
  const statuses = await inPage(t, (resolve) => {
    const record = (options) => {
      const each = Loopscope.createRecorder();
      if (options) each.start(Loopscope.start, options);
      return new Promise(each.finish).then(({ status }) => status);
    };
    resolve(Promise.all([record(), record({ app }), record({ app, consent: false })]));
  });
  assert.deepEqual(statuses, ['never-started', 'loading', 'no-consent']);
});

test('it keeps the samples of a probe that the app stopped and started again', async (t) => {
  const { summaries } = await inPage(t, (resolve) => {
    const first = recorder.start(Loopscope.start, { app });
    first.ready(() =>
      first.stop(() =>
        recorder.start(Loopscope.start, { app }).ready(() => recorder.finish(resolve)),
      ),
    );
  });
  assert.equal(new Set(summaries.map(({ session }) => session)).size, 2);
});
