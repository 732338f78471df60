// The stores on the long-tailed fleet: collecting, importing, asking and browsing. The load, the
// command and ClickHouse all share this machine's cores.
//
// LOOPSCOPE_BENCH_SIZES    numbers of summaries; 100000,1000000 by default
// LOOPSCOPE_BENCH_STORES   any of sqlite (the default), clickhouse (18.16) and chdb (current)
// LOOPSCOPE_BENCH_BESIDE   the path of another build of the command, to measure in the same run
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildCommand, startCollector } from '../../scripts/lib/command.mjs';
import { costOf, cpuSeconds, describe, medianRun, peakMegabytes, scratchFolder } from './cost.mjs';
import { postAll } from './devices.mjs';
import { STORES } from './stores.mjs';
import { liveSummaries, MODEL, VERSIONS, writeFleet } from './summaries.mjs';

const SIZES = (process.env.LOOPSCOPE_BENCH_SIZES ?? '100000,1000000').split(',').map(Number);
const KINDS = (process.env.LOOPSCOPE_BENCH_STORES ?? 'sqlite').split(',');
const POSTS = 100_000;
/** A question that takes longer is asked once, and any other three times. */
const MOST_SECONDS_TO_REPEAT = 5;

const QUESTIONS = [
  ['report'],
  ['report', '--by', 'model'],
  ['report', '--by', 'model', '--limit', '10'],
  ['report', '--by', 'screen', '--where', `model=${MODEL}`, '--since', '2026-02-22'],
  ['compare', ...VERSIONS],
  ['tiers'],
  ['hangs'],
  ['insights'],
];
/** Those of the navigation, and then some that no server could have prepared. */
const PAGES = [
  '/',
  '/distributions',
  '/hangs',
  '/distributions?by=version',
  `/distributions?where=model%3D${MODEL}`,
];

/**
 * @typedef {object} Subject One build of the command with one kind of store.
 * @property {string} name
 * @property {string} command
 * @property {import('./stores.mjs').Store} store
 */

/**
 * Runs `work` for each subject in turn, and prints what it says, with any server's share.
 * @param {string} title
 * @param {Subject[]} subjects
 * @param {(subject: Subject) => Promise<string>} work
 */
async function step(title, subjects, work) {
  console.log(`  ${title}`);
  for (const subject of subjects) {
    const server = subject.store.server?.child?.pid;
    const before = cpuSeconds(server);
    const result = await work(subject).catch((error) => `FAILED: ${error.message.trim()}`);
    const share = server ? `; the server ${(cpuSeconds(server) - before).toFixed(1)} s of CPU` : '';
    console.log(`    ${subject.name}: ${result}${share}`);
  }
}

/**
 * @param {Subject} subject
 * @param {Buffer[]} summaries
 */
async function collect({ name, command, store }, summaries) {
  // In front of ClickHouse a collector gathers posts for a while, so it needs more of them at once.
  const connections = store.server ? 800 : 64;
  const location = store.location(`${name}_posted`);
  const collector = await startCollector({ command, store: location, port: 0 });
  const began = performance.now();
  await postAll(collector.summariesUrl, summaries, connections);
  const seconds = (performance.now() - began) / 1000;
  const { pid } = collector;
  const cost = { seconds, cpuSeconds: cpuSeconds(pid), megabytes: peakMegabytes(pid) };
  await collector.stop();
  const rate = Math.round(summaries.length / seconds);
  return `${rate} a second over ${connections} connections; ${describe(cost)}`;
}

/**
 * @param {Subject} subject
 * @param {string} file
 * @param {string} storeName
 */
async function load({ command, store }, file, storeName) {
  const where = ['--store', store.location(storeName)];
  const cost = await costOf(command, ['import', file, '--format', 'json', ...where]);
  const { stored } = JSON.parse(cost.stdout);
  const each = Math.round((await store.bytes(storeName)) / stored);
  const rate = Math.round(stored / cost.seconds);
  return `${stored} at ${rate} a second, ${each} bytes each; ${describe(cost)}`;
}

/**
 * @param {string} command
 * @param {string[]} args
 */
async function ask(command, args) {
  // The gate's verdicts are exit codes.
  const run = () => costOf(command, args, args[0] === 'compare' ? [0, 1, 3] : [0]);
  const first = await run();
  return describe(first.seconds > MOST_SECONDS_TO_REPEAT ? first : await medianRun(3, run));
}

/**
 * @param {string} command
 * @param {string} store
 */
async function browse(command, store) {
  const server = await startCollector({ command, store, port: 0 });
  const open = async (/** @type {string} */ path) => {
    const began = performance.now();
    const response = await fetch(new URL(path, server.dashboardUrl));
    await response.text();
    const time = `${((performance.now() - began) / 1000).toFixed(2)} s`;
    return response.ok ? time : `status ${response.status} after ${time}`;
  };
  const lines = [];
  for (const path of PAGES) lines.push(`${path}: ${await open(path)}, again ${await open(path)}`);
  const peak = `${peakMegabytes(server.pid).toFixed(0)} MB, from the moment it starts`;
  await server.stop();
  return [peak, ...lines].join('\n      ');
}

export async function measure() {
  const beside = process.env.LOOPSCOPE_BENCH_BESIDE;
  const builds = { today: buildCommand('release'), ...(beside && { other: beside }) };
  const file = join(scratchFolder(), 'fleet.jsonl');
  /** @type {Subject[]} */
  const subjects = [];
  for (const kind of KINDS) {
    const store = await STORES[kind]?.(scratchFolder());
    if (!store) throw new Error(`LOOPSCOPE_BENCH_STORES takes ${Object.keys(STORES)}`);
    for (const [build, command] of Object.entries(builds)) {
      subjects.push({ name: `${kind}_${build}`, command, store });
    }
  }

  console.log('\nsynthetic summaries with a long tail');
  writeFleet(builds.today, POSTS, file);
  const live = liveSummaries(file);
  await step(`serve, ${live.length} requests`, subjects, (subject) => collect(subject, live));

  for (const size of SIZES) {
    console.log(`\nabout ${size} summaries`);
    writeFleet(builds.today, size, file);
    const storeName = (/** @type {Subject} */ { name }) => `${name}_${size}`;
    const location = (/** @type {Subject} */ each) => each.store.location(storeName(each));
    await step('import', subjects, (subject) => load(subject, file, storeName(subject)));
    rmSync(file);
    for (const args of QUESTIONS) {
      await step(args.join(' '), subjects, (subject) =>
        ask(subject.command, [...args, '--store', location(subject)]),
      );
    }
    await step('the dashboard', subjects, (subject) => browse(subject.command, location(subject)));
  }

  for (const server of new Set(subjects.map(({ store }) => store.server))) {
    if (!server) continue;
    console.log(`ClickHouse's peak memory: ${peakMegabytes(server.child?.pid).toFixed(0)} MB`);
    await server.kill();
  }
}
