// Today's command opens the tables and rows that the release made. See tests/release/README.md.
import { test } from 'node:test';
import { buildCommand } from '../../scripts/lib/command.mjs';
import { Command } from '../release/support/command.mjs';
import { readJsonFixture } from '../release/support/fixtures.mjs';
import { checkReleasedStore } from '../release/support/store-checks.mjs';
import { startSingle } from './support/servers.mjs';

test("the release's ClickHouse store", async (t) => {
  const command = new Command(buildCommand());
  const server = await startSingle(t);
  await server.query('CREATE DATABASE loopscope');
  for (const { name, create, rows } of readJsonFixture('clickhouse.json.gz')) {
    await server.query(create);
    if (rows) await server.query(`INSERT INTO loopscope.${name} FORMAT JSONEachRow\n${rows}`);
  }
  await checkReleasedStore(t, command, `${server.url}/loopscope`);
});
