// Makes `fixtures/` with a built checkout of the release. All the data is synthetic.
//
//   node tests/release/make-fixtures.mjs CHECKOUT
//
// Build the checkout with `npm run build && cargo build -p loopscope`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ClickHouse } from '../../scripts/lib/clickhouse.mjs';
import { listFlags, listOutputFields, listRoutes } from './support/command-names.mjs';
import { Command, whileReceiving } from './support/command.mjs';
import { launch, loadSimulator, relaunch, useEverything } from './support/device.mjs';
import { askForFigures } from './support/figures.mjs';
import { copyOfFixture, FIXTURES, scratchFolder } from './support/fixtures.mjs';
import * as outputs from './support/outputs.mjs';
import { listDeclarations, listExports } from './support/package-names.mjs';

const RELEASE = '774c134';
const DAY_MS = 86_400_000;
const SESSIONS_A_SIDE = 80;

assert.ok(process.argv[2], `give the path of a built checkout of ${RELEASE}`);
const checkout = resolve(process.argv[2]);
const git = (...args) => execFileSync('git', args, { cwd: checkout, encoding: 'utf8' });
assert.ok(git('rev-parse', 'HEAD').startsWith(RELEASE), `${checkout} is not at ${RELEASE}`);
assert.equal(git('status', '--porcelain'), '', `${checkout} has been changed`);

const command = new Command(join(checkout, 'target/debug/loopscope'));
const { Device, Page, seededRandom } = await loadSimulator(checkout);

function save(name, content) {
  const isText = typeof content === 'string' || Buffer.isBuffer(content);
  const bytes = isText ? content : `${JSON.stringify(content, null, 1)}\n`;
  writeFileSync(join(FIXTURES, name), name.endsWith('.gz') ? gzipSync(bytes, { level: 9 }) : bytes);
}

async function stallEachSecond(page, seconds, stallMs) {
  for (let second = 0; second < seconds; second++) {
    const ms = Math.round(stallMs());
    page.block(ms);
    await page.idle(1000 - ms);
  }
}

/** A session that gets an order, loses a summary, goes offline, drops a tier and crashes. */
async function makeDeviceStorage() {
  const page = new Page();
  const order = JSON.stringify({ control: { sampleIntervalMs: 80, forMs: DAY_MS } });
  const { probe } = launch(page, () => assert.fail('offline'));
  for (const reply of [{ status: 200, body: order }, { status: 0 }, { status: 0 }]) {
    page.network = () => reply;
    await stallEachSecond(page, 10, () => 500);
    probe.flush();
    await page.idle(100);
  }
  const refusedSeq = probe.snapshot().seq;
  page.network = ({ summary }) => ({ status: summary.seq === refusedSeq ? 400 : 0 });
  await stallEachSecond(page, 1, () => 500);
  probe.flush();
  await page.idle(100);
  page.kill();

  const items = Object.fromEntries(page.device.items);
  const kinds = new Set(Object.keys(items).map((key) => key.split(':')[2]));
  assert.deepEqual([...kinds].sort(), ['c', 'l', 'm', 's', 't']);
  return { nowMs: page.device.now, session: probe.session, items };
}

/** Two apps whose version 1.1.0 stalls four times as long. Both versions run on all 14 days. */
async function makeRegressedSessions() {
  const random = seededRandom(774);
  const all = [];
  async function runSession(name, version, model) {
    const isSlow = version === '1.1.0' && (name === 'news' || model === 'Model B');
    const typicalMs = (isSlow ? 640 : 160) * (0.85 + 0.3 * random());
    const device = Object.assign(new Device(), { clockErrorMs: random() * 13 * DAY_MS });
    const page = new Page({ device, seed: Math.floor(random() * 1e9) });
    const { probe, summaries } = await page.run({
      app: { name, version },
      device: { platform: 'tizen', model, firmware: '4.2' },
      context: { screen: 'home' },
      sampleIntervalMs: 200,
      signals: ['lag'],
    });
    await stallEachSecond(page, 14, () => typicalMs * (0.8 + 0.4 * random()));
    probe.stop();
    await page.idle(100);
    all.push(...summaries);
  }
  for (const app of outputs.REGRESSED_APPS) {
    for (let round = 0; round < SESSIONS_A_SIDE; round++) {
      for (const version of ['1.0.0', '1.1.0']) {
        for (const model of ['Model A', 'Model B']) await runSession(app, version, model);
      }
    }
  }
  return all;
}

/** Imports the summaries and posts their insights. Resolves to the texts that were posted. */
async function fillStore(store) {
  await command.run(['import', join(FIXTURES, 'summaries.jsonl.gz'), '--store', store]);
  const posts = [];
  for (const app of outputs.REGRESSED_APPS) {
    const texts = await outputs.postInsights(command, store, app, outputs.REMEMBERED_WEBHOOK);
    assert.ok(texts.length > 0, `the release saw no regression in ${app}`);
    posts.push(...texts);
  }
  return posts;
}

/** An export that sent a week, and was then refused, so that it still holds points. */
async function makeExportState(store) {
  const state = join(scratchFolder(), 'state.json');
  const exportUntil = (until, status) =>
    whileReceiving({ status }, (receiver) => {
      const flags = ['--since', '2025-10-09', '--until', until, '--endpoint', receiver];
      return command.attempt([...outputs.EXPORT, ...flags, '--state', state, '--store', store]);
    });
  assert.equal((await exportUntil('2025-10-16', 200)).code, 0);
  assert.equal((await exportUntil('2025-10-17', 401)).code, 2);
  const bytes = readFileSync(state);
  assert.ok(JSON.parse(bytes).pending.length > 0);
  return bytes;
}

/** Each table's statement and rows, from Debian's server. */
async function makeClickHouseDump(figures) {
  const server = await (await ClickHouse.configure(scratchFolder())).start();
  await fillStore(`${server.url}/loopscope`);
  assert.deepEqual(await askForFigures(command, `${server.url}/loopscope`), figures);
  const tables = [];
  for (const name of ['slices', 'receipts', 'labels', 'posted_insights', 'loopscope_store']) {
    const create = await server.query(`SHOW CREATE TABLE loopscope.${name} FORMAT TabSeparatedRaw`);
    const select = `SELECT * FROM loopscope.${name} FORMAT JSONEachRow`;
    const rows = create.startsWith('CREATE VIEW') ? '' : await server.query(select);
    tables.push({ name, create, rows });
  }
  await server.kill();
  return tables;
}

const storage = await makeDeviceStorage();
save('device-storage.json', storage);
save('device-relaunch.json', await relaunch(checkout, storage));
save('package-names.json', {
  exports: await listExports(checkout),
  declarations: listDeclarations(checkout),
  inUse: await useEverything(checkout, 'loopscope.es5.min.js'),
});

const sessions = await makeRegressedSessions();
const simulate = 'simulate --seed 3 --sessions 100 --days 13 --until 2025-10-23 --output -'.split(
  ' ',
);
const lines = sessions.map((summary) => `${JSON.stringify(summary)}\n`);
save('summaries.jsonl.gz', (await command.run(simulate)) + lines.join(''));

const store = join(scratchFolder(), 'store.db');
const posts = await fillStore(store);
save('webhook-posts.json', posts);
save('store.sqlite.gz', readFileSync(store));
const figures = await askForFigures(command, copyOfFixture('store.sqlite.gz'));
assert.match(JSON.stringify(figures), /"uncleanShare":0\.\d/, 'no session crashed');
save('figures.json', figures);

save('export-state.json.gz', await makeExportState(store));
const state = copyOfFixture('export-state.json.gz');
save('export-totals.json.gz', await outputs.finishExport(command, store, state));

const links = posts.map((text) =>
  /<http:\/\/[^/]+([^|]+)\|/.exec(text)[1].replaceAll('&amp;', '&'),
);
const request = { links, summary: sessions[0] };
save('command-names.json', {
  request,
  flags: await listFlags(command),
  fields: await listOutputFields(command, store, join(FIXTURES, 'summaries.jsonl.gz')),
  routes: await listRoutes(command, store, request),
});
save('clickhouse.json.gz', await makeClickHouseDump(figures));
