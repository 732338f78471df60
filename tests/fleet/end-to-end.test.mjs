// From the demo in a real browser, through the collector on another origin, to the report.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { serveDemo } from '../../scripts/demo/server.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { mergedHistogram } from '../support/summary.mjs';
import { openPage, startFleet } from './support.mjs';

function assertSameFigures(group, histogram) {
  const at = (percent) => histogram.getValueAtPercentile(percent) / 1000;
  const { count, p50, p75, p90, p99, max } = group;
  assert.deepEqual(
    [count, p50, p75, p90, p99, max],
    [histogram.totalCount, ...[50, 75, 90, 99, 100].map(at)],
  );
}

it('reports exactly the percentiles of the samples that the demo sent', async (t) => {
  const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
  const demo = await serveDemo({ port: 0, onSummary() {} });
  t.after(() => Promise.all([browser.close(), demo.close(), fleet.close()]));
  await demo.connect({ summariesUrl: fleet.summariesUrl, dashboardUrl: fleet.url });
  assert.notEqual(new URL(demo.url).origin, new URL(fleet.url).origin);

  const { page } = await openPage(t, browser, demo.url);
  const sent = new Map();
  while (sent.size < 2) {
    const response = await page.waitForResponse(fleet.summariesUrl, { timeout: 120_000 });
    assert.equal(response.status(), 200);
    const summary = JSON.parse(response.request().redirectedFrom().postData());
    sent.set(`${summary.session} ${summary.seq}`, summary);
    if (sent.size === 1) await page.keyboard.press('Enter');
  }
  // The page sends more as it closes. Asking for the time of the windows seen leaves that out, whenever it arrives.
  await page.close();
  const summaries = [...sent.values()];
  const last = summaries.at(-1);
  const until = ['--until', new Date(last.start + last.durationMs - 100).toISOString()];
  assert.equal((await fleet.post(summaries)).repeats, summaries.length);

  for (const signal of ['lag', 'task']) {
    assertSameFigures(
      fleet.report('--signal', signal, ...until)[0],
      mergedHistogram(summaries, signal),
    );
  }
  const screens = fleet.report('--by', 'screen', ...until);
  assert.deepEqual(screens.map(({ key }) => key.screen).sort(), ['/home', '/watch/:id']);
  for (const group of screens)
    assertSameFigures(group, mergedHistogram(summaries, 'lag', group.key));
});
