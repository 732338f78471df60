// What must hold for a store that the release wrote, whichever kind it is.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { askForFigures } from './figures.mjs';
import * as fixtures from './fixtures.mjs';
import { finishExport, postInsights, REGRESSED_APPS, REMEMBERED_WEBHOOK } from './outputs.mjs';

const { assertValuesKept, copyOfFixture, FIXTURES, readFixture, readJsonFixture } = fixtures;

export async function checkReleasedStore(t, command, store) {
  const checkFigures = async () =>
    assertValuesKept(await askForFigures(command, store), readJsonFixture('figures.json'));

  await t.test('gives the figures that the release printed', checkFigures);

  for (const app of REGRESSED_APPS) {
    await t.test(`does not post the regression of ${app} to the webhook again`, async () => {
      const toAnother = await postInsights(command, store, app, '/services/another');
      assert.ok(toAnother.length > 0, 'the regression is not found, so silence proves nothing');
      assert.deepEqual(await postInsights(command, store, app, REMEMBERED_WEBHOOK), []);
    });
  }

  await t.test("goes on with the release's export, its totals and unsent points", async () => {
    const totals = await finishExport(command, store, copyOfFixture('export-state.json.gz'));
    assertValuesKept(totals, readJsonFixture('export-totals.json.gz'));
  });

  await t.test('knows every summary that it holds for a repeat', async () => {
    const lines = String(readFixture('summaries.jsonl.gz')).trim().split('\n');
    const file = join(FIXTURES, 'summaries.jsonl.gz');
    const { stored, repeats } = await command.json(['import', file, '--store', store]);
    assert.deepEqual({ stored, repeats }, { stored: 0, repeats: lines.length });
  });

  await t.test('takes new summaries beside the old ones', async () => {
    const countSessions = async () =>
      (await command.json(['report', '--store', store])).groups[0].sessions;
    const before = await countSessions();
    await command.run(['simulate', '--seed', '2', '--sessions', '20', '--store', store]);
    assert.equal(await countSessions(), before + 20);
  });
}
