// Both stores as they grow: collecting, importing and asking. `LOOPSCOPE_BENCH_SIZES` and `LOOPSCOPE_BENCH_STORES`
// (`sqlite`, `clickhouse`, `chdb`) choose what is run.
// The load, the command and ClickHouse all share this machine's cores.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClickHouse } from '../../scripts/lib/clickhouse.mjs';
import { buildCommand, startCollector } from '../../scripts/lib/command.mjs';
import { costOf, cpuSeconds, describe, medianRun, peakMegabytes, scratchFolder } from './cost.mjs';
import { postAll } from './devices.mjs';
import { chunks, syntheticSummaries } from './summaries.mjs';

const SIZES = (process.env.LOOPSCOPE_BENCH_SIZES ?? '100000,1000000,10000000')
  .split(',')
  .map(Number);
const STORES = (process.env.LOOPSCOPE_BENCH_STORES ?? 'sqlite,clickhouse').split(',');
const POSTS = 200_000;
const CONNECTIONS = [64, 800];
/** Past this size a question is asked once, not three times. */
const MOST_TO_REPEAT = 1_000_000;
const BY_MODEL = ['report', '--by', 'model', '--format', 'json'];
const QUESTIONS = {
  'report --by model': BY_MODEL,
  'the same for one day of 28': [...BY_MODEL, '--since', '2026-02-28'],
  'insights on the last week': ['insights', '--since', '2026-02-22'],
};

/**
 * @typedef {object} Store
 * @property {(name: string) => string} location
 * @property {(name: string) => Promise<number>} bytes Once it has come to rest.
 * @property {ClickHouse} [server]
 */

/** @type {Record<string, (folder: string) => Promise<Store>>} */
const OPEN = {
  sqlite: async (folder) => ({
    location: (name) => join(folder, name),
    bytes: async (name) => statSync(join(folder, name)).size,
  }),
  clickhouse: async (folder) => served(await ClickHouse.configure(folder)),
  chdb: async (folder) => served(await ClickHouse.current(folder)),
};

/** @param {ClickHouse} server */
async function served(server) {
  await server.start();
  const bytes = async (/** @type {string} */ name) => {
    while ((await server.query('SELECT count() FROM system.merges')) !== '0') await sleep(500);
    const sql = `SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = '${name}'`;
    return Number(await server.query(sql));
  };
  return { location: (/** @type {string} */ name) => `${server.url}/${name}`, bytes, server };
}

/**
 * Runs `work`, and prints what it says with the server's share.
 * @param {Store} store
 * @param {string} name
 * @param {() => Promise<string>} work
 */
async function step({ server }, name, work, runs = 1) {
  const before = cpuSeconds(server?.child?.pid);
  const result = await work();
  const used = (cpuSeconds(server?.child?.pid) - before) / runs;
  console.log(`  ${name}: ${result}${server ? `; the server ${used.toFixed(1)} s of CPU` : ''}`);
}

/**
 * @param {string} command
 * @param {Store} store
 * @param {number} connections
 */
async function collect(command, store, connections) {
  const name = `posted_${connections}`;
  const live = syntheticSummaries(command, { startMs: Date.now() });
  const collector = await startCollector({ command, store: store.location(name), port: 0 });
  await step(store, `serve, ${POSTS} requests over ${connections} connections`, async () => {
    const began = performance.now();
    await postAll(collector.summariesUrl, live, { count: POSTS, connections });
    const seconds = (performance.now() - began) / 1000;
    const cost = {
      seconds,
      cpuSeconds: cpuSeconds(collector.pid),
      megabytes: peakMegabytes(collector.pid),
    };
    await store.bytes(name);
    return `${Math.round(POSTS / seconds)} a second; ${describe(cost)}`;
  });
  await collector.stop();
}

export async function measure() {
  const command = buildCommand('release');
  const summary = syntheticSummaries(command);
  for (const kind of STORES) {
    const store = await OPEN[kind]?.(scratchFolder());
    if (!store) throw new Error(`LOOPSCOPE_BENCH_STORES takes ${Object.keys(OPEN)}`);
    console.log(`\n${kind}, synthetic summaries`);
    for (const connections of CONNECTIONS) await collect(command, store, connections);
    const where = ['--store', store.location('grown')];
    for (const [index, size] of SIZES.entries()) {
      const had = SIZES[index - 1] ?? 0;
      await step(store, `import, up to ${size}`, async () => {
        const cost = await costOf(
          command,
          ['import', '-', '--format', 'json', ...where],
          chunks(summary, had, size),
        );
        if (JSON.parse(cost.stdout).stored !== size - had)
          throw new Error(`not all were stored: ${cost.stdout}`);
        const each = Math.round((await store.bytes('grown')) / size);
        return `${Math.round((size - had) / cost.seconds)} a second, ${each} bytes each; ${describe(cost)}`;
      });
      const runs = size > MOST_TO_REPEAT ? 1 : 3;
      for (const [name, args] of Object.entries(QUESTIONS)) {
        await step(
          store,
          name,
          async () => describe(await medianRun(runs, () => costOf(command, [...args, ...where]))),
          runs,
        );
      }
    }
    if (store.server)
      console.log(
        `  the server's peak memory: ${peakMegabytes(store.server.child?.pid).toFixed(0)} MB`,
      );
    await store.server?.kill();
  }
}
