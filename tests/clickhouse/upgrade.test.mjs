// A store that the first release made gains today's columns, on each kind of ClickHouse.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readJsonFixture } from '../release/support/fixtures.mjs';
import { attempt, run } from './support/command.mjs';
import { startChdb, startCluster, startSingle } from './support/servers.mjs';

const TABLES = readJsonFixture('clickhouse.json.gz');
/** One for each of the rules, and one that none knows. */
const FAMILIES = {
  UN43TU8000FXZA: 'Samsung TU8000',
  UTU7000: 'Samsung TU7000',
  QE65Q80TATXXU: 'Samsung Q80T',
  'OLED65C14LB.AEU': 'LG OLEDC1',
  '65NANO866NA': 'LG NANO86N',
  '55UN7300PUF': 'LG UN73',
  'KD-55X85J': 'Sony X85J',
  'V505-J09': 'Vizio V5-J',
  'E55-E1': 'Vizio E-E',
  '55S435': 'TCL S435',
  '65QM7K': 'TCL QM7K',
  '55A6G': 'Hisense A6G',
  H55B7500UK: 'Hisense B7500',
  '50R6G': 'Hisense R6G',
  'Box 1': 'Box 1',
};
const MODELS = Object.keys(FAMILIES);

/** The release's rows, with those models dealt out among the slices. */
function rowsOf({ name, rows }) {
  let next = 0;
  const deal = () => `"model":"${MODELS[next++ % MODELS.length]}"`;
  return name === 'slices' ? rows.replace(/"model":"[^"]*"/g, deal) : rows;
}

async function insertRows(server) {
  for (const table of TABLES.filter(({ rows }) => rows)) {
    await server.query(`INSERT INTO loopscope.${table.name} FORMAT JSONEachRow\n${rowsOf(table)}`);
  }
}

/** `settle` waits for any replicas to catch up. */
async function checkUpgraded(store, settle = async () => {}) {
  await settle();
  const report = async (...args) =>
    JSON.parse(await run(['report', ...args, '--format', 'json', '--store', store])).groups;
  const keys = (await report('--by', 'model,family')).map(({ key }) => [key.model, key.family]);
  assert.deepEqual(Object.fromEntries(keys), FAMILIES);
  const [{ sessions }] = await report();
  await run(['simulate', '--long-tail', '--sessions', '20', '--store', store]);
  await settle();
  assert.equal((await report())[0].sessions, sessions + 20);
  const timed = await report('--signal', 'timing.open-screen', '--where', 'age=*');
  assert.ok(timed[0].count > 0);
}

for (const [kind, start] of [
  ["Debian's server", startSingle],
  ['a current ClickHouse', startChdb],
]) {
  test(`${kind} is upgraded when it is opened, also after an upgrade that was cut off`, async (t) => {
    const server = await start(t);
    await server.query('CREATE DATABASE loopscope');
    for (const { create } of TABLES) await server.query(create);
    await insertRows(server);
    const old = start === startSingle ? ['--no-fsync'] : [];
    const [firstStep] = (await run(['schema', '--upgrade', ...old])).split(';\n');
    await server.query(firstStep);
    await checkUpgraded(`${server.url}/loopscope`);
    // A collector of the release can go on writing.
    await insertRows(server);
  });
}

/** The release's tables, as its `schema --cluster fleet` makes them. */
async function makeClusterTables(server, isReplicated) {
  await server.query('CREATE DATABASE loopscope');
  for (const { name, create } of TABLES) {
    if (name === 'loopscope_store') {
      await server.query(create.replace("'' AS cluster", "'fleet' AS cluster"));
      continue;
    }
    const local = create.replace(new RegExp(`\\.${name}\\b`), `.${name}_local`);
    const place = [`'/clickhouse/tables/{shard}/loopscope/${name}'`, "'{replica}'"];
    const replicated = (_, winner) =>
      `ReplicatedReplacingMergeTree(${[...place, winner].filter(Boolean)})`;
    await server.query(
      isReplicated ? local.replace(/ReplacingMergeTree\((\w*)\)/, replicated) : local,
    );
    const shardBy = { labels: 'id', posted_insights: 'cityHash64(webhook)' }[name];
    await server.query(
      `CREATE TABLE loopscope.${name} AS loopscope.${name}_local
       ENGINE = Distributed('fleet', 'loopscope', '${name}_local', ${shardBy ?? 'session_hash'})`,
    );
  }
}

for (const replicas of [1, 2]) {
  test(`a cluster with ${replicas} of each shard is told how to upgrade, and that works`, async (t) => {
    const [servers, isReplicated] = [(await startCluster(t, replicas)).flat(), replicas > 1];
    for (const server of servers) await makeClusterTables(server, isReplicated);
    await insertRows({ query: (sql) => postAndWait(servers[0], sql) });
    const store = `${servers[0].url}/loopscope`;
    const { stderr } = await attempt(['report', '--store', store]);
    const advised = /`loopscope (schema [^`]+)`/.exec(stderr)[1].split(' ');
    const flags = ['--no-fsync', ...(isReplicated ? ['--replicated'] : [])];
    const statements = (await run([...advised, ...flags])).split(';\n').filter(Boolean);
    // A replica may have a column from its twin already.
    const allowTwin = (error) =>
      assert.match(error.message, isReplicated ? /already exists/ : /^$/);
    for (const server of servers) {
      for (const sql of statements) await server.query(sql).catch(allowTwin);
    }
    const settle = async () => {
      for (const server of isReplicated ? servers : []) {
        for (const table of ['slices', 'receipts', 'labels']) {
          await server.query(`SYSTEM SYNC REPLICA loopscope.${table}_local`);
        }
      }
    };
    await checkUpgraded(store, settle);
  });
}

async function postAndWait(server, body) {
  const response = await fetch(`${server.url}/?insert_distributed_sync=1`, {
    method: 'POST',
    body,
  });
  assert.ok(response.ok, await response.text());
}

test('a current server does not take rows that were deleted and sent again for repeats', async (t) => {
  const server = await startChdb(t);
  const store = ['--store', `${server.url}/loopscope`];
  const simulate = (seed) =>
    run(['simulate', '--seed', seed, '--sessions', '5', '--until', '2026-03-01', ...store]);
  await simulate('1');
  const tables = ['loopscope.slices', 'loopscope.receipts'];
  // A single server then remembers its inserts, as a replicated table always does.
  for (const table of tables) {
    await server.query(
      `ALTER TABLE ${table} MODIFY SETTING non_replicated_deduplication_window = 99`,
    );
  }
  await simulate('2');
  for (const table of tables) {
    await server.query(`ALTER TABLE ${table} DELETE WHERE 1 SETTINGS mutations_sync = 1`);
  }
  await simulate('2');
  const { groups } = JSON.parse(await run(['report', '--format', 'json', ...store]));
  assert.equal(groups[0]?.sessions, 5);
});
