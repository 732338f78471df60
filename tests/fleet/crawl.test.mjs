// No page of the dashboard has a dead link, loses a filter or breaks a rule of accessibility.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import * as pages from './crawl.mjs';
import { openPage, startFleet, summaryOf } from './support.mjs';

const { crawl, assertAccessible } = pages;
const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
after(() => Promise.all([browser.close(), fleet.close()]));

it('crawls an empty store, and then its first session', async (t) => {
  assert.deepEqual(await crawl(t, browser, `${fleet.url}?since=2026-03-02`), pages.PLACES);
  await fleet.post([summaryOf({ device: { model: 'On my desk' } })]);
  const kinds = await crawl(t, browser, `${fleet.url}?since=2026-03-02&where=model%3DOn*`);
  assert.deepEqual(kinds, pages.PAGES_OF_ONE_SESSION);
});

it('crawls the synthetic fleet', async (t) => {
  fleet.run(...pages.SIMULATE);
  assert.deepEqual(await crawl(t, browser, fleet.url + pages.SELECTION), pages.ALL_PAGES);
});

it('finds the pages that no link leads to accessible too', async (t) => {
  const { page } = await openPage(t, browser, fleet.url);
  for (const path of [
    'distributions?by=version&only=2.10.0&only=2.11.0&signal=cpu',
    'distributions?where=modle%3DA',
    'hangs?where=model%3DNothing',
    'problem?id=gone',
    'sessions?id=unheard-of',
    'no/such/page',
  ]) {
    await page.goto(fleet.url + path);
    await assertAccessible(page);
  }
});
