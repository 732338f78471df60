// Runs a built example in Chromium and collects what it sends.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../../support/chromium.mjs';
import { startServer } from '../../support/server.mjs';
import { assertValidSummary } from '../../support/summary.mjs';

const PATIENCE_MS = 60_000;

/** A page, and a server with the endpoint and whatever is put in `pages`. Both close with the test. */
export async function openRig(t) {
  const pages = {};
  const server = await startServer({ pages });
  t.after(() => server.close());
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));

  /** Repeats `send` until a summary that `isWanted` has arrived. By default that is one with a `lag` sample. */
  async function receive(
    send,
    isWanted = (summary) => summary.slices.some((slice) => slice.signals.lag),
  ) {
    const end = Date.now() + PATIENCE_MS;
    while (!server.summaries.some(isWanted) && !errors.length) {
      assert.ok(
        Date.now() < end,
        `no such summary arrived, among ${JSON.stringify(server.summaries.slice(-3))}`,
      );
      await send();
      await sleep(250);
    }
    assert.deepEqual(errors, []);
    server.summaries.forEach(assertValidSummary);
    return server.summaries.find(isWanted);
  }

  return { page, pages, server, endpoint: `${server.url}/v1/summaries`, receive };
}
