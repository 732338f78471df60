// What each contestant costs once it has settled: main-thread time, the longest task, memory and
// upload.
//
// All pages run side by side through one whole reporting period. Then some are throttled, one at a
// time.
import { setTimeout as sleep } from 'node:timers/promises';
import * as who from '../contestants.mjs';
import { kilobytes, median, printTable, printVerdict } from '../figures.mjs';
import { allocatedBytes, heldBytes, watchLinearMemory } from '../heap.mjs';
import { PERIOD_MS, settle, spentMs, TARGET_RATIO, timePeriod } from '../period.mjs';
import { openTab, THROTTLED, withRig } from '../tab.mjs';
import { longestTaskMs } from '../trace.mjs';

/** @typedef {import('../contestants.mjs').Contestant} Contestant */
/** @typedef {import('../tab.mjs').Tab} Tab */

const LOOPSCOPES = [who.WASM, who.JS];
const PEERS = [
  who.BOOMERANG,
  who.BOOMERANG_NO_FRAMES,
  who.BOOMERANG_POLLING,
  who.ARTICLE,
  who.PLAIN,
];
const CONTESTANTS = [who.EMPTY, who.FLOOR, ...LOOPSCOPES, ...who.WITHOUT_CPU, ...PEERS];
const COPIES = 3;
const PERIODS_AN_HOUR = 3_600_000 / PERIOD_MS;
const SCREENS = ['home', 'search', 'details', 'player'];
/** Ten `lag` samples and one round of the other signals. */
const TURN_MS = 10_000;
const TARGET_TASK_MS = 16;

/** @type {(contestant: Contestant) => boolean} */
const isAside = (contestant) => who.WITHOUT_CPU.some((each) => each === contestant);

/**
 * @param {Tab} tab
 * @param {Contestant} contestant
 */
async function weighPeriod(tab, contestant) {
  const linearBytes = await watchLinearMemory(tab);
  await settle(tab, contestant);
  const allocated = await allocatedBytes(tab, () => sleep(PERIOD_MS));
  return { allocated, held: await heldBytes(tab), linear: await linearBytes() };
}

/** @type {(tab: Tab, contestant: Contestant) => Promise<{ bytes: number }>} */
async function tourPeriod(tab, contestant) {
  const sent = await settle(tab, contestant);
  for (const screen of SCREENS) {
    await Promise.all([
      tab.runTask(`contestant.visit('${screen}')`),
      sleep(PERIOD_MS / SCREENS.length),
    ]);
  }
  return sent();
}

/**
 * Lets a page settle, with a way to fire the timer that ends its period, so that no turn has to
 * wait for that.
 * @type {(tab: Tab, contestant: Contestant) => Promise<void>}
 */
async function awaitTurn(tab, contestant) {
  await tab.evaluate(`{
    const set = setTimeout;
    window.endPeriod = () => contestant.report();
    window.setTimeout = (callback, ms) => {
      if (ms === ${PERIOD_MS}) endPeriod = callback;
      return set(callback, ms);
    };
  }`);
  await settle(tab, contestant);
}

/** @type {(tab: Tab) => Promise<{ ms: number, longestMs: number }>} */
async function throttledTurn(tab) {
  await tab.throttle(THROTTLED);
  let ms = 0;
  const longestMs = await longestTaskMs(tab, async () => {
    ms = await spentMs(tab, () => sleep(TURN_MS));
    await tab.runTask('endPeriod()');
    await sleep(300);
  });
  await tab.close();
  return { ms, longestMs };
}

/** @param {import('../tab.mjs').Rig} rig */
async function runPages(rig) {
  /** @param {number} count */
  const openTabs = (count) => Promise.all(Array.from({ length: count }, () => openTab(rig)));
  const entries = [];
  for (const contestant of CONTESTANTS) {
    const timed = await openTabs(COPIES);
    const tabs = await openTabs(isAside(contestant) ? 0 : COPIES);
    entries.push({
      contestant,
      timed,
      tabs,
      weighed: await openTab(rig),
      touring: await openTab(rig),
    });
  }
  let delayMs = 0;
  // Or every page would want the processor at the same moments.
  const stagger = () => sleep((delayMs += 131));
  const results = await Promise.all(
    entries.map(async ({ contestant, timed, tabs, weighed, touring }) => {
      const [periods, memory, tour] = await Promise.all([
        Promise.all(timed.map((tab) => stagger().then(() => timePeriod(tab, contestant)))),
        stagger().then(() => weighPeriod(weighed, contestant)),
        stagger().then(() => tourPeriod(touring, contestant)),
        ...tabs.map((tab) => stagger().then(() => awaitTurn(tab, contestant))),
      ]);
      /** @type {Awaited<ReturnType<typeof throttledTurn>>[]} */
      const turns = [];
      return { contestant, tabs, periods, memory, tour, turns };
    }),
  );
  for (const { timed, weighed, touring } of entries)
    await Promise.all([...timed, weighed, touring].map((tab) => tab.close()));
  for (let copy = 0; copy < COPIES; copy++) {
    for (const { contestant, tabs, turns } of results) {
      if (!isAside(contestant)) turns.push(await throttledTurn(tabs[copy]));
    }
  }
  return results;
}

/** @typedef {Awaited<ReturnType<typeof runPages>>} Results in the order of `CONTESTANTS` */

/** @param {Results} results */
function printTime([empty, ...results]) {
  /** @param {{ ms: number }[]} readings */
  const typicalMs = (readings) => median(readings.map(({ ms }) => ms));
  const perMinute = (/** @type {number} */ ms) =>
    ((ms - typicalMs(empty.periods)) * 60_000) / PERIOD_MS;
  const figures = results.map(({ contestant, periods, turns }) => ({
    contestant,
    ms: perMinute(typicalMs(periods)),
    each: periods.map(({ ms }) => perMinute(ms).toFixed(1)).join(', '),
    throttledMs: ((typicalMs(turns) - typicalMs(empty.turns)) * 60_000) / TURN_MS,
    longestMs: median(turns.map(({ longestMs }) => longestMs)),
  }));
  const [floor] = figures;
  const rows = figures.map(({ contestant, ms, each, throttledMs, longestMs }) => ({
    Contestant: contestant.name,
    'A minute': ms.toFixed(1),
    'Each page': each,
    'Against the floor': (ms / floor.ms).toFixed(2),
    'A minute between reports, throttled': isAside(contestant) ? '' : throttledMs.toFixed(0),
    'Longest task, throttled': isAside(contestant) ? '' : longestMs.toFixed(1),
  }));
  printTable(
    `Steady state: main-thread ms above an empty page, the median of ${COPIES} pages`,
    rows,
  );
  const own = figures.filter(({ contestant }) => LOOPSCOPES.includes(contestant));
  printVerdict(
    `at most ${TARGET_RATIO} times the floor`,
    own.every(({ ms }) => ms <= TARGET_RATIO * floor.ms),
  );
  printVerdict(
    `no task of ${TARGET_TASK_MS} ms in steady state, throttled`,
    own.every(({ longestMs }) => longestMs < TARGET_TASK_MS),
  );
}

/** @param {Results} results */
function printMemory([empty, ...results]) {
  const rows = results.map(({ contestant: { name, sampleIntervalMs }, memory }) => {
    const bytesPerMs = (memory.allocated - empty.memory.allocated) / PERIOD_MS;
    return {
      Contestant: name,
      'Heap, KB': kilobytes(memory.held - empty.memory.held),
      'Linear memory, KiB': memory.linear / 1024 || '',
      'Allocated a minute, KB': kilobytes(bytesPerMs * 60_000),
      'For each sample, bytes': sampleIntervalMs ? Math.round(bytesPerMs * sampleIntervalMs) : '',
    };
  });
  printTable('Memory above an empty page', rows);
}

/** @param {Results} results */
function printUpload(results) {
  const rows = results
    .filter(({ contestant }) => contestant.library)
    .map(({ contestant, periods, tour }) => ({
      Contestant: contestant.name,
      Requests: PERIODS_AN_HOUR * median(periods.map(({ requests }) => requests)),
      'One screen, KB': kilobytes(PERIODS_AN_HOUR * median(periods.map(({ bytes }) => bytes))),
      'Four screens, KB': kilobytes(PERIODS_AN_HOUR * tour.bytes),
    }));
  printTable('Upload an hour from an idle page, without headers', rows);
}

export const measure = () =>
  withRig(async (rig) => {
    const results = await runPages(rig);
    for (const print of [printTime, printMemory, printUpload]) print(results);
  });
