// From the dashboard's first page to the line of source, for a minified React app in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { visitPages } from '../engines/visit.mjs';
import { openPage, startFleet } from '../fleet/support.mjs';
import { launchChromium } from '../support/chromium.mjs';
import { APPS, buildApp, pageWith, readDriver } from './support/apps.mjs';

const SCRIPTS = ['/harness.js', '/dist/loopscope.min.js', '/dist/loopscope.hangs.min.js'];
const SOURCE = readFileSync(join(APPS, 'shared/planted.js'), 'utf8').split('\n');
const LINE = SOURCE.findIndex((line) => line.includes('function scoreTitles(')) + 1;

/** Copies of the one real session, with its stalls scaled, stand for a version's viewers. */
function copiesOf(summaries, version, scale) {
  const copy = (number) => (summary) => {
    const scaled = (stack) => {
      const blockedMs = Math.ceil(stack.blockedMs * scale * (0.8 + (number % 5) / 10));
      return { ...stack, blockedMs, longestMs: blockedMs };
    };
    const hangs = summary.plugins?.hangs;
    return {
      ...summary,
      session: `${version}-${number}`,
      cohort: undefined,
      start: summary.start - 3_600_000,
      app: { ...summary.app, version },
      plugins: hangs && { hangs: { ...hangs, stacks: hangs.stacks.map(scaled) } },
    };
  };
  return Array.from({ length: 80 }, (_, number) => summaries.map(copy(number))).flat();
}

it('leads from a session, and from a problem, to the line that stalled', async (t) => {
  const { folder, name, code } = await buildApp('react', { isEs5: false });
  assert.doesNotMatch(code, /function scoreTitles/);
  const { summaries } = await visitPages('chromium', '/app.html', {
    '/app.html': pageWith([...SCRIPTS, `/${name}`, '/session.js']),
    '/session.js': readDriver('session.js'),
    [`/${name}`]: code,
  });
  const [fleet, browser] = await Promise.all([startFleet(), launchChromium()]);
  t.after(() => Promise.all([browser.close(), fleet.close()]));
  await fleet.post(summaries);
  const [{ app, session }] = summaries;
  fleet.run('upload-maps', folder, '--app', app.name, '--version', app.version);

  const { page, follow } = await openPage(t, browser, fleet.url);
  const assertShowsTheLine = async (part) => {
    assert.ok((await part.textContent()).includes(`shared/planted.js:${LINE}`));
    const first = await part.locator('.source .line').first().textContent();
    assert.equal(first, `${LINE} ${SOURCE[LINE - 1]}\n`);
  };
  await follow(page.getByRole('link', { name: 'Sessions', exact: true }));
  await follow(page.getByRole('link', { name: session }));
  await follow(page.getByRole('link', { name: 'scoreTitles' }).first());
  await assertShowsTheLine(page.locator('#source'));

  await fleet.post(copiesOf(summaries, '8.0.0', 0.1));
  await fleet.post(copiesOf(summaries, '9.0.0', 1));
  await page.goto(fleet.url);
  await follow(page.locator('.problems a'));
  const symptom = page.getByRole('link', { name: 'Blocked time in scoreTitles' });
  if (await symptom.count()) await follow(symptom);
  await assertShowsTheLine(page.locator('.function', { hasText: 'scoreTitles' }));
});
