// The crawl of the dashboard, on a ClickHouse store.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as pages from '../fleet/crawl.mjs';
import { summaryOf } from '../fleet/support.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { run, serve } from './support/command.mjs';
import { startChdb } from './support/servers.mjs';

test('an empty store, one session and the synthetic fleet have no faulty page', async (t) => {
  const [{ url: store }, browser] = await Promise.all([startChdb(t), launchChromium()]);
  t.after(() => browser.close());
  const { dashboardUrl, summariesUrl } = await serve(t, store);
  const crawl = (query) => pages.crawl(t, browser, dashboardUrl + query);
  assert.deepEqual(await crawl(''), pages.PLACES);
  await fetch(summariesUrl, { method: 'POST', body: JSON.stringify(summaryOf({})) });
  assert.deepEqual(await crawl('?since=2026-03-02'), pages.PAGES_OF_ONE_SESSION);
  await run([...pages.SIMULATE, '--store', store]);
  assert.deepEqual(await crawl(pages.SELECTION), pages.ALL_PAGES);
});
