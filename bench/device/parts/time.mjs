// Main-thread time alone, by the method of `steady` and in six minutes.
//
// LOOPSCOPE_BENCH_BESIDE names another built checkout, whose scripts then run beside this one's.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { giveUp } from '../../../scripts/lib/run.mjs';
import { EMPTY, FLOOR, JS, WASM, WITHOUT_CPU } from '../contestants.mjs';
import { median, printTable, printVerdict } from '../figures.mjs';
import { PERIOD_MS, TARGET_RATIO, timePeriod } from '../period.mjs';
import { openTab, withRig } from '../tab.mjs';

/** @typedef {import('../contestants.mjs').Contestant} Contestant */

const COPIES = 3;
/** Without it, every page would want the processor at the same moments. */
const STAGGER_MS = 131;

/** @type {(checkout: string, own: Contestant, script: string) => Contestant} */
function counterpart(checkout, own, script) {
  const path = join(checkout, 'dist', script);
  if (!existsSync(path)) giveUp(`${path} is missing: run \`npm run build\` in that checkout`);
  return { ...own, name: `${own.name}, other checkout`, library: readFileSync(path, 'utf8') };
}

/** @type {(rig: import('../tab.mjs').Rig, contestants: Contestant[]) => Promise<number[][]>} */
async function timePages(rig, contestants) {
  const pages = [];
  for (let copy = 0; copy < COPIES; copy++) {
    for (const contestant of contestants) pages.push({ contestant, tab: await openTab(rig) });
  }
  const periods = await Promise.all(
    pages.map(async ({ contestant, tab }, index) => {
      await sleep(index * STAGGER_MS);
      return { contestant, ...(await timePeriod(tab, contestant)) };
    }),
  );
  return contestants.map((wanted) =>
    periods.filter(({ contestant }) => contestant === wanted).map(({ ms }) => ms),
  );
}

export async function measure() {
  const checkout = process.env.LOOPSCOPE_BENCH_BESIDE;
  const others = checkout
    ? [
        counterpart(checkout, WASM, 'loopscope.wasm.min.js'),
        counterpart(checkout, JS, 'loopscope.es5.min.js'),
      ]
    : [];
  const contestants = [FLOOR, WASM, JS, ...others, ...WITHOUT_CPU];
  await withRig(async (rig) => {
    const [empty, ...readings] = await timePages(rig, [EMPTY, ...contestants]);
    const perMinute = (/** @type {number} */ ms) => ((ms - median(empty)) * 60_000) / PERIOD_MS;
    const typical = readings.map((pages) => perMinute(median(pages)));
    const [floor, wasm, js, otherWasm, otherJs] = typical;
    printTable(
      `Main-thread ms above an empty page, the median of ${COPIES} pages`,
      contestants.map(({ name }, index) => ({
        Contestant: name,
        'A minute': typical[index].toFixed(1),
        'Each page': readings[index].map((ms) => perMinute(ms).toFixed(1)).join(', '),
        'Against the floor': (typical[index] / floor).toFixed(2),
      })),
    );
    const isWithinTarget = Math.max(wasm, js) <= TARGET_RATIO * floor;
    printVerdict(`at most ${TARGET_RATIO} times the floor`, isWithinTarget);
    if (checkout) printVerdict('no worse than the other', wasm <= otherWasm && js <= otherJs);
  });
}
