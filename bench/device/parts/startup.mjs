// What it costs to load a contestant, start it and have its first report, each time in a new
// process with no cache.
import { setTimeout as sleep } from 'node:timers/promises';
import { ARTICLE, BOOMERANG, BOTH_ENGINES, EMPTY, JS, PLAIN, WASM } from '../contestants.mjs';
import { median, printTable, printVerdict } from '../figures.mjs';
import { openTab, THROTTLED, withRig } from '../tab.mjs';
import { longestTaskMs } from '../trace.mjs';

const LOOPSCOPES = [WASM, JS, BOTH_ENGINES];
const CONTESTANTS = [EMPTY, ...LOOPSCOPES, BOOMERANG, ARTICLE, PLAIN];
const RUNS = 5;
const TARGET_TASK_MS = 50;
const START_MS = 500;
const REPORT_MS = 200;
/** So that the first report has samples in it. */
const SAMPLE_INTERVAL_MS = 100;

/**
 * @param {import('../tab.mjs').Rig} rig
 * @param {import('../contestants.mjs').Contestant} contestant
 * @param {number} rate
 */
async function launch(rig, contestant, rate) {
  const tab = await openTab(rig);
  await tab.throttle(rate);
  let totalMs = 0;
  const longestMs = await longestTaskMs(tab, async () => {
    const before = await tab.taskMs();
    await tab.enter(
      contestant,
      contestant === ARTICLE ? {} : { sampleIntervalMs: SAMPLE_INTERVAL_MS },
    );
    await sleep(START_MS);
    await tab.runTask('contestant.report()');
    await sleep(REPORT_MS);
    totalMs = (await tab.taskMs()) - before;
  });
  await tab.close();
  return { contestant, rate, totalMs, longestMs };
}

export const measure = () =>
  withRig(async (rig) => {
    /** @type {Awaited<ReturnType<typeof launch>>[]} */
    const launches = [];
    // In turns, so that a slow spell of the machine falls on all alike.
    for (let run = 0; run < RUNS; run++) {
      for (const rate of [1, THROTTLED])
        for (const each of CONTESTANTS) launches.push(await launch(rig, each, rate));
    }
    /** @type {(contestant: object, rate: number, figure: 'totalMs' | 'longestMs') => number} */
    const typical = (contestant, rate, figure) =>
      median(
        launches
          .filter((each) => each.contestant === contestant && each.rate === rate)
          .map((each) => each[figure]),
      );

    const rows = CONTESTANTS.map((each) => ({
      Contestant: each.name,
      'In all': typical(each, 1, 'totalMs').toFixed(1),
      'Longest task': typical(each, 1, 'longestMs').toFixed(1),
      'In all, throttled': typical(each, THROTTLED, 'totalMs').toFixed(1),
      'Longest task, throttled': typical(each, THROTTLED, 'longestMs').toFixed(1),
    }));
    printTable(
      `Start-up and the first report: main-thread ms, the median of ${RUNS} launches`,
      rows,
    );
    printVerdict(
      `no task of ${TARGET_TASK_MS} ms at start-up, throttled`,
      LOOPSCOPES.every((each) => typical(each, THROTTLED, 'longestMs') < TARGET_TASK_MS),
    );
  });
