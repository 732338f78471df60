// The dashboard of a store with many models, versions and days, and of one with two apps.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../support/chromium.mjs';
import { openPage, startFleet, summaryOf } from './support.mjs';

const DAY_MS = 86_400_000;
const GROUPS = '#figures tbody tr:not(.total) th';
const browser = await launchChromium();
after(() => browser.close());

async function fleetWith(t, summaries) {
  const fleet = await startFleet();
  t.after(() => fleet.close());
  await fleet.post(summaries);
  return fleet;
}

it('has the slowest model, the newest version and every day, also in the file', async (t) => {
  // The slowest model and the newest version have the fewest samples.
  const session = (_, number) => ({
    ...summaryOf({
      device: { model: `M${number}` },
      slices: [{ context: {}, lagMs: Array(310 - number).fill(1.02 ** number) }],
    }),
    app: {
      name: 'tv-app',
      version: `1.${Math.min(Math.floor(number / 10) + (number === 299), 30)}`,
    },
    start: Date.now() - (Math.floor((299 - number) / 10) + 1) * DAY_MS,
  });
  const fleet = await fleetWith(t, Array.from({ length: 300 }, session));
  for (const [by, first, count] of [
    ['model', 'M299', 300],
    ['version', '1.30', 31],
    ['day', new Date(Date.now() - DAY_MS).toISOString().slice(0, 10), 30],
  ]) {
    const { page, texts, follow } = await openPage(
      t,
      browser,
      `${fleet.url}distributions?by=${by}`,
    );
    const names = await texts(GROUPS);
    assert.deepEqual([names[0], names.length], [first, by === 'model' ? 24 : count]);
    for (const next = page.locator('[rel=next]'); await next.count();) {
      await follow(next);
      names.push(...(await texts(GROUPS)));
    }
    assert.equal(new Set(names).size, count);
    const file = join(fleet.folder, `${by}.html`);
    fleet.run('report', '--by', by, '-o', file);
    await page.goto(pathToFileURL(file).href);
    assert.deepEqual(await texts(GROUPS), names);
  }
  const overview = await openPage(t, browser, fleet.url);
  assert.equal((await overview.texts('#versions tbody th'))[0], '1.30');
  assert.match(await overview.page.textContent('#versions'), /25 older versions/);
});

it('shows one app at a time, and keeps the choice from page to page', async (t) => {
  const session = (name, ms) => {
    const stack = { source: 'span', frames: [0], blame: 0, blockedMs: ms, count: 1, longestMs: ms };
    return {
      ...summaryOf({ slices: [{ context: {}, lagMs: [ms] }] }),
      app: { name, version: '1.0' },
      plugins: { hangs: { v: 1, frames: [{ name: `draw-${name}` }], stacks: [stack] } },
    };
  };
  const fleet = await fleetWith(t, [
    session('news', 60),
    session('news', 60),
    session('sport', 900),
  ]);
  const { page, texts, follow } = await openPage(t, browser, `${fleet.url}hangs?since=1d`);
  assert.deepEqual(await texts('#signatures tbody th'), ['draw-news']);
  await page.locator('summary', { hasText: 'App: news' }).click();
  await follow(page.getByRole('link', { name: 'sport' }));
  assert.deepEqual(await texts('#signatures tbody th'), ['draw-sport']);
  await follow(page.getByRole('link', { name: 'Overview' }));
  assert.deepEqual(await texts('h1'), ['sport']);
  await follow(page.getByRole('link', { name: 'Compare versions' }));
  assert.deepEqual(await texts('[data-figure=sessions]'), ['1', '1']);
  assert.deepEqual(await texts('.chips span'), ['since 1d']);

  const file = join(fleet.folder, 'versions.html');
  fleet.run('report', '--by', 'version', '-o', file);
  await page.goto(pathToFileURL(file).href);
  assert.deepEqual((await texts(GROUPS)).sort(), ['1.0 / news', '1.0 / sport']);
});
