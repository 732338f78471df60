// Every flag, route and field of the released command keeps its name.
import { test } from 'node:test';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { listFlags, listOutputFields, listRoutes } from './support/command-names.mjs';
import { Command } from './support/command.mjs';
import { assertNamesKept, copyOfFixture, readJsonFixture } from './support/fixtures.mjs';

const command = new Command(buildCommand());
const released = readJsonFixture('command-names.json');

test('every subcommand keeps its flags and their values', async () => {
  assertNamesKept(await listFlags(command), released.flags);
});

test('what the command prints keeps its fields, columns and metrics', async () => {
  const [store, summaries] = ['store.sqlite.gz', 'summaries.jsonl.gz'].map(copyOfFixture);
  assertNamesKept(await listOutputFields(command, store, summaries), released.fields);
});

test('every route keeps its parameters and fields, and posted links still open', async () => {
  const routes = await listRoutes(command, copyOfFixture('store.sqlite.gz'), released.request);
  assertNamesKept(routes, released.routes);
});
