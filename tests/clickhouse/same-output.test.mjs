// One synthetic fleet in SQLite and in each kind of ClickHouse.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { attempt, makeTables, run, serve } from './support/command.mjs';
import { startChdb, startCluster, startSingle, workplace } from './support/servers.mjs';

const SIMULATE = ['simulate', '--sessions', '8000', '--days', '14', '--until', '2026-03-01'];
const JSON_FORMAT = ['--format', 'json'];
const COMMANDS = [
  ['report', '--by', 'model'],
  [
    'report',
    '--by',
    'version,screen',
    '--since',
    '2026-02-20T07:30',
    '--where',
    'model!=*5*',
    ...JSON_FORMAT,
  ],
  ['report', '--by', 'day', '--signal', 'task', '--format', 'csv'],
  ['insights', ...JSON_FORMAT],
  ['tiers'],
  ['hangs', ...JSON_FORMAT],
  ['memory', ...JSON_FORMAT],
];
const PATHS = ['/', '/distributions?by=model', '/v1/apps', '/v1/report?by=chipset&signal=frame'];

async function answers(t, store) {
  const all = [];
  for (const args of COMMANDS) all.push(await run([...args, '--store', store]));
  const versions = JSON.parse(
    await run(['report', '--by', 'version', '--store', store, ...JSON_FORMAT]),
  ).groups;
  const gate = await attempt([
    'compare',
    versions[0].key.version,
    versions[1].key.version,
    '--store',
    store,
  ]);
  assert.notEqual(gate.code, 2, gate.stderr);
  const { dashboardUrl } = await serve(t, store);
  for (const path of PATHS) {
    const response = await fetch(new URL(path, dashboardUrl));
    assert.equal(response.status, 200, path);
    // A page says when it was worked out.
    all.push((await response.text()).replace(/<time .*?<\/time>/, ''));
  }
  return [...all, gate];
}

test('commands, the dashboard and the API answer alike from every store', async (t) => {
  const file = join(workplace(t).root, 'fleet.db');
  await run([...SIMULATE, '--store', file]);
  const expected = await answers(t, file);
  assert.ok(JSON.parse(expected[3]).insights.length > 0);

  await t.test("Debian's server, written directly", async (t) => {
    const store = `${(await startSingle(t)).url}/fleet`;
    await run([...SIMULATE, '--store', store]);
    assert.deepEqual(await answers(t, store), expected);
  });

  await t.test('a current ClickHouse, copied from SQLite', async (t) => {
    const server = await startChdb(t);
    await run(['copy', file, '--store', server.url]);
    assert.deepEqual(await answers(t, server.url), expected);
    const statements = (await run(['schema', '--database', 'other'])).split(';\n').filter(Boolean);
    for (const sql of statements) await server.query(sql);
    assert.match(await server.query('SHOW CREATE TABLE other.slices'), /fsync_after_insert = 1/);
    assert.match(
      await server.query('SHOW CREATE TABLE loopscope.slices'),
      /fsync_after_insert = 1/,
    );
  });

  await t.test('two shards of two replicas, also when a replica of each has died', async (t) => {
    const shards = await startCluster(t, 2);
    await makeTables(shards.flat(), '--replicated');
    await run(['copy', file, '--store', shards[0][0].url]);
    for (const server of shards.flat()) {
      for (const table of ['slices', 'receipts', 'labels']) {
        await server.query(`SYSTEM SYNC REPLICA loopscope.${table}_local`);
      }
    }
    const split =
      'SELECT count() FROM loopscope.slices GROUP BY session_hash % 2 ORDER BY session_hash % 2';
    const held = await Promise.all(
      shards.map(([, last]) => last.query('SELECT count() FROM loopscope.slices_local')),
    );
    assert.deepEqual(held, (await shards[0][1].query(split)).split('\n'));

    for (const [first] of shards) await first.kill();
    const store = shards[0][1].url;
    assert.deepEqual(await answers(t, store), expected);
    assert.match(
      await run(['simulate', '--seed', '2', '--sessions', '50', '--store', store]),
      /^Stored \d\d /,
    );

    await shards[1][1].kill();
    const partial = await attempt(['report', '--store', store]);
    assert.deepEqual([partial.code, partial.stdout], [2, '']);
  });
});
