// The dashboard behind nginx, under the sub-path of docs/dashboard.md and with a token.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { debianPackage } from '../../scripts/lib/packages.mjs';
import { ROOT } from '../../scripts/lib/run.mjs';
import * as pages from '../fleet/crawl.mjs';
import { openPage, startFleet, summaryOf } from '../fleet/support.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { freeAddress, launch } from './programs.mjs';

const TOKEN = 'a-long-enough-secret';
const SIGNED_IN = { httpCredentials: { username: 'anyone', password: TOKEN } };

async function startProxy(t, fleet) {
  const address = await freeAddress();
  const location = /```nginx\n(.*?)```/s
    .exec(readFileSync(join(ROOT, 'docs/dashboard.md'), 'utf8'))[1]
    .replace('127.0.0.1:8787', new URL(fleet.url).host);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  const config = `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${scratch.join(' ')} server { listen ${address}; ${location} } }`;
  writeFileSync(join(fleet.folder, 'nginx.conf'), config);
  const program = join(debianPackage('nginx'), 'usr/sbin/nginx');
  const nginx = launch(t, program, ['-p', fleet.folder, '-c', 'nginx.conf', '-e', 'stderr']);
  const url = `http://${address}/loopscope/`;
  await nginx.until(() => fetch(`${url}healthz`));
  return url;
}

it('keeps every link, form, redirect and script under the sub-path', async (t) => {
  const [fleet, browser] = await Promise.all([startFleet({ token: TOKEN }), launchChromium()]);
  t.after(() => Promise.all([browser.close(), fleet.close()]));
  const url = await startProxy(t, fleet);
  assert.equal((await fetch(url)).status, 401);
  const { page } = await openPage(t, browser, url.slice(0, -1), SIGNED_IN);
  assert.ok((await page.textContent('pre')).includes(`httpSink('${url}v1/summaries')`));

  const crawl = (query) => pages.crawl(t, browser, url + query, SIGNED_IN);
  assert.deepEqual(await crawl(''), pages.PLACES);
  await fleet.post([summaryOf({})]);
  assert.deepEqual(await crawl('?since=2026-03-02'), pages.PAGES_OF_ONE_SESSION);
  fleet.run(...pages.SIMULATE);
  assert.deepEqual(await crawl(pages.SELECTION), pages.ALL_PAGES);
  await page.goto(`${url}distributions/?by=version`);
  assert.equal(page.url(), `${url}distributions?by=version`);
  await page.getByLabel('Filter', { exact: true }).focus();
  await page.waitForSelector('#conditions option[value="model=Model A"]', { state: 'attached' });
});
