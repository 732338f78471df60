// Timings from a real page, through the collector, to the report, the export and the dashboard.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { openPage, startFleet } from './support.mjs';

const scripts = ['', 'context.', 'interactions.'].map(
  (name) => `<script src="/dist/loopscope.${name}min.js"></script>`,
);
const server = await startServer({ pages: { '/': `<!doctype html>${scripts.join('')}` } });
const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
after(() => Promise.all([server.close(), fleet.close(), browser.close()]));

/** Runs in the page. Each press starts a scroll of 300 ms in which every third frame is heavy. */
function startApp(url) {
  window.framesMs = [];
  addEventListener('keydown', () => {
    const starts = [];
    window.scrolled = new Promise((resolve) => {
      requestAnimationFrame(function draw(frameMs) {
        if (starts.length) window.framesMs.push(frameMs - starts.at(-1));
        const workMs = starts.push(frameMs) % 3 ? 0 : 45;
        for (const endMs = performance.now() + workMs; performance.now() < endMs;);
        if (frameMs - starts[0] < 300) requestAnimationFrame(draw);
        else resolve();
      });
    });
  });
  window.probe = Loopscope.start({
    app: { name: 'tv-app', version: '1.0.0' },
    sink: Loopscope.httpSink(url),
    plugins: [Loopscope.autoContext(), Loopscope.interactions({ pressesPerBurst: 1 })],
  });
  return new Promise(window.probe.ready);
}

const app = await browser.newPage();
await app.goto(`${server.url}/#/series/48210`);
await app.evaluate(startApp, fleet.summariesUrl);
for (let press = 0; press < 4; press++) {
  await app.keyboard.press('ArrowRight');
  await app.evaluate(() => window.scrolled);
}
const framesMs = await app.evaluate(async () => {
  for (const ms of [100, 240, 900]) window.probe.record('search-results', ms);
  await new Promise(window.probe.stop);
  // Two callbacks with one frame time are no new frame, and the plugin leaves them out too.
  return window.framesMs.filter((ms) => ms > 0);
});
const lateShare = framesMs.filter((ms) => ms > 25).length / framesMs.length;

const assertShowsLateShare = (text) =>
  assert.ok(Math.abs(parseFloat(text) - 100 * lateShare) < 1, text);

it("reports the app's own timing under the screen that was labelled for it", () => {
  const [row, ...others] = fleet.report('--signal', 'timing.search-results', '--by', 'screen');
  assert.deepEqual([row.key, row.count, others], [{ screen: '/series/:id' }, 3, []]);
  assert.ok(row.p50 >= 240 && row.p50 < 243 && row.max >= 900 && row.max < 909);
  assert.equal(row.lateShare, undefined);
});

it('reports the share of late frames that the page itself logged', () => {
  const flags = ['--signal', 'timing.navigation-frame'];
  const [row] = fleet.report(...flags);
  assert.ok(lateShare > 0.1, 'the page did not stutter');
  assert.deepEqual([row.count, row.lateShare], [framesMs.length, lateShare]);
  const lines = fleet.run('report', ...flags).split('\n');
  const header = lines.findIndex((line) => line.startsWith('group'));
  const columnEnd = lines[header].indexOf(' late') + ' late'.length;
  assertShowsLateShare(lines[header + 1].slice(0, columnEnd).split(' ').at(-1));
  assert.match(fleet.run('report', ...flags, '--format', 'csv'), new RegExp(`,${lateShare}\n$`));
});

it('exports a timing', async () => {
  // The interval in which the window opened must have ended.
  await app.waitForTimeout(1000);
  const flags = '--signal timing.search-results --since 5m --interval 1s --settle 0s'.split(' ');
  const metrics = fleet.run('export', ...flags, '--format', 'prometheus');
  assert.match(metrics, /^loopscope_timing_search_results_milliseconds_count(\{\})? 3$/m);
});

it('offers each timing on the dashboard, and shows the late frames', async (t) => {
  const url = `${fleet.url}distributions?signal=timing.navigation-frame`;
  const { texts } = await openPage(t, browser, url);
  assert.ok((await texts('select[name=signal] option')).includes('timing.search-results'));
  const tile = (await texts('dl.tiles div')).find((text) => text.startsWith('Late'));
  assertShowsLateShare(tile.slice('Late'.length));
  const column = (await texts('#figures thead th')).indexOf('Late');
  assertShowsLateShare((await texts('#figures tbody tr > *'))[column]);
});
