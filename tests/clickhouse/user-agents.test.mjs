// Rows that the first release stored gain today's reading of their user agents.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readJsonFixture } from '../release/support/fixtures.mjs';
import { run } from './support/command.mjs';
import { startChdb, startSingle } from './support/servers.mjs';

const TABLES = readJsonFixture('clickhouse.json.gz');
/** A user agent, the platform and model that the release stored, and what they must become. */
const SETS = [
  ["(Linux; Android 11; Z'9) Mobile", 'mobile', '', "android|Z'9|Z'9|"],
  ['(Linux; Android 11; 55U900Z) Mobile', 'mobile', '', 'androidtv|55U900Z|55U900Z|'],
  ['(Linux; Android 11; Z9) Mobile', 'androidtv', 'KD-55X85J', 'androidtv|KD-55X85J|Sony X85J|'],
  [
    'HbbTV/1.5.1 (;Hisense;SmartTV_2031;V0000.1;55A9Z;x;)',
    'hbbtv',
    'SmartTV_2031',
    'hbbtv|55A9Z|Hisense A9Z|V0000.1',
  ],
  ['(iPhone)', 'mobile', '', 'mobile|||'],
];
/** Enough further models to need several statements. */
const MANY = 1500;

function slices(rows) {
  const template = JSON.parse(rows.split('\n').find((row) => /"lag_samples":[1-9]/.test(row)));
  const many = Array.from({ length: MANY }, (_, at) => [
    `(Linux; Android 9; Q${at})`,
    'mobile',
    '',
  ]);
  return [...SETS, ...many].map(([userAgent, platform, model], at) =>
    JSON.stringify({
      ...template,
      ...{ id: at, platform, model, firmware: '', env: at < SETS.length ? 'few' : 'many' },
      ...{ label_names: ['device.userAgent'], label_values: [userAgent] },
    }),
  );
}

for (const [kind, start] of [
  ["Debian's server", startSingle],
  ['a current ClickHouse', startChdb],
]) {
  test(`${kind} rereads them when it is first opened, and only then`, async (t) => {
    const server = await start(t);
    await server.query('CREATE DATABASE loopscope');
    for (const { name, create, rows } of TABLES) {
      await server.query(create);
      const lines = name === 'slices' ? slices(rows).join('\n') : rows;
      if (lines) await server.query(`INSERT INTO loopscope.${name} FORMAT JSONEachRow\n${lines}`);
    }
    async function keys(by, env) {
      const args = ['report', '--by', by, '--where', `env=${env}`, '--limit', `${MANY}`];
      const json = await run([...args, '--format', 'json', '--store', `${server.url}/loopscope`]);
      return JSON.parse(json).groups.map(({ key }) => Object.values(key).join('|'));
    }
    assert.deepEqual(
      (await keys('platform,model,family,firmware', 'few')).sort(),
      SETS.map((set) => set[3]).sort(),
    );
    const mutations = () => server.query('SELECT count() FROM system.mutations');
    const before = await mutations();
    assert.ok(Number(before) > 1);
    assert.equal((await keys('model', 'many')).length, MANY);
    assert.equal(await mutations(), before);
  });
}
