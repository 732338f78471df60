// From the probe, through each vendor's sink and export, to `loopscope import` and the report.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { exportsOf } from '../sinks/support/exports.mjs';
import { Device, Page, seededRandom } from '../support/simulated-page.mjs';

const SETS = 24;
const LAUNCHES = 2;
const LONG_NAME = 'x'.repeat(64);

const command = buildCommand();
const folder = mkdtempSync(join(tmpdir(), 'loopscope-import-'));
after(() => rmSync(folder, { recursive: true }));

/** Each set has its own speed, and is launched twice: once for over two hours. */
async function simulateFleet() {
  const random = seededRandom(5);
  const all = [];
  for (let set = 0; set < SETS; set++) {
    const device = new Device();
    device.items.set('loopscope:1:g', String(set));
    for (let launch = 0; launch < LAUNCHES; launch++) {
      const page = new Page({ device, seed: set });
      page.block(launch * 8_000_000);
      const { probe, summaries } = await page.run({ context: { screen: 'details' } });
      for (let step = 0; step < 10; step++) {
        probe.record('open-details', 50 * (set + 1) * (1 + random()));
        await page.idle(1000);
      }
      // More than an event has room for as figures.
      for (let name = 0; name < 30; name++) probe.record(`other-${name}`, name);
      probe.record(LONG_NAME, 7);
      probe.stop();
      all.push(...summaries);
    }
  }
  return all;
}

/** Imports `text`, and returns a function that reports on it. */
function importAs(name, text) {
  writeFileSync(join(folder, name), text);
  const run = (...args) =>
    JSON.parse(
      execFileSync(command, [...args, '--format', 'json', '--store', `${name}.db`], {
        cwd: folder,
      }),
    );
  assert.equal(run('import', name).stored, SETS * LAUNCHES);
  return (timing, ...args) => run('report', '--signal', `timing.${timing}`, ...args).groups;
}

const summaries = await simulateFleet();
const files = exportsOf(summaries.map((summary) => ({ summary, arrival: summary.sent })));
const lines = (list) => list.map((summary) => JSON.stringify(summary)).join('\n');
const original = importAs('summaries.jsonl', lines(summaries));

it('the reports that are compared depend on the timings, the age and the cohort', () => {
  const byAge = original('open-details', '--by', 'age');
  assert.deepEqual(
    byAge.map(({ count }) => count),
    [10 * SETS, 10 * SETS],
  );
  const anonymous = summaries.map((summary) => ({ ...summary, cohort: undefined }));
  assert.notDeepEqual(
    importAs('no-cohorts.jsonl', lines(anonymous))('open-details'),
    original('open-details'),
  );
});

for (const [name, text] of Object.entries(files)) {
  it(`${name} gives the reports of the original summaries`, () => {
    const imported = importAs(name, text);
    for (const question of [
      ['open-details'],
      ['open-details', '--by', 'age,screen'],
      [LONG_NAME],
    ]) {
      assert.deepEqual(imported(...question), original(...question));
    }
  });
}
