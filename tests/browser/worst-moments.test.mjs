// Boot, long freezes, stalls that the viewer ends and cleared timers, in real Chromium.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { assertValidSummary, mergedHistogram } from '../support/summary.mjs';

const APP = `
  var summaries = [];
  function start(options) {
    window.probe = Loopscope.start({
      app: { name: 'tv-app', version: '1' },
      sink: (summary) => void summaries.push(summary),
      sampleIntervalMs: 10,
      ...options,
    });
    return new Promise(probe.ready);
  }
  function block(ms) {
    for (const end = performance.now() + ms; performance.now() < end; );
  }
  /** Resolves once \`work\` has run in a task of the page's own. */
  function inTask(work) {
    return new Promise((done) => setTimeout(work) && setTimeout(done));
  }
  function decodeCatalog() {
    block(40000);
  }`;

/** Opens the app in a browser of its own. `stop` returns its summaries. */
async function open(t, script = 'loopscope.min.js') {
  const html = [`/dist/${script}`, '/dist/loopscope.hangs.min.js', '/app.js']
    .map((path) => `<script src="${path}"></script>`)
    .join('');
  const server = await startServer({ pages: { '/': html, '/app.js': APP } });
  const browser = await launchChromium();
  t.after(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  await page.goto(server.url);
  async function stop() {
    const summaries = await page.evaluate('new Promise(probe.stop).then(() => summaries)');
    summaries.forEach(assertValidSummary);
    return summaries;
  }
  return { browser, page, stop };
}

const longestLagMs = (summaries, context) =>
  mergedHistogram(summaries, 'lag', context).maxValue / 1000;
const gaps = (summaries) => summaries.reduce((sum, { dropped }) => sum + dropped.gap, 0);

for (const script of ['loopscope.wasm.min.js', 'loopscope.es5.min.js']) {
  it(`${script} reads a boot of 2 s as at least 1.7 s`, async (t) => {
    const { page, stop } = await open(t, script);
    const untilReadyMs = await page.evaluate(`(async () => {
      const from = performance.now();
      const ready = start();
      block(2000);
      await ready;
      return performance.now() - from;
    })()`);
    const longestMs = longestLagMs(await stop(), { boot: 'true' });
    assert.ok(longestMs >= 1700 && longestMs <= untilReadyMs * 1.01, `${longestMs} ms`);
  });
}

// Side by side, so that the suite waits 40 s once.
describe('40 s of silence', { concurrency: true }, () => {
  it('is a stall with its function named, if the page was frozen', async (t) => {
    const { page, stop } = await open(t);
    await page.evaluate('start({ plugins: [Loopscope.hangs()] })');
    await page.evaluate('inTask(decodeCatalog)');
    await sleep(1500);
    const summaries = await stop();
    assert.ok(longestLagMs(summaries) > 39_000 && gaps(summaries) === 0);
    const names = summaries.flatMap(({ plugins: { hangs } }) =>
      hangs.stacks
        .filter(({ longestMs }) => longestMs > 39_000)
        .map(({ frames, blame }) => hangs.frames[frames[blame]].name),
    );
    assert.deepEqual(names, ['decodeCatalog']);
  });

  it('is a gap and no sample, if the process was stopped', async (t) => {
    const { browser, page, stop } = await open(t);
    // Sparse, so that the page is idle: a stop inside a task makes that task look long.
    await page.evaluate('start({ sampleIntervalMs: 1000, signals: ["lag"] })');
    await sleep(2000);
    const devtools = await browser.newBrowserCDPSession();
    const { processInfo } = await devtools.send('SystemInfo.getProcessInfo');
    const renderers = processInfo.filter(({ type }) => type === 'renderer');
    try {
      for (const { id } of renderers) process.kill(id, 'SIGSTOP');
      await sleep(40_000);
    } finally {
      for (const { id } of renderers) process.kill(id, 'SIGCONT');
    }
    await sleep(1000);
    const summaries = await stop();
    assert.ok(longestLagMs(summaries) < 10_000, `${longestLagMs(summaries)} ms`);
    assert.equal(gaps(summaries), 1);
  });
});

for (const [how, code] of [
  ['pause', 'inTask(() => (block(1500), probe.pause()))'],
  [
    'a hide',
    `inTask(() => {
      setTimeout(() => dispatchEvent(new Event('pagehide')));
      block(1500);
    })`,
  ],
]) {
  it(`keeps a stall that ${how} ends`, async (t) => {
    const { page, stop } = await open(t);
    await page.evaluate('start()');
    await page.evaluate(code);
    await page.waitForFunction('probe.status() === "paused"');
    assert.ok(longestLagMs(await stop()) > 1200);
  });
}

it('notices with no sign from the app that every timer id was cleared', async (t) => {
  const { page, stop } = await open(t);
  await page.evaluate(`{
    var timesCleared = 0;
    start({ plugins: [{ name: 'witness', timersCleared: () => timesCleared++ }] });
  }`);
  await sleep(1000);
  await page.evaluate('for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id)');
  while (!(await page.evaluate('timesCleared'))) await sleep(100);
  await page.evaluate('probe.setContext({ phase: "after" })');
  await sleep(500);
  assert.ok(mergedHistogram(await stop(), 'lag', { phase: 'after' }).totalCount > 10);
});

it('counts a slow press once when a script dispatches a copy of it, as Blits does', async (t) => {
  const { page, stop } = await open(t);
  await page.evaluate(`{
    addEventListener('keydown', (event) => {
      if (!event.isTrusted) return;
      block(150);
      setTimeout(() => document.dispatchEvent(new KeyboardEvent('keydown', event)));
    });
    start();
  }`);
  for (let press = 0; press < 3; press++) {
    await page.keyboard.press('ArrowDown');
    await page.evaluate(
      'new Promise((done) => requestAnimationFrame(() => setTimeout(done, 200)))',
    );
  }
  assert.equal(mergedHistogram(await stop(), 'input').totalCount, 3);
});
