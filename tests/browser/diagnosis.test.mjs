// The app or the device? In real Chromium, with real keys and a throttled processor.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';

let browser;
before(async () => (browser = await launchChromium()));
after(() => browser.close());

async function open(t, script) {
  const server = await startServer({ pages: { '/': `<script src="/dist/${script}"></script>` } });
  const page = await browser.newPage();
  t.after(() => Promise.all([page.close(), server.close()]));
  await page.goto(server.url);
  await page.evaluate(() => {
    window.summaries = [];
    window.block = (ms) => {
      for (const end = performance.now() + ms; performance.now() < end;);
    };
    const sink = (summary) => void window.summaries.push(summary);
    window.probe = Loopscope.start({
      app: { name: 'tv-app', version: '1' },
      sink,
      sampleIntervalMs: 10,
    });
    return new Promise(window.probe.ready);
  });
  return page;
}

async function finish(page) {
  await page.evaluate(() => new Promise(window.probe.stop));
  const summaries = await page.evaluate(() => window.summaries);
  summaries.forEach(assertValidSummary);
  return summaries;
}

/** Stays in `phase` until it has `count` samples of `cpu` in all. */
async function measure(page, phase, count) {
  await page.evaluate((phase) => window.probe.setContext({ phase }), phase);
  const hasEnough = ({ phase, count }) =>
    [...window.summaries, window.probe.snapshot()]
      .flatMap(({ slices }) => slices)
      .filter(({ context }) => context.phase === phase)
      .reduce((sum, { signals }) => sum + (signals.cpu?.count ?? 0), 0) >= count;
  await page.waitForFunction(hasEnough, { phase, count }, { polling: 200, timeout: 120_000 });
  await page.evaluate(() => window.probe.setContext({ phase: null }));
}

/** Runs in the page: from now on it times about half a millisecond of its own arithmetic. */
function logOwnWork() {
  window.workMs = [];
  setInterval(() => {
    const beganMs = performance.now();
    let state = 1;
    for (let step = 0; step < 100_000; step++) state = (state * 31 + step) % 1_000_003;
    window.state = state;
    window.workMs.push(performance.now() - beganMs);
  }, 100);
}

/** What the page has logged since the last call, in ascending order. */
const takeOwnWork = (page) => page.evaluate(() => window.workMs.splice(0).sort((a, b) => a - b));

for (const script of ['loopscope.wasm.min.js', 'loopscope.es5.min.js']) {
  test(`${script}: throttling raises cpu, and a busy app raises lag but not cpu`, async (t) => {
    const page = await open(t, script);
    const devtools = await page.context().newCDPSession(page);
    await page.evaluate(logOwnWork);
    await measure(page, 'idle', 5);
    await page.evaluate(() => (window.load = setInterval(window.block, 300, 200)));
    await measure(page, 'busy', 5);
    await page.evaluate(() => clearInterval(window.load));
    const unthrottled = await takeOwnWork(page);
    await devtools.send('Emulation.setCPUThrottlingRate', { rate: 10 });
    await measure(page, 'throttled', 15);
    // Chromium throttles from another thread. On a busy machine that one often gets no processor,
    // and a short task then really runs at full speed. The page's log says how often.
    const workMs = await takeOwnWork(page);
    const usualMs = unthrottled[unthrottled.length >> 1];
    const slowedShare = workMs.filter((ms) => ms > 2.5 * usualMs).length / workMs.length;
    await devtools.send('Emulation.setCPUThrottlingRate', { rate: 1 });

    const summaries = await finish(page);
    const ms = (signal, phase, percent) =>
      mergedHistogram(summaries, signal, { phase }).getValueAtPercentile(percent) / 1000;
    const [idle, busy] = ['idle', 'busy'].map((phase) => ms('cpu', phase, 50));
    // The median if all were slowed. Else a percentile that lies well among those that were.
    const throttled = ms('cpu', 'throttled', 100 - 50 * slowedShare ** 2);
    const figures =
      `cpu ${idle} idle, ${busy} busy, ${throttled} throttled (${slowedShare.toFixed(2)} of the ` +
      `time); lag ${ms('lag', 'idle', 75)} idle, ${ms('lag', 'busy', 75)} busy`;
    t.diagnostic(figures);
    assert.ok(throttled > 2.5 * idle, figures);
    assert.ok(busy < 2.5 * idle, figures);
    assert.ok(
      ms('lag', 'busy', 75) > 80 && ms('lag', 'busy', 75) > 2 * ms('lag', 'idle', 75),
      figures,
    );
  });

  test(`${script}: a key that is pressed during a stall shows in input, though the app stops the event`, async (t) => {
    const page = await open(t, script);
    await page.evaluate(() => {
      window.waits = [];
      document.addEventListener('keydown', (event) => {
        event.stopPropagation();
        requestAnimationFrame(() => window.waits.push(performance.now() - event.timeStamp));
      });
    });
    // On a crowded machine a press can miss its stall.
    for (
      let presses = 1;
      !(await page.evaluate(() => window.waits.some((ms) => ms > 300)));
      presses++
    ) {
      assert.ok(presses < 20, 'no press met a stall');
      const stalling = page.waitForEvent('console');
      await page.evaluate(
        () => void setTimeout(() => (console.log('stalling'), window.block(800)), 150),
      );
      await stalling;
      await page.keyboard.press('ArrowDown');
      await page.waitForFunction((count) => window.waits.length === count, presses);
    }
    const waits = await page.evaluate(() => window.waits);
    const input = mergedHistogram(await finish(page), 'input');
    const [measured, logged] = [input.getValueAtPercentile(100) / 1000, Math.max(...waits)];
    t.diagnostic(`${measured} ms, and the page logged ${logged}`);
    assert.equal(input.totalCount, waits.length);
    assert.ok(measured > 0.7 * logged && measured < 1.1 * logged, `${measured} against ${logged}`);
  });
}

test('uncaught errors and rejections are counted, a missing image is not, and the launch is timed', async (t) => {
  const page = await open(t, 'loopscope.min.js');
  const [earliest, latest] = await page.evaluate(() => [
    performance.now(),
    (window.probe.markLaunched(), performance.now()),
  ]);
  await page.addScriptTag({
    content: `var heard = 0;
      onerror = onunhandledrejection = function () { heard++; };
      document.body.appendChild(Object.assign(new Image(), { onerror: onerror, src: 'data:,' }));
      Promise.reject(new Error('secret'));
      setTimeout(function () { throw new Error('secret'); });`,
  });
  await page.waitForFunction('heard === 3');
  const summaries = await finish(page);
  assert.equal(
    summaries.reduce((sum, { errors }) => sum + errors, 0),
    2,
  );
  assert.doesNotMatch(JSON.stringify(summaries), /secret/);
  const launches = summaries.flatMap(({ launchMs }) => launchMs ?? []);
  assert.ok(
    launches.length === 1 && launches[0] >= earliest - 1 && launches[0] <= latest + 1,
    String(launches),
  );
});
