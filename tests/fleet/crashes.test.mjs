// From a renderer that is killed, through the next launch and the collector, to the report.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { startServer } from '../support/server.mjs';
import { startFleet } from './support.mjs';

const PAGE = '<!doctype html><script src="/dist/loopscope.min.js"></script>';

it('shows on which screen the app dies', async (t) => {
  const [fleet, browser, server] = await Promise.all([
    startFleet(),
    launchChromium(),
    startServer({ pages: { '/': PAGE } }),
  ]);
  t.after(() => Promise.all([browser.close(), server.close(), fleet.close()]));
  const set = await browser.newContext();

  /** Opens the app, and sends a window of each screen. It ends up on `home`. */
  async function launch() {
    const page = await set.newPage();
    await page.goto(server.url);
    await page.evaluate(async (url) => {
      window.probe = Loopscope.start({
        app: { name: 'tv-app', version: '2.4.0' },
        sink: Loopscope.httpSink(url),
        context: { screen: 'home' },
        sampleIntervalMs: 10,
      });
      await new Promise((resolve) => window.probe.ready(resolve));
      for (const screen of ['player', 'home']) {
        window.probe.setContext({ screen });
        await new Promise((resolve) => setTimeout(resolve, 300));
      }
      await new Promise((resolve) => window.probe.flush(resolve));
    }, fleet.summariesUrl);
    return page;
  }

  const first = await launch();
  const devtools = await set.newCDPSession(first);
  const isOpening = first.waitForEvent('console');
  // The task that opens the player never ends, so no later task can store anything.
  first
    .evaluate(() => {
      window.probe.setContext({ screen: 'player' });
      console.log('opening the player');
      for (;;);
    })
    .catch(() => {});
  await isOpening;
  const crash = first.waitForEvent('crash');
  devtools.send('Page.crash').catch(() => {});
  await crash;

  const response = set.waitForEvent('response', (reply) =>
    reply.request().postData()?.includes('"unclean":true'),
  );
  const second = await launch();
  const report = JSON.parse((await response).request().postData());
  await second.evaluate(() => new Promise((resolve) => window.probe.stop(resolve)));
  assert.deepEqual(report.slices[0].context, { screen: 'player' });
  assert.ok(report.ageMs >= 600, `it was ${report.ageMs} ms old`);

  const shares = fleet
    .report('--by', 'screen')
    .map(({ key, uncleanShare }) => [key.screen, uncleanShare]);
  assert.deepEqual(Object.fromEntries(shares), { home: 0, player: 0.5 });
});
