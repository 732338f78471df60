// How near each contestant comes to the truth about known stalls. They share a page, and so see the very same ones.
import { setTimeout as sleep } from 'node:timers/promises';
import { ARTICLE, BOOMERANG_NO_FRAMES, JS, PLAIN, WASM } from '../contestants.mjs';
import { percentile, printTable, printVerdict } from '../figures.mjs';
import { beginStalls } from '../in-page/stalls.mjs';
import { readArticleProbe, readBoomerang, readLoopscope, readPlainProbe } from '../readings.mjs';
import { openTab, THROTTLED, withRig } from '../tab.mjs';
import { trueWaits } from '../truth.mjs';

/** @typedef {import('../in-page/stalls.mjs').Pattern} Pattern */

/** @type {Pattern[]} */
const PATTERNS = ['periodic', 'rare and long', 'bursty', 'many short tasks'];
const ENTRIES = [
  { contestant: WASM, read: readLoopscope },
  { contestant: JS, read: readLoopscope },
  { contestant: BOOMERANG_NO_FRAMES, read: readBoomerang },
  { contestant: ARTICLE, read: readArticleProbe },
  { contestant: PLAIN, read: readPlainProbe },
];
const SAMPLES = 10_000;
const SAMPLE_INTERVAL_MS = 10;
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
  const isNear = (/** @type {'p90' | 'p99'} */ at) => Math.abs(read[at] - truth[at]) <= Math.max(5, 0.05 * truth[at]);
  return isNear('p90') && isNear('p99');
}

/**
 * @param {import('../tab.mjs').Rig} rig
 * @param {Pattern} pattern
 * @param {number} rate
 */
async function watch(rig, pattern, rate) {
  const tab = await openTab(rig);
  const inboxes = [];
  for (const [index, { contestant }] of ENTRIES.entries()) {
    inboxes.push(await tab.enter(contestant, { sampleIntervalMs: SAMPLE_INTERVAL_MS }, `contestant${index}`));
  }
  const tellAll = (/** @type {string} */ call) => ENTRIES.map((_, index) => `contestant${index}.${call};`).join('');
  await sleep(UPLOAD_MS);
  await tab.throttle(rate);
  await tab.runTask(`${tellAll('visit("measured")')} from = performance.now(); log = (${beginStalls})('${pattern}')`);
  await sleep(SAMPLES * SAMPLE_INTERVAL_MS);
  await tab.runTask(`${tellAll('visit("after")')} to = performance.now()`);
  await sleep(UPLOAD_MS);
  await tab.runTask(tellAll('report()'));
  // Longer than any stall, which could hold a report up.
  await sleep(2 * UPLOAD_MS);
  const { log, ...span } = await tab.evaluate('({ log, from, to })');
  await tab.close();

  const bodies = inboxes.map((uploads) => uploads.map(({ body }) => body));
  const readings = ENTRIES.map(({ contestant, read }, index) => {
    if (!bodies[index].length) throw new Error(`${contestant.name} sent nothing`);
    return { contestant, ...describe(read(bodies[index], span)) };
  });
  return { pattern, truth: describe(trueWaits(log, span.from, span.to)), readings };
}

/**
 * @param {string} speed
 * @param {Awaited<ReturnType<typeof watch>>[]} runs
 */
function print(speed, runs) {
  /** @type {(pattern: Pattern, name: string, figures: Figures, verdict: string) => Record<string, string>} */
  const row = (pattern, name, { p90, p99, hangShare }, verdict) => ({
    Stalls: pattern,
    Contestant: name,
    'p90, ms': p90.toFixed(1),
    'p99, ms': p99.toFixed(1),
    [`Over ${HANG_MS} ms`]: `${(100 * hangShare).toFixed(2)}%`,
    'On target': verdict,
  });
  const rows = runs.flatMap(({ pattern, truth, readings }) => [
    row(pattern, 'Truth', truth, ''),
    ...readings.map((read) => {
      // Boomerang takes no samples, so it is given the margin of those who do.
      const counted = { ...read, count: read.contestant === BOOMERANG_NO_FRAMES ? SAMPLES : read.count };
      return row(pattern, read.contestant.name, read, isOnTarget(pattern, counted, truth) ? 'yes' : 'no');
    }),
  ]);
  printTable(`Accuracy ${speed}, sampling every ${SAMPLE_INTERVAL_MS} ms for ${SAMPLES} samples`, rows);
  printVerdict(
    `p90 and p99 within 5% or 5 ms, and the share of rare stalls inside its 95% interval, ${speed}`,
    rows.every((each) => each['On target'] === 'yes' || ![WASM.name, JS.name].includes(each.Contestant)),
  );
}

export const measure = () =>
  withRig(async (rig) => {
    print('at full speed', await Promise.all(PATTERNS.map((pattern) => watch(rig, pattern, 1))));
    const throttled = [];
    for (const pattern of PATTERNS) throttled.push(await watch(rig, pattern, THROTTLED));
    print('throttled', throttled);
  });
