// How near each contestant comes to the truth about known stalls.
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ARTICLE, BOOMERANG_NO_FRAMES, JS, PLAIN, WASM } from '../contestants.mjs';
import { percentile, printTable, printVerdict } from '../figures.mjs';
import { beginStalls } from '../in-page/stalls.mjs';
import { readArticleProbe, readBoomerang, readLoopscope, readPlainProbe } from '../readings.mjs';
import { openTab, THROTTLED, withRig } from '../tab.mjs';
import { trueWaits } from '../truth.mjs';

/** @typedef {import('../in-page/stalls.mjs').Pattern} Pattern */
/**
 * @typedef {object} Entry
 * @property {import('../contestants.mjs').Contestant} contestant
 * @property {import('../readings.mjs').Reader} read
 */
/** @typedef {{ rate: number, gapMs: number, patterns: Pattern[], pages: Entry[][] }} Trial */

/** @type {Pattern[]} */
const PATTERNS = ['periodic', 'rare and long', 'bursty', 'many short tasks'];
/**
 * Who shares a page. Loopscope has one to itself: at this density it has 30 timers waiting behind a
 * stall of 300 ms, which would delay the others by a time that is not in the page's log. Each peer
 * has one timer.
 * @type {Entry[][]}
 */
const PAGES = [
  [{ contestant: WASM, read: readLoopscope }],
  [{ contestant: JS, read: readLoopscope }],
  [
    { contestant: BOOMERANG_NO_FRAMES, read: readBoomerang },
    { contestant: ARTICLE, read: readArticleProbe },
    { contestant: PLAIN, read: readPlainProbe },
  ],
];
const SAMPLES = 10_000;
const DENSE_GAP_MS = 10;
const HANG_MS = 250;
const UPLOAD_MS = 1000;

/** @param {number[]} waits */
const describe = (waits) => ({
  count: waits.length,
  p90: percentile(waits, 90),
  p99: percentile(waits, 99),
  hangShare: waits.filter((wait) => wait > HANG_MS).length / waits.length,
});
/** @typedef {ReturnType<typeof describe>} Figures */

/** @type {(pattern: Pattern, read: Figures, truth: Figures) => boolean} */
function isOnTarget(pattern, read, truth) {
  if (pattern === 'rare and long') {
    const margin95 = 1.96 * Math.sqrt((truth.hangShare * (1 - truth.hangShare)) / read.count);
    return Math.abs(read.hangShare - truth.hangShare) <= margin95;
  }
  const isNear = (/** @type {'p90' | 'p99'} */ at) =>
    Math.abs(read[at] - truth[at]) <= Math.max(5, 0.05 * truth[at]);
  return isNear('p90') && isNear('p99');
}

/**
 * @param {import('../tab.mjs').Rig} rig
 * @param {{ pattern: Pattern, entries: Entry[] }} page
 * @param {Trial} trial
 */
async function watch(rig, { pattern, entries }, { rate, gapMs }) {
  const tab = await openTab(rig);
  const inboxes = [];
  for (const [index, { contestant }] of entries.entries()) {
    inboxes.push(await tab.enter(contestant, { sampleIntervalMs: gapMs }, `contestant${index}`));
  }
  const tellAll = (/** @type {string} */ call) =>
    entries.map((_, index) => `contestant${index}.${call};`).join('');
  await sleep(UPLOAD_MS);
  await tab.throttle(rate);
  await tab.runTask(
    `${tellAll('visit("measured")')} from = performance.now(); log = (${beginStalls})('${pattern}')`,
  );
  await sleep(SAMPLES * gapMs);
  await tab.runTask(`${tellAll('visit("after")')} to = performance.now()`);
  await sleep(UPLOAD_MS);
  await tab.runTask(tellAll('report()'));
  // Longer than any stall, which could hold a report up.
  await sleep(2 * UPLOAD_MS);
  const { log, ...span } = await tab.evaluate('({ log, from, to })');
  await tab.close();

  const bodies = inboxes.map((uploads) => uploads.map(({ body }) => body));
  const readings = entries.map(({ contestant, read }, index) => {
    if (!bodies[index].length) throw new Error(`${contestant.name} sent nothing`);
    return { contestant, ...describe(read(bodies[index], span)) };
  });
  return { pattern, truth: describe(trueWaits(log, span.from, span.to)), readings };
}

/**
 * @param {Trial} trial
 * @param {Awaited<ReturnType<typeof watch>>[]} runs
 */
function print({ rate, gapMs }, runs) {
  const speed = rate === 1 ? 'at full speed' : 'throttled';
  const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(2)}%`;
  const rows = runs.flatMap(({ pattern, truth, readings }) =>
    readings.map(({ contestant, ...read }) => {
      // Boomerang takes no samples, so it is given the margin of those who do.
      const count = contestant === BOOMERANG_NO_FRAMES ? SAMPLES : read.count;
      return {
        Stalls: pattern,
        Contestant: contestant.name,
        'p90, ms': `${read.p90.toFixed(1)} (${truth.p90.toFixed(1)})`,
        'p99, ms': `${read.p99.toFixed(1)} (${truth.p99.toFixed(1)})`,
        [`Over ${HANG_MS} ms`]: `${percent(read.hangShare)} (${percent(truth.hangShare)})`,
        'On target': isOnTarget(pattern, { ...read, count }, truth) ? 'yes' : 'no',
      };
    }),
  );
  printTable(
    `Accuracy ${speed}, every ${gapMs} ms for ${SAMPLES} samples; the truth in brackets`,
    rows,
  );
  printVerdict(
    `p90 and p99 within 5% or 5 ms, and the share of rare stalls inside its 95% interval, ${speed}`,
    rows.every(
      (each) => each['On target'] === 'yes' || ![WASM.name, JS.name].includes(each.Contestant),
    ),
  );
}

/**
 * Gives each page a core.
 * @param {import('../tab.mjs').Rig} rig
 * @param {Trial} trial
 */
async function run(rig, trial) {
  const pages = trial.patterns.flatMap((pattern) =>
    trial.pages.map((entries) => ({ pattern, entries })),
  );
  const runs = [];
  while (pages.length) {
    runs.push(
      ...(await Promise.all(
        pages.splice(0, availableParallelism()).map((page) => watch(rig, page, trial)),
      )),
    );
  }
  print(trial, runs);
}

export const measure = () =>
  withRig(async (rig) => {
    for (const rate of [1, THROTTLED])
      await run(rig, { rate, gapMs: DENSE_GAP_MS, patterns: PATTERNS, pages: PAGES });
  });

/** Loopscope behind long stalls, throttled, with the gap slowed as much as the processor is. */
export const measureSparsely = () =>
  withRig((rig) =>
    run(rig, {
      rate: THROTTLED,
      gapMs: THROTTLED * DENSE_GAP_MS,
      patterns: ['periodic', 'bursty', 'bursty, 40 ms apart'],
      pages: PAGES.slice(0, 2),
    }),
  );
