// The stores on the long-tailed fleet: collecting, importing, asking and browsing. The load, the
// command and ClickHouse all share this machine's cores. bench/README.md has the variables.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { buildCommand, startCollector } from '../../scripts/lib/command.mjs';
import { median, printTable } from '../device/figures.mjs';
import { costOf, cpuSeconds, describe, medianRun, peakMegabytes, scratchFolder } from './cost.mjs';
import { postAll } from './devices.mjs';
import { browse } from './pages.mjs';
import { difference, script } from './python.mjs';
import { STORES } from './stores.mjs';
import { liveSummaries, writeFleet } from './summaries.mjs';
import * as targets from './targets.mjs';

/** @param {string} list */
const split = (list) => list.split(',').filter(Boolean);
const SIZES = split(process.env.LOOPSCOPE_BENCH_SIZES ?? '100000,1000000').map(Number);
const SERVERS = split(process.env.LOOPSCOPE_BENCH_SERVERS ?? 'chdb');
const BESIDE = process.env.LOOPSCOPE_BENCH_BESIDE;
/** A question that takes longer is asked once, and any other three times. */
const MOST_SECONDS_TO_REPEAT = 5;
const RATE_RUNS = 3;

/** @typedef {import('./stores.mjs').Store} Store */

/**
 * Prints the rate of a collector, and returns it.
 * @param {string} command
 * @param {string} store
 * @param {Buffer[]} summaries
 */
async function collect(command, store, summaries) {
  const collector = await startCollector({ command, store, port: 0 });
  const began = performance.now();
  await postAll(collector.summariesUrl, summaries, 64);
  const seconds = (performance.now() - began) / 1000;
  const { pid } = collector;
  const cost = { seconds, cpuSeconds: cpuSeconds(pid), megabytes: peakMegabytes(pid) };
  await collector.stop();
  console.log(`  serve: ${Math.round(summaries.length / seconds)} a second; ${describe(cost)}`);
  return summaries.length / seconds;
}

/**
 * Prints the rate of an import, and returns it.
 * @param {string} command
 * @param {string} file
 * @param {Store} store
 * @param {string} name
 */
async function load(command, file, store, name) {
  const where = ['--store', store.location(name)];
  const cost = await costOf(command, ['import', file, '--format', 'json', ...where]);
  const { stored } = JSON.parse(cost.stdout);
  const [rate, each] = [stored / cost.seconds, (await store.bytes(name)) / stored].map(Math.round);
  console.log(`  import: ${stored} at ${rate} a second, ${each} bytes each; ${describe(cost)}`);
  return rate;
}

/** @param {() => Promise<import('./cost.mjs').Cost>} run */
async function typical(run) {
  const first = await run();
  return first.seconds > MOST_SECONDS_TO_REPEAT ? first : medianRun(3, run);
}

/**
 * Prints what each question costs. One that fails ends the benchmark.
 * @param {string} command
 * @param {string} location
 */
async function ask(command, location) {
  // This brings the store into the system's cache.
  await costOf(command, ['report', '--by', 'version', '--store', location]);
  /** @type {targets.Answers} */
  const answers = {};
  for (const question of Object.keys(targets.QUESTIONS)) {
    const args = [...question.split(' '), '--store', location];
    // The gate's verdicts are exit codes.
    const goodCodes = args[0] === 'compare' ? [0, 1, 3] : [0];
    answers[question] = await typical(() => costOf(command, args, goodCodes));
    console.log(`  ${question}: ${describe(answers[question])}`);
  }
  return answers;
}

/**
 * @param {string} command
 * @param {string} location
 * @param {string} database DuckDB's, with the same summaries.
 */
async function askDuckDb(command, location, database) {
  const args = [...targets.BY_MODEL.split(' '), '--format', 'json', '--store', location];
  const { groups } = JSON.parse((await costOf(command, args)).stdout);
  const cost = await typical(() => script('duck_buckets.py', database));
  const differs = `its figures differ by ${difference(groups, cost.stdout)}`;
  console.log(`  DuckDB, percentiles by model: ${describe(cost)}; ${differs}`);
}

/**
 * @param {string} command
 * @param {string} location
 */
async function timePages(command, location) {
  const { starting, resting, megabytes } = await browse(command, location);
  const rows = Object.keys(resting).map((page) => ({
    Page: page,
    'Just started': starting[page]?.toFixed(2) ?? '',
    'At rest': resting[page].toFixed(2),
  }));
  printTable(`Seconds to a first view, from a server of ${megabytes.toFixed(0)} MB at most`, rows);
  return { starting, resting };
}

/**
 * The middle rate of each of `commands`. They take turns, so that they meet the same noise.
 * @param {string[]} commands
 * @param {(command: string, name: string) => Promise<number>} rateOf With a new store's name.
 */
async function middleRates(commands, rateOf) {
  /** @type {number[][]} */
  const rates = commands.map(() => []);
  for (let turn = 0; turn < RATE_RUNS; turn++) {
    for (const [at, command] of commands.entries()) {
      rates[at].push(await rateOf(command, randomUUID()));
    }
  }
  return rates.map(median);
}

/**
 * What is measured at the first size only: `serve`, and the other build.
 * @param {{ command: string, file: string, sqlite: Store }} run
 * @returns {Promise<(() => void)[]>} They print the verdicts.
 */
async function measureRates({ command, file, sqlite }) {
  const live = await liveSummaries(file);
  const verdicts = [];
  if (BESIDE) {
    console.log('\nthis build and the other, in turns');
    const both = [command, BESIDE];
    const serve = await middleRates(both, (it, name) => collect(it, sqlite.location(name), live));
    const imports = await middleRates(both, (it, name) => load(it, file, sqlite, name));
    verdicts.push(() => targets.judgeRate('serve', serve[0], serve[1]));
    verdicts.push(() => targets.judgeRate('import', imports[0], imports[1]));
  } else {
    await collect(command, sqlite.location('posted'), live);
    verdicts.push(() => console.log('\nNot judged: the rates, without LOOPSCOPE_BENCH_BESIDE'));
  }
  return verdicts;
}

/**
 * Asks each ClickHouse what SQLite has answered.
 * @param {{ command: string, file: string, size: number }} run
 * @param {targets.Answers} answers
 * @returns {Promise<(() => void)[]>} They print the verdicts.
 */
async function measureServers({ command, file, size }, answers) {
  const verdicts = [];
  for (const kind of SERVERS) {
    console.log(`\n${kind}; the processor time and memory are the command's alone`);
    const store = await STORES[kind]?.(scratchFolder());
    if (!store?.server) throw new Error('LOOPSCOPE_BENCH_SERVERS takes chdb and clickhouse');
    await load(command, file, store, 'fleet');
    const theirs = await ask(command, store.location('fleet'));
    console.log(`  the server's peak: ${peakMegabytes(store.server.child?.pid).toFixed(0)} MB`);
    await store.server.kill();
    verdicts.push(() => targets.judgeServer(`${kind} at ${size}`, theirs, answers));
  }
  return verdicts;
}

export async function measure() {
  const [command, folder] = [buildCommand('release'), scratchFolder()];
  const [file, sqlite] = [join(folder, 'fleet.jsonl'), await STORES.sqlite(folder)];
  const verdicts = [];
  /** @type {targets.Answers[]} */
  const bySize = [];
  for (const size of SIZES) {
    console.log(`\nabout ${size} synthetic summaries with a long tail, in SQLite`);
    const [location, duckDb] = [sqlite.location(`${size}`), join(folder, `${size}.duckdb`)];
    writeFleet(command, size, file);
    await script('duck_buckets.py', duckDb, file);
    await load(command, file, sqlite, `${size}`);
    const answers = await ask(command, location);
    await askDuckDb(command, location, duckDb);
    if (size === SIZES.at(-1)) {
      const { starting, resting } = await timePages(command, location);
      const judge = () => {
        targets.judgeLimits(answers);
        targets.judgePages('at rest', resting);
        targets.judgePages('just after a start', starting);
      };
      if (size >= targets.FULL_SIZE) verdicts.push(judge);
    }
    verdicts.push(...(await measureServers({ command, file, size }, answers)));
    if (bySize.length === 0) {
      verdicts.push(...(await measureRates({ command, file, sqlite })));
    } else {
      verdicts.push(() => targets.judgeGrowth(bySize[0], answers, size / SIZES[0]));
    }
    bySize.push(answers);
  }
  for (const print of verdicts) print();
}
