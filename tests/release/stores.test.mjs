// Today's command opens the summaries and the SQLite store that the release made.
import { join } from 'node:path';
import { test } from 'node:test';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { Command } from './support/command.mjs';
import { askForFigures } from './support/figures.mjs';
import {
  assertValuesKept,
  copyOfFixture,
  readJsonFixture,
  scratchFolder,
} from './support/fixtures.mjs';
import { checkReleasedStore } from './support/store-checks.mjs';

const command = new Command(buildCommand());

test("the release's summaries give the same figures in a new store", async () => {
  const store = join(scratchFolder(), 'new.db');
  await command.run(['import', copyOfFixture('summaries.jsonl.gz'), '--store', store]);
  assertValuesKept(await askForFigures(command, store), readJsonFixture('figures.json'));
});

test("the release's SQLite store", (t) =>
  checkReleasedStore(t, command, copyOfFixture('store.sqlite.gz')));

test("a copy that is made of the release's SQLite store", async (t) => {
  const store = join(scratchFolder(), 'new.db');
  await command.run(['copy', copyOfFixture('store.sqlite.gz'), '--store', store]);
  await checkReleasedStore(t, command, store);
});
