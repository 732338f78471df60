// The Overview and each problem's page, in Chromium, against what the command says.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../support/chromium.mjs';
import { assertAccessible } from './crawl.mjs';
import { assertShows, openPage, startFleet, summaryOf } from './support.mjs';

const BUDGET = ['--budget', 'p90 on grid under 20 ms'];
const [fleet, browser] = await Promise.all([startFleet({ args: BUDGET }), launchChromium()]);
after(() => Promise.all([browser.close(), fleet.close()]));
fleet.run('simulate', '--until', '2026-03-15');
const find = (...args) => JSON.parse(fleet.run('insights', '--format', 'json', ...BUDGET, ...args));
const { problems, insights, notes } = find();

const open = (t, path = '') => openPage(t, browser, new URL(path, fleet.url).href);
const mainOf = (problem) => insights.find(({ id }) => id === problem.insights[0]);
const where = (conditions) => conditions.flatMap((condition) => ['--where', condition]);
const sessions = (...args) => fleet.report(...args)[0].sessions.toLocaleString('en');
const firmware = insights.find(({ cause, signal }) => cause === 'firmware' && signal === 'lag');

async function assertAgrees({ page, texts }, insight) {
  assert.equal(await page.textContent('.sentence'), insight.summary);
  const [before, after] = await texts('#comparison .bars b');
  assertShows(before, insight.before, insight.unit ?? 'ms');
  assertShows(after, insight.after, insight.unit ?? 'ms');
  const range = /between (.+) and (.+?)\.?$/.exec(await page.textContent('#range')).slice(1);
  range.forEach((end, side) => assertShows(end, insight.interval[side], insight.unit ?? 'ms'));
  const affected = await page.textContent('#affected');
  for (const value of Object.values(insight.population)) assert.ok(affected.includes(value));
  assert.ok(affected.includes(`Sessions${insight.sessions[1].toLocaleString('en')}`), affected);
  for (const { id, before, after } of insight.signatures ?? []) {
    const rates = await texts(`#function-${id} .bars b`);
    [before, after].forEach((rate, side) => assertShows(rates[side], rate, 's/h'));
  }
}

it("lists the command's problems once each, with its notes", async (t) => {
  const { texts } = await open(t);
  assert.equal(problems.filter(({ kind }) => kind !== 'budget').length, 5);
  assert.deepEqual(
    await texts('.problems h3'),
    problems.map(({ title }) => title),
  );
  assert.deepEqual(await texts('#problems .notes li'), [
    ...notes,
    `Standing budget: ${BUDGET[1]}.`,
  ]);
});

it('has the same headline figures as the report and as the page that each links to', async (t) => {
  const { page, texts, follow } = await open(t, '?where=model%3DModel+A');
  const [[lag], [launch]] = ['lag', 'launch'].map((signal) =>
    fleet.report('--signal', signal, ...where(['model=Model A'])),
  );
  const shown = await texts('.vital .value b');
  const expected = [
    [lag.busyShare, 'share'],
    [lag.hangRate, 's/h'],
    [lag.uncleanShare, 'share'],
    [launch.p90, 'ms'],
  ];
  assert.equal(shown[4], '–');
  assert.match(
    (await texts('.vital'))[3],
    /Good.*Last 7 days: .*up to 5 s, poor over 10 s \(Samsung\)/,
  );
  for (const [index, [value, unit]] of expected.entries()) {
    assertShows(shown[index], value, unit);
    await follow(page.locator('.vital h2 a').nth(index));
    assert.ok((await texts('.tiles b')).includes(shown[index]), page.url());
    await page.goBack();
  }
  const versions = fleet.report('--by', 'version', ...where(['model=Model A'])).reverse();
  assert.deepEqual(
    await texts('#versions tbody :is(th, td:nth-child(4))'),
    versions.flatMap(({ key, allSessions }) => [key.version, allSessions.toLocaleString('en')]),
  );
});

it("opens each problem from the Overview with the command's figures", async (t) => {
  const opened = await open(t);
  for (const problem of problems) {
    await opened.follow(opened.page.getByRole('link', { name: problem.title }));
    await assertAgrees(opened, mainOf(problem));
    const listed = await opened.texts('#symptoms tbody tr');
    assert.equal(listed.length || 1, problem.insights.length);
    await opened.page.goBack();
  }
});

it('opens the link of every insight with its figures, whatever was asked for', async (t) => {
  const opened = await open(t);
  const narrow = find('--since', '2026-03-06', '--signal', 'lag', ...where(['screen!=home']));
  const ofNarrow = narrow.insights.filter(({ kind }) => kind !== 'budget');
  assert.ok(ofNarrow.length > 0);
  for (const insight of [...insights, ...ofNarrow]) {
    await opened.page.goto(new URL(insight.link, fleet.url).href);
    await assertAgrees(opened, insight);
  }
});

it('names in words every other figure that moved', async (t) => {
  const { texts } = await open(t, firmware.link);
  const names = await texts('#also dt');
  const stats = firmware.also.map(({ stat }) => stat);
  assert.equal(names[stats.indexOf('typicalWait')], 'Typical wait when the page stalls');
  assert.equal(names[stats.indexOf('p50')], 'Main-thread wait, typical (p50 lag)');
  assert.equal(new Set(names).size, stats.length);
});

it("shows a firmware's function between the same firmwares, with the same figures", async (t) => {
  assert.ok(firmware.signatures.length > 0);
  for (const { link, signature, before, after } of firmware.signatures) {
    const { page, texts } = await open(t, link);
    assert.deepEqual(await texts(':target .bars dt'), ['Firmware 4.2', 'Firmware 5.0']);
    const rates = await texts(':target .bars b');
    [before, after].forEach((rate, side) => assertShows(rates[side], rate, 's/h'));
    assert.match(await page.textContent(':target .blamed'), RegExp(signature));
  }
});

it("names a firmware's two distributions 4.2 and 5.0, also in a link of old", async (t) => {
  const { page, texts, follow } = await open(t, firmware.link);
  await follow(page.getByRole('link', { name: 'Open in Explore' }));
  const names = ['Before: firmware 4.2', 'After: firmware 5.0'];
  assert.deepEqual(await texts('tbody th'), names);
  const { evidence } = firmware;
  assert.deepEqual(
    await texts('tbody td:nth-child(2)'),
    [evidence.before, evidence.after].map((own) => sessions(...where([...evidence.where, ...own]))),
  );
  const old = 'sides?where=model%3DModel+E&before=firmware!%3D5.0&after=firmware!%3D4.2';
  assert.deepEqual(await (await open(t, old)).texts('tbody th'), names);
});

it("shows a leak's memory by age, the errors' days and a budget's limit", async (t) => {
  const linkOf = (is) => insights.find(is).link;
  const lastOf = async ({ texts }, line) => {
    const points = (await texts('.dot title')).filter((point) => point.startsWith(line));
    return parseFloat(points.at(-1).split(': ').at(-1));
  };
  const leak = await open(
    t,
    linkOf(({ kind }) => kind === 'leak'),
  );
  const rises = [await lastOf(leak, 'Version 2.10.0'), await lastOf(leak, 'Version 2.11.0')];
  assert.ok(Math.abs(rises[0]) < 3 && rises[1] > 5, `${rises} MB`);
  const errors = await open(
    t,
    linkOf(({ signal }) => signal === 'errors'),
  );
  assert.ok((await lastOf(errors, 'Version 2.11.0')) > 4);
  assert.match(await errors.page.textContent('#began'), /Began on 2026-.*uncaught error, by day/);
  const budget = await open(
    t,
    linkOf(({ kind }) => kind === 'budget'),
  );
  assert.match(await budget.page.textContent('#began .legend'), /Limit: 20.0 ms/);
  await assertAccessible(budget.page);
});

it('saves a problem as one file, with the app and absolute dates', async (t) => {
  const days = Math.ceil((Date.now() - Date.parse('2026-02-01')) / 86_400_000);
  const served = await open(t, `problem?id=${firmware.id}&since=${days}d`);
  const [download] = await Promise.all([
    served.page.waitForEvent('download'),
    served.page.getByRole('link', { name: 'Save as a file' }).click(),
  ]);
  const file = join(fleet.folder, download.suggestedFilename());
  await download.saveAs(file);
  const saved = await openPage(t, browser, pathToFileURL(file).href);
  await assertAgrees(saved, firmware);
  for (const part of ['.chart', '#functions', '#symptoms', '#held']) {
    assert.deepEqual(await saved.texts(part), await served.texts(part));
  }
  assert.match((await saved.texts('.chips span')).join(), /^since 2026-0[12]-\d\dT[\d:]+Z$/);
  assert.match(await saved.page.textContent('.top'), /synthetic-tv.*As of \d{4}-/);
  assert.equal(await saved.page.locator('a, form, script').count(), 0);
  assert.deepEqual(saved.requests, [saved.page.url()]);
  await assertAccessible(saved.page);
});

it('explains a figure, and reaches a problem, by keyboard alone', async (t) => {
  const { page } = await open(t);
  const tabTo = async (locator) => {
    for (let presses = 0; presses < 40; presses++) {
      await page.keyboard.press('Tab');
      if (await locator.evaluate((element) => element === document.activeElement)) return;
    }
    assert.fail(`Tab does not reach ${locator}`);
  };
  await tabTo(page.locator('.vital').getByLabel('Explain: Freezes'));
  await page.keyboard.press('Enter');
  assert.match(await page.textContent(':popover-open'), /waited over 250 ms/);
  await page.keyboard.press('Escape');
  await tabTo(page.locator('.problems a').first());
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  assert.ok((await page.textContent('h1')).startsWith(problems[0].title));
});

it('splits at a day, within the span of time', async (t) => {
  const SESSIONS = 'tbody td:nth-child(2)';
  const { texts } = await open(t, 'sides?split=2026-03-08&since=2026-03-05');
  assert.deepEqual(await texts(SESSIONS), [
    sessions('--since', '2026-03-05', '--until', '2026-03-08'),
    sessions('--since', '2026-03-08'),
  ]);
  const late = await open(t, 'sides?split=2026-03-08&since=2026-03-10');
  assert.deepEqual(await late.texts(SESSIONS), ['No samples', sessions('--since', '2026-03-10')]);
});

it('keeps a budget and a version in the URL, as far as the problem', async (t) => {
  const { page, texts, follow } = await open(t, '?where=model%3DModel+A');
  await page.getByText('Check a budget').click();
  await page.getByLabel('Budget').fill('p99 under 7 ms');
  await page.getByLabel('Latest version').fill('2.10.0');
  await follow(page.getByRole('button', { name: 'Look again' }));
  await follow(page.getByRole('link', { name: 'The budget for p99' }));
  const chips = ['model=Model A', 'budget p99 under 7 ms', 'latest 2.10.0'];
  assert.deepEqual(await texts('.chips span'), chips);
  assert.match(await page.textContent('.sentence'), /in version 2.10.0, over its budget of 7/);
  await follow(page.getByLabel('Remove budget p99 under 7 ms'));
  assert.deepEqual(await texts('h1'), ['This problem is not found now']);
});

it('says in the page what is wrong with a request', async (t) => {
  for (const [path, message] of [
    ['?budget=fast', /cannot read the budget/],
    ['?latest=9.9&where=model%3DModel+A', /has version "9.9"/],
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

it('is useful from the first session, and says what cannot be told yet', async (t) => {
  const small = await startFleet({ args: BUDGET });
  t.after(() => small.close());
  const slices = [{ context: {}, lagMs: [1, 1, 1, 80] }];
  await small.post([{ ...summaryOf({ slices }), launchMs: 6000 }]);
  const { page, texts } = await openPage(t, browser, small.url);
  assert.deepEqual(await texts('h1'), ['tv-app']);
  const values = await texts('.vital .value');
  assert.deepEqual(values, ['25% Fair', '0 s/h Good', '0% Good', '6029 ms Fair', '–']);
  assert.match(
    await page.textContent('main'),
    /only 1 session.*No problems found.*too little data.*budget is not checked.*2\.4\.0/,
  );
});

it('does not start with a budget that it cannot read', () => {
  assert.throws(
    () => fleet.run('serve', '--listen', '127.0.0.1:0', '--budget', 'fast'),
    /cannot read the budget/,
  );
});
