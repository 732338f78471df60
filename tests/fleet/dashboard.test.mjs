// The dashboard and the HTML report of a synthetic fleet, in Chromium.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../support/chromium.mjs';
import { openPage, startFleet } from './support.mjs';

const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
after(() => Promise.all([browser.close(), fleet.close()]));
fleet.run('simulate', '--sessions', '3000', '--days', '14', '--until', '2026-03-15');

const open = (t, query = '') => openPage(t, browser, `${fleet.url}distributions?${query}`);
const parameters = (page, name) => new URL(page.url()).searchParams.getAll(name);
const CHARTS = ['overall', 'groups', 'curve', 'days'];

it('shows every view, each labelled synthetic, with the groups and figures of the report', async (t) => {
  const { page, texts, requests } = await open(t);
  for (const view of CHARTS)
    assert.ok(await page.locator(`#${view} .chart svg`).first().isVisible(), view);
  for (const view of [...CHARTS, 'figures'])
    assert.deepEqual(await texts(`#${view} header .synthetic`), ['synthetic']);
  const groups = fleet.report('--by', 'model');
  assert.deepEqual(
    await texts('#groups h3'),
    groups.map(({ key }) => key.model),
  );
  const shown = await texts('#figures tbody td:nth-child(6) b');
  groups.forEach(({ p90 }, index) =>
    assert.ok(Math.abs(shown[index] / p90 - 1) < 0.05, `${shown[index]} for ${p90}`),
  );
  assert.equal((await texts('#figures tbody small')).length, 4 * groups.length);
  assert.deepEqual((await texts('#overall text')).join(' ').match(/p\d\d/g), [
    'p50',
    'p75',
    'p90',
    'p99',
  ]);
  assert.deepEqual(
    requests.filter((url) => !url.startsWith(fleet.url)),
    [],
  );
});

it('gives the small histograms the same axes', async (t) => {
  const { page } = await open(t);
  const axes = await page.$$eval('#groups .chart', (charts) =>
    charts.map((chart) => chart.textContent),
  );
  assert.ok(axes.length > 1);
  assert.equal(new Set(axes.map((text) => text.replace(/\s+/g, ' '))).size, 1);
});

it('drills down by a click, explains the modes there, and comes back by the chip', async (t) => {
  const { page, texts, follow } = await open(t);
  await follow(page.locator('#groups article', { hasText: 'Model A' }).locator('.chart'));
  assert.deepEqual(parameters(page, 'where'), ['model=Model A']);
  assert.deepEqual((await texts('#groups h3')).sort(), ['grid', 'home', 'player']);
  const modes = await texts('.modes li');
  assert.equal(modes.length, 4);
  assert.match(modes[0], /screen=home/);
  await follow(page.getByLabel('Remove model=Model A'));
  assert.deepEqual(parameters(page, 'where'), []);
});

it('keeps the filters in the URL through the form and a change of dimension', async (t) => {
  const { page, texts, follow } = await open(t, 'where=screen%3Dhome');
  await page.getByLabel('Signal').selectOption('task');
  await page.getByLabel('Since').fill('2026-03-08');
  await page.getByLabel('Where').fill('chipset=*Z');
  await follow(page.getByRole('button', { name: 'Apply' }));
  await follow(page.getByRole('link', { name: 'chipset', exact: true }));
  assert.deepEqual(parameters(page, 'where'), ['screen=home', 'chipset=*Z']);
  assert.deepEqual(await texts('.chips span'), ['screen=home', 'chipset=*Z', 'since 2026-03-08']);
  assert.deepEqual(await texts('#groups h3'), ['Chipset Z']);
  assert.match(await page.title(), /^task by chipset/);
});

it('overlays only the groups that are named, and says which has no data', async (t) => {
  const { page, texts } = await open(t, 'by=model&only=Model+C&only=Model+A&only=Nothing');
  assert.deepEqual(
    (await texts('#overlay .legend span')).map((text) => text.split(':')[0]),
    ['Model C', 'Model A'],
  );
  assert.equal(await page.locator('#overlay .chart').count(), 1);
  assert.match(await page.textContent('#overlay'), /Nothing to draw for model Nothing/);
});

it('bounds the groups that it draws, and says what is left out', async (t) => {
  for (const [query, drawn] of [
    ['by=session', 24],
    ['by=session&limit=5000', 120],
  ]) {
    const { page, texts } = await open(t, query);
    assert.equal((await texts('#groups h3')).length, drawn);
    assert.match(
      await page.textContent('#groups'),
      /Left out: 2,\d{3} smaller groups, with \d+% of the samples/,
    );
  }
});

it('says so when a filter matches nothing', async (t) => {
  const { texts } = await open(t, 'where=model%3DNothing');
  assert.deepEqual(await texts('h1'), ['No lag samples match']);
  assert.deepEqual(await texts('.chips span'), ['model=Nothing']);
});

it('says in the page what is wrong with a request', async (t) => {
  for (const [query, message] of [
    ['where=modle%3DA', /no dimension "modle"/],
    ['since=soon', /"soon" is not a time/],
    ['only=A', /only needs one dimension/],
    ['colour=red', /no parameter "colour"/],
  ]) {
    const { page, response } = await open(t, query);
    assert.equal(response.status(), 400);
    assert.match(await page.getByRole('alert').textContent(), message);
  }
});

it('fits a narrow window', async (t) => {
  const { page } = await open(t);
  await page.setViewportSize({ width: 800, height: 600 });
  assert.ok(await page.$eval('html', (root) => root.scrollWidth <= root.clientWidth));
});

it('is behind the access guard', async () => {
  for (const path of ['', 'sides', 'distributions']) {
    assert.equal(
      (await fetch(fleet.url + path, { headers: { 'X-Forwarded-For': '127.0.0.1' } })).status,
      403,
    );
  }
});

it('writes the same views as one file that has no link and asks for nothing', async (t) => {
  const file = join(fleet.folder, 'report.html');
  fleet.run(
    'report',
    '--format',
    'html',
    '--by',
    'chipset',
    '--where',
    'screen=home',
    '--output',
    file,
  );
  const { page, texts, requests } = await openPage(t, browser, pathToFileURL(file).href);
  const served = await open(t, 'by=chipset&where=screen%3Dhome');
  for (const part of ['.chart', '.modes', '.chips span', 'table'])
    assert.deepEqual(await texts(part), await served.texts(part));
  assert.equal(await page.locator('a, form, script').count(), 0);
  assert.equal(
    await page.$eval('main', (main) => main.computedStyleMap().get('display').value),
    'flex',
  );
  assert.match(await page.title(), /synthetic/);
  assert.deepEqual(requests, [page.url()]);
});
