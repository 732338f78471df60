// Explore and the HTML report of a synthetic fleet, in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../support/chromium.mjs';
import { assertShows, openPage, startFleet } from './support.mjs';

const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
after(() => Promise.all([browser.close(), fleet.close()]));
fleet.run('simulate', '--sessions', '6000', '--days', '28', '--until', '2026-03-15');

const visit = (t, path) => openPage(t, browser, fleet.url + path);
const open = (t, query = '') => visit(t, `distributions?${query}`);
const parameters = (page, name) => new URL(page.url()).searchParams.getAll(name);
const filterBox = (page) => page.getByLabel('Filter', { exact: true });
const apply = ({ page, follow }) => follow(page.getByRole('button', { name: 'Apply' }));
const CHARTS = ['overall', 'groups', 'curve', 'days'];
const GROUPS = '#figures tbody tr:not(.total) th';

async function addFilter(opened, text) {
  await filterBox(opened.page).fill(text);
  await apply(opened);
}

it('shows every view, each labelled synthetic, with the figures of the report', async (t) => {
  const { page, texts } = await open(t);
  for (const view of CHARTS)
    assert.ok(await page.locator(`#${view} .chart svg`).first().isVisible(), view);
  for (const view of [...CHARTS, 'figures'])
    assert.deepEqual(await texts(`#${view} header .synthetic`), ['synthetic']);
  const groups = fleet.report('--by', 'model');
  assert.deepEqual(
    await texts('#groups h3'),
    groups.map(({ key }) => key.model),
  );
  const shown = await texts('#figures [data-figure=p90] span');
  groups.forEach(({ p90 }, index) => assertShows(shown[index], p90));
  assert.equal((await texts('#figures tr:not(.total) small')).length, 4 * groups.length);
  assert.deepEqual(await texts('#overall .label'), ['p50', 'p75', 'p90', 'p99']);
  const axes = await texts('#groups .chart');
  assert.deepEqual([axes.length, new Set(axes).size], [groups.length, 1]);
});

it('drills down by a click, explains the peaks there, and comes back by the chip', async (t) => {
  const { page, texts, follow } = await open(t);
  await follow(page.locator('#groups').getByRole('link', { name: 'Model A' }));
  assert.deepEqual(parameters(page, 'where'), ['model=Model A']);
  assert.deepEqual((await texts('#groups h3')).sort(), ['grid', 'home', 'player']);
  const modes = await texts('.modes li');
  assert.equal(modes.length, 4);
  assert.match(modes[0], /screen=home/);
  await follow(page.getByLabel('Remove model=Model A'));
  assert.deepEqual(parameters(page, 'where'), []);
});

it('keeps the filters in the URL through the form and a change of dimension', async (t) => {
  const opened = await open(t, 'where=screen%3Dhome');
  const { page, texts, follow } = opened;
  await page.getByLabel('Signal').selectOption('task');
  await page.getByLabel('Since').fill('2026-03-08');
  await addFilter(opened, 'chipset=*Z');
  assert.deepEqual(parameters(page, 'until'), []);
  await follow(page.getByRole('link', { name: 'chipset', exact: true }));
  assert.deepEqual(await texts('.chips span'), ['screen=home', 'chipset=*Z', 'since 2026-03-08']);
  assert.deepEqual(await texts('#groups h3'), ['Chipset Z']);
  assert.match(await page.title(), /^task by chipset/);
});

it('offers the values that the selection has, to be searched', async (t) => {
  const { page } = await open(t, 'where=model%3DModel+E');
  await filterBox(page).fill('firmware=');
  const offered = page.locator('#conditions option[value^="firmware="]');
  await offered.nth(2).waitFor({ state: 'attached' });
  const values = await offered.evaluateAll((all) => all.map(({ value }) => value));
  assert.deepEqual(values.sort(), ['firmware=', 'firmware=4.2', 'firmware=5.0']);
});

it('compares groups that are ticked on different pages, or named', async (t) => {
  const { page, texts, follow } = await open(t, 'limit=3');
  await page.getByLabel('Compare Model D').check();
  await follow(page.getByRole('link', { name: 'Next' }));
  await page.getByLabel('Compare Model C').check();
  await page.getByLabel('or search for any model').fill('Nothing');
  await follow(page.getByRole('button', { name: 'Compare' }));
  const names = (await texts('#overlay .legend')).at(-1);
  assert.equal(names, 'Model DModel C');
  assert.match(await page.textContent('#overlay'), /Nothing to draw for model Nothing/);
});

it('bounds the groups of a page, and says what is left out', async (t) => {
  for (const [query, drawn] of [
    ['by=session&since=2026-03-13', 24],
    ['by=session&since=2026-03-13&limit=5000', 120],
  ]) {
    const { page, texts } = await open(t, query);
    assert.equal((await texts('#groups h3')).length, drawn);
    assert.match(await page.textContent('#left-out'), /Left out here: \d{3} groups, with \d+%/);
  }
});

it('counts every engine in the share of cpu samples that is left out', async (t) => {
  const all = fleet.report('--signal', 'cpu', '--by', 'day');
  const samples = (rows) => rows.reduce((sum, { count }) => sum + count, 0);
  const { page } = await open(t, 'signal=cpu&by=day&limit=24');
  const share = /with (\S+) of the samples/.exec(await page.textContent('#left-out'))[1];
  assertShows(share, 1 - samples(all.slice(-24)) / samples(all), 'share');
  const whole = await open(t, 'signal=cpu&by=day');
  assert.equal((await whole.texts(GROUPS)).length, all.length);
  assert.deepEqual(await whole.texts('#left-out'), []);
});

it('draws microtask where its figures are, though one model has a coarse clock', async (t) => {
  const { page, texts } = await open(t, 'signal=microtask');
  const [{ p99, clockStepMs }] = fleet.report('--signal', 'microtask');
  assert.ok(p99 < 0.2 && clockStepMs > 0.9);
  assert.ok(parseFloat((await texts('.modes b'))[0]) < p99);
  const [peak, marker] = await page.$eval('#overall .chart', (chart) => {
    const highest = [...chart.querySelector('polyline').points].sort((a, b) => a.y - b.y)[0];
    const p90 = chart.querySelectorAll('.rule')[2];
    return [highest.x / 10, p90.x1.baseVal.valueInSpecifiedUnits];
  });
  assert.ok(peak < marker, `the peak is ${peak}% along, and p90 ${marker}%`);
});

it('compares two versions of cpu in a pair for each engine', async (t) => {
  const { page } = await open(t, 'signal=cpu&by=version&only=2.10.0&only=2.11.0');
  const pairs = await page.$$eval('#overlay article', (all) =>
    all.map((each) => [...each.querySelectorAll('.legend')].at(-1).textContent),
  );
  const engines = fleet.report('--signal', 'cpu').length;
  assert.ok(engines > 3);
  assert.deepEqual(pairs, Array(engines).fill('2.10.02.11.0'));
});

it('gives launch its own figures, and divides it only by what a launch has', async (t) => {
  const { page, texts, follow } = await open(t, 'signal=launch');
  assert.deepEqual(await texts('.tiles dt'), ['Sessions', 'p50', 'p75', 'p90', 'p99']);
  assert.match(await page.textContent('.tiles'), /slowest 10% of launches/);
  assert.doesNotMatch(await page.textContent('#figures'), /Busy|Freezes|screen/);
  for (const dimension of ['model', 'version', 'firmware', 'browser', 'day']) {
    assert.match(await page.title(), RegExp(`^launch by ${dimension}`));
    assert.ok(!(await texts(GROUPS)).includes('(none)'));
    await follow(page.locator(`${GROUPS} a`).first());
  }
});

it('keeps a mistyped filter for editing, and forgets it once it is mended', async (t) => {
  for (const path of ['', 'distributions', 'hangs', 'resources', 'sessions']) {
    const opened = await visit(t, `${path}?where=screen%3Dgrid`);
    await addFilter(opened, 'modle=Model A');
    assert.match(await opened.page.getByRole('alert').textContent(), /no dimension "modle"/);
    assert.equal(await filterBox(opened.page).inputValue(), 'modle=Model A');
    await addFilter(opened, 'model=Model A');
    assert.deepEqual(await opened.texts('.chips span'), ['screen=grid', 'model=Model A']);
    assert.equal(await opened.page.getByRole('alert').count(), 0);
  }
});

it("takes a finding's advice as it is pasted, and now as a time", async (t) => {
  const { insights } = JSON.parse(fleet.run('insights', '--signal', 'lag', '--format', 'json'));
  const advice = /--where .*/.exec(insights.find(({ kind }) => kind === 'impostor').summary)[0];
  const opened = await open(t, 'by=platform');
  assert.ok((await opened.texts(GROUPS)).includes('desktop'));
  await opened.page.getByLabel('Until').fill('now');
  await addFilter(opened, advice);
  assert.deepEqual(await opened.texts('.chips span'), ['platform!=desktop', 'until now']);
  assert.deepEqual((await opened.texts(GROUPS)).sort(), ['tizen', 'webos', 'wpe']);
});

it('keeps the version of the hangs, and the function, when a filter is added', async (t) => {
  const opened = await visit(t, 'hangs?where=model%3DModel+D');
  const heading = 'What blocks version 2.11.0 synthetic';
  assert.deepEqual(await opened.texts('h1'), [heading]);
  await addFilter(opened, 'platform!=desktop');
  assert.deepEqual(await opened.texts('h1'), [heading]);
  const typed = await visit(t, 'hangs?where=model%3DModel+D&where=platform!%3Ddesktop');
  assert.deepEqual(await typed.texts('h1'), [heading]);

  await opened.follow(opened.page.getByRole('link', { name: 'layOut' }));
  await addFilter(opened, 'screen=grid');
  assert.deepEqual(await opened.texts('h1'), ['layOut synthetic']);
  assert.ok((await opened.texts('#logs tbody tr')).every((row) => row.includes('screen=grid')));
});

it('says which part of a selection matches nothing, on every page', async (t) => {
  const { page } = await open(t);
  const say = async (path) => (await page.goto(fleet.url + path), page.textContent('.notice'));
  for (const path of ['', 'distributions', 'hangs', 'resources', 'sessions', 'sides']) {
    const text = await say(`${path}?where=model%3Dmodel+a`);
    assert.match(text, /Nothing in the store passes the filter model=model a.*has: Model A,/);
  }
  assert.match(await say('hangs?where=screen%3Dnowhere'), /filter context.screen=nowhere/);
  assert.match(await say('hangs?until=2026-01-01'), /has data from 2026-02-15 to 2026-03-14/);
  assert.match(await say('hangs?where=model%3DModel+A&where=platform%3Dwpe'), /none passes them/);
  assert.match(await say('hangs?version=9.9'), /Version 9.9 has no call stacks.*2.11.0, 2.10.0/);
  assert.match(await say('hangs?where=probe.plugins%3D'), /Is hangs\(\) from/);
});

it('says in the page what is wrong with a request', async (t) => {
  for (const [query, message] of [
    ['since=soon', /"soon" is not a time/],
    ['only=A', /only needs one dimension/],
    ['colour=red', /no parameter "colour"/],
    ['page=last', /page must be a whole number/],
  ]) {
    const { page, texts, response } = await open(t, `where=screen%3Dhome&${query}`);
    assert.equal(response.status(), 400);
    assert.match(await page.getByRole('alert').textContent(), message);
    assert.ok((await texts('.chips span')).includes('screen=home'));
  }
});

it('redirects a trailing slash, and leads home from a path that it lacks', async (t) => {
  const { page, follow } = await visit(t, 'distributions/?by=chipset');
  assert.equal(page.url(), `${fleet.url}distributions?by=chipset`);
  assert.equal((await page.goto(`${fleet.url}no/such/page`)).status(), 404);
  await follow(page.getByRole('link', { name: 'Go to the Overview' }));
  assert.equal(page.url(), fleet.url);
});

it('is behind the access guard, which says in a page how to get in', async (t) => {
  const locked = await startFleet({ token: 'a-long-enough-secret' });
  t.after(() => locked.close());
  const wrong = { Authorization: `Basic ${btoa('me:guess')}` };
  for (const path of ['', 'problem', 'sides', 'distributions', 'sessions', 'values?of=model']) {
    const replies = await Promise.all([
      fetch(fleet.url + path, { headers: { 'X-Forwarded-For': '127.0.0.1' } }),
      fetch(locked.url + path, { headers: wrong }),
    ]);
    assert.deepEqual(
      replies.map(({ status, headers }) => `${status} ${headers.get('content-type')}`),
      ['403 text/html; charset=utf-8', '401 text/html; charset=utf-8'],
    );
    assert.match(await replies[1].text(), /<h1>That token is wrong.*as the <b>password/s);
  }
});

it('writes the same views to report.html, which has no link and asks for nothing', async (t) => {
  const file = join(fleet.folder, 'report.html');
  fleet.run('report', '--by', 'chipset', '--where', 'screen=home', '-o', file);
  const { page, texts, requests } = await openPage(t, browser, pathToFileURL(file).href);
  const served = await open(t, 'by=chipset&where=screen%3Dhome');
  for (const part of ['.chart', '.modes', '.chips span', 'table'])
    assert.deepEqual(await texts(part), await served.texts(part));
  assert.equal(await page.locator('a, form, script').count(), 0);
  assert.equal(await page.$eval('main', (main) => getComputedStyle(main).display), 'flex');
  assert.match(await page.title(), /\(synthetic\) · synthetic-tv/);
  assert.deepEqual(requests, [page.url()]);
  fleet.run('report', '--format', 'table', '-o', file);
  assert.match(readFileSync(file, 'utf8'), /^lag in ms/);
});
