// Takes a page through one whole reporting period.
import { setTimeout as sleep } from 'node:timers/promises';
import { ARTICLE } from './contestants.mjs';
import { sum } from './figures.mjs';

/** @typedef {import('./contestants.mjs').Contestant} Contestant */
/** @typedef {import('./tab.mjs').Tab} Tab */

export const PERIOD_MS = 300_000;
/** Main-thread time may be so many times the floor's. */
export const TARGET_RATIO = 1.25;
/** Just past the warm-up of `cpu`, so that the period holds one of its later samples, as most do. */
const WARM_UP_MS = 55_000;
/** The period starts this long after a report, which leaves that one out and takes the next in. */
const UPLOAD_MS = 2000;

/**
 * Takes a contestant to the start of a reporting period. The function that it returns tells what
 * has been sent since.
 * @param {Tab} tab
 * @param {Contestant} contestant
 */
export async function settle(tab, contestant) {
  const uploads = await tab.enter(contestant, { isEven: true });
  await sleep(WARM_UP_MS);
  // This one has no period, and a report would be a sixth sample.
  if (contestant !== ARTICLE) await tab.runTask('contestant.report()');
  await sleep(UPLOAD_MS);
  uploads.length = 0;
  return () => {
    if (contestant.library && !uploads.length) throw new Error(`${contestant.name} sent nothing`);
    return { requests: uploads.length, bytes: sum(uploads.map(({ bytes }) => bytes)) };
  };
}

/** @type {(tab: Tab, work: () => Promise<unknown>) => Promise<number>} */
export async function spentMs(tab, work) {
  const before = await tab.taskMs();
  await work();
  return (await tab.taskMs()) - before;
}

/**
 * @param {Tab} tab
 * @param {Contestant} contestant
 */
export async function timePeriod(tab, contestant) {
  const sent = await settle(tab, contestant);
  return { ms: await spentMs(tab, () => sleep(PERIOD_MS)), ...sent() };
}
