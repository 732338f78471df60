// The dashboard's list of insights and the distributions behind them, in Chromium.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { launchChromium } from '../support/chromium.mjs';
import { openPage, startFleet, summaryOf } from './support.mjs';

const BUDGET = ['--budget', 'p90 on grid under 20 ms'];
const [fleet, browser] = await Promise.all([startFleet({ args: BUDGET }), launchChromium()]);
after(() => Promise.all([browser.close(), fleet.close()]));
fleet.run('simulate', '--sessions', '6000', '--days', '14', '--until', '2026-03-15');
const { insights, notes } = JSON.parse(fleet.run('insights', '--format', 'json', ...BUDGET));

const open = (t, path = '') => openPage(t, browser, new URL(path, fleet.url).href);
const sessions = (...args) => fleet.report(...args)[0].sessions.toLocaleString('en');
const SESSIONS = 'tbody td:nth-child(2)';

it("lists the command's insights in its order, with the standing budget's", async (t) => {
  const { page, texts } = await open(t);
  assert.ok(['regression', 'budget'].every((kind) => insights.some((each) => each.kind === kind)));
  assert.deepEqual(
    await texts('.insights p'),
    insights.map(({ summary }) => `${summary} synthetic`),
  );
  assert.deepEqual(
    (await texts('.kind')).map((kind) => kind.toLowerCase()),
    insights.map(({ kind }) => kind),
  );
  assert.ok((await texts('.cause')).includes('Cause: app'));
  assert.deepEqual(await texts('.notes li'), [...notes, `Standing budget: ${BUDGET[1]}.`]);
  await page.setViewportSize({ width: 480, height: 600 });
  assert.ok(await page.$eval('html', (root) => root.scrollWidth <= root.clientWidth));
});

it('leads from a regression to its two raw distributions', async (t) => {
  const { page, texts, follow } = await open(t);
  await follow(page.locator('.regression a[href^="/sides"]').first());
  const { evidence } = insights.find(
    ({ kind, link }) => kind === 'regression' && link.startsWith('/sides'),
  );
  const side = (own) =>
    sessions(...[...evidence.where, ...own].flatMap((condition) => ['--where', condition]));
  assert.deepEqual(await texts(SESSIONS), [side(evidence.before), side(evidence.after)]);
  assert.match((await texts('.legend span')).join(), /^Before: p90 .*,After: p90/);
  assert.match(await page.textContent('#figures'), /raw.*like for like/);
});

it('leads from a regression to the call stacks of the function that grew', async (t) => {
  const { page, texts, follow } = await open(t);
  await follow(page.locator('.lead a', { hasText: 'measureTitles' }));
  assert.match((await texts('pre'))[0], /onFrame\n.*measureTitles {2}<- blamed/);
  assert.deepEqual([...new Set(await texts('section:last-of-type td:nth-child(3)'))], ['Model A']);
});

it('has a chart behind every link to sides, and one distribution where there are no sides', async (t) => {
  const { page, texts } = await open(t, 'sides');
  for (const { evidence, link } of insights.filter(({ link }) => link.startsWith('/sides'))) {
    await page.goto(new URL(link, fleet.url).href);
    assert.equal(
      (await texts('.legend li')).length,
      evidence.after.length || evidence.split ? 2 : 1,
      link,
    );
  }
});

it('splits at a day, within the span of time', async (t) => {
  const { texts } = await open(t, 'sides?split=2026-03-08&since=2026-03-05');
  assert.deepEqual(await texts(SESSIONS), [
    sessions('--since', '2026-03-05', '--until', '2026-03-08'),
    sessions('--since', '2026-03-08'),
  ]);
  const late = await open(t, 'sides?split=2026-03-08&since=2026-03-10');
  assert.deepEqual(await late.texts(SESSIONS), ['No samples', sessions('--since', '2026-03-10')]);
});

it('keeps its filters in the URL', async (t) => {
  const { page, texts, follow } = await open(t, '?where=model%3DModel+A');
  await page.getByLabel('Budget').fill('p99 under 7 ms');
  await page.getByLabel('Latest version').fill('2.10.0');
  await follow(page.getByRole('button', { name: 'Apply' }));
  assert.deepEqual(await texts('.chips span'), [
    'model=Model A',
    'budget p99 under 7 ms',
    'latest 2.10.0',
  ]);
  assert.match(await page.textContent('.insights'), /budget of 7/);
  await follow(page.getByLabel('Remove budget p99 under 7 ms'));
  assert.doesNotMatch(await page.textContent('#insights'), /budget of 7/);
});

it('says in the page what is wrong with a request', async (t) => {
  for (const [path, message] of [
    ['?budget=fast', /cannot read the budget/],
    ['?latest=9.9', /has version "9.9"/],
    ['?by=model', /no parameter "by"/],
    ['sides?split=soon', /"soon" is not a time/],
    ['sides?kind=x', /only kind/],
    ['sides?after=x', /not a condition/],
  ]) {
    const { page, response } = await open(t, path);
    assert.equal(response.status(), 400);
    assert.match(await page.getByRole('alert').textContent(), message);
  }
});

it('says when there is too little data, and when a standing budget cannot be checked', async (t) => {
  const small = await startFleet({ args: BUDGET });
  t.after(() => small.close());
  await small.post([summaryOf({})]);
  const { page } = await openPage(t, browser, small.url);
  assert.match(
    await page.textContent('main'),
    /No insights.*There is too little data.*budget is not checked/,
  );
});

it('does not start with a budget that it cannot read', () => {
  assert.throws(
    () => fleet.run('serve', '--listen', '127.0.0.1:0', '--budget', 'fast'),
    /cannot read the budget/,
  );
});
