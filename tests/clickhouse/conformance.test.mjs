// The command's own Rust tests, with the store's conformance suite among them, on each kind of
// ClickHouse.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { ROOT } from '../../scripts/lib/run.mjs';
import { rustEnvironment } from '../../scripts/lib/toolchain.mjs';
import { startChdb, startCluster, startSingle } from './support/servers.mjs';

async function passes(t, servers, { only = '', env } = {}) {
  const args = ['test', '--workspace', '--all-features', '--locked', '--test', 'it', only];
  const LOOPSCOPE_TEST_SERVERS = servers.map((server) => server.url).join(' ');
  const options = {
    cwd: ROOT,
    env: { ...rustEnvironment(), LOOPSCOPE_TEST_SERVERS, ...env },
    maxBuffer: 1e8,
  };
  const printed = await new Promise((resolve) =>
    execFile('cargo', args, options, (_, out, err) => resolve(out + err)),
  );
  const passed = /^test result: ok\. ([1-9]\d*) passed/m.exec(printed)?.[1];
  assert.ok(passed, printed.replace(/^(.{1000}).+$/gm, '$1…'));
  t.diagnostic(`${passed} Rust tests passed`);
}

/** Proves that the tests did not fall back on SQLite. */
async function inserts(server) {
  const sql = "SELECT sum(value) FROM system.events WHERE event = 'InsertedRows'";
  return Number(await server.query(sql));
}

test("every test of the command passes on Debian's server", async (t) => {
  const server = await startSingle(t);
  await passes(t, [server]);
  assert.ok((await inserts(server)) > 200_000);
});

test('the conformance suite passes on a Distributed table of two shards', async (t) => {
  const servers = (await startCluster(t, 1)).flat();
  await passes(t, servers, {
    only: 'conformance',
    env: { LOOPSCOPE_TEST_SCHEMA: '--cluster fleet --no-fsync' },
  });
  for (const server of servers) assert.ok((await inserts(server)) > 80_000);
});

test('the conformance suite passes on a current ClickHouse', async (t) => {
  const server = await startChdb(t);
  await passes(t, [server], { only: 'conformance' });
  assert.ok((await inserts(server)) > 200_000);
});
