// The demo with a real collector that starts late, as on a first `npm start`.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { serveDemo } from '../../scripts/demo/server.mjs';
import { openPage, startFleet } from '../fleet/support.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { until } from './until.mjs';

it('keeps its summaries until the collector is up, which then shows the slow line', async (t) => {
  const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
  const sent = [];
  const demo = await serveDemo({ port: 0, onSummary: (summary) => sent.push(summary) });
  t.after(() => Promise.all([browser.close(), demo.close(), fleet.close()]));
  const { page } = await openPage(t, browser, demo.url);
  const hasSent = (text) => JSON.stringify(sent).includes(text);

  await page.click('.card');
  await page.waitForFunction(() => document.querySelector('video').currentTime > 0.5);
  await page.click('#player-back');
  await page.click('text=Heavy');
  const evidence = ['timing.video-start', 'timing.screen-change', 'rankRecommendations', '"heap"'];
  await until(() => evidence.every(hasSent), 'the evidence');
  await page.waitForSelector('text=/Sending fails: the collector is not up yet.*Kept for later/');
  const link = new URL(await page.getAttribute('#session-link', 'href'), demo.url);
  const [{ session }] = sent;

  await demo.connect({ summariesUrl: fleet.summariesUrl, dashboardUrl: fleet.url });
  const kept = sent.length;
  await page.reload();
  await until(
    async () => parseInt(await page.textContent('#sending')) >= kept,
    'the summaries of before the reload',
  );
  assert.equal(await page.isVisible('#failure'), false);
  await page.close();

  assert.equal((await fleet.post(sent.slice(0, kept))).repeats, kept);
  assert.equal((await fetch(link)).url, `${fleet.url}sessions?id=${session}`);
  for (const signal of ['timing.video-start', 'timing.screen-change']) {
    assert.ok(fleet.report('--signal', signal)[0].count > 0, signal);
  }
  assert.match(fleet.run('memory'), /heap/);

  const { page: dashboard, follow } = await openPage(t, browser, `${fleet.url}hangs`);
  await follow(dashboard.getByRole('link', { name: 'rankRecommendations' }).first());
  const text = await dashboard.textContent('body');
  assert.match(text, /www\/js\/load\.js:\d+/);
  assert.match(text, /JSON\.parse\(JSON\.stringify\(catalog\.titles\)\)/);
});
