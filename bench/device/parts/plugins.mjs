// What the viewer's plugins cost with the core: on an idle page, and for each key press.
import { setTimeout as sleep } from 'node:timers/promises';
import { EMPTY, FLOOR } from '../contestants.mjs';
import { median, printTable, printVerdict } from '../figures.mjs';
import { beginWithPlugins, showTiles } from '../in-page/plugins.mjs';
import { loopscope } from '../libraries.mjs';
import { spentMs } from '../period.mjs';
import { openTab, withRig } from '../tab.mjs';

/** @typedef {import('../contestants.mjs').Contestant} Contestant */
/** @typedef {import('../tab.mjs').Tab} Tab */

const COPIES = 3;
/** Just past the warm-up of `cpu`. */
const WARM_UP_MS = 55_000;
const IDLE_MS = 120_000;
const PRESSES = 100;
const PRESS_GAP_MS = 300;
/** What the last press sets off ends within this time: its timing, its label and its redraws. */
const AFTERMATH_MS = 5000;
const TARGET_RATIO = 1.5;
const TARGET_PRESS_MS = 0.5;

const MEASURING = ['autoContext', 'interactions', 'playback'];
const SCRIPTS = ['context', 'interactions', 'playback', 'overlay'];

/** @type {(name: string, engine: string, plugins: string[]) => Contestant} */
const withPlugins = (name, engine, plugins) => ({
  name,
  library: [engine, ...SCRIPTS].map((part) => loopscope(`loopscope.${part}.min.js`)).join('\n'),
  begin: beginWithPlugins,
  options: { plugins },
});
const CORE = withPlugins('wasm, no plugin', 'wasm', []);
const SHIPPED = [
  withPlugins('wasm, three plugins', 'wasm', MEASURING),
  withPlugins('ES5, three plugins', 'es5', MEASURING),
  withPlugins('wasm, and the overlay', 'wasm', [...MEASURING, 'overlay']),
  withPlugins('ES5, and the overlay', 'es5', [...MEASURING, 'overlay']),
];
const CONTESTANTS = [EMPTY, FLOOR, CORE, ...SHIPPED];

/** @param {Tab} tab */
async function pressKeys(tab) {
  for (let press = 0; press < PRESSES; press++) {
    const gap = sleep(PRESS_GAP_MS);
    for (const type of ['rawKeyDown', 'keyUp']) {
      await tab.send('Input.dispatchKeyEvent', { type, key: 'ArrowRight' });
    }
    await gap;
  }
  await sleep(AFTERMATH_MS);
}

/** @type {(tab: Tab, contestant: Contestant) => Promise<{ minuteMs: number, pressMs: number }>} */
async function timePage(tab, contestant) {
  await tab.evaluate(`(${showTiles})()`);
  const uploads = await tab.enter(contestant);
  await sleep(WARM_UP_MS);
  // A report in two minutes is more than its due, which is one in five.
  const idleMs = await spentMs(tab, () =>
    Promise.all([tab.runTask('contestant.report()'), sleep(IDLE_MS)]),
  );
  const beganMs = Date.now();
  const busyMs = await spentMs(tab, () => pressKeys(tab));
  // Without what the page would have spent in that time anyway.
  const pressesMs = busyMs - (idleMs * (Date.now() - beganMs)) / IDLE_MS;

  await tab.runTask('contestant.report()');
  await sleep(1000);
  const hasTimings = uploads.some(({ body }) => body.includes('timing.key-to-screen'));
  if (SHIPPED.includes(contestant) && !hasTimings) {
    throw new Error(`${contestant.name} timed no press`);
  }
  return { minuteMs: (idleMs * 60_000) / IDLE_MS, pressMs: pressesMs / PRESSES };
}

/** @param {import('../tab.mjs').Rig} rig */
async function runPages(rig) {
  const tabs = [];
  for (let index = 0; index < CONTESTANTS.length * COPIES; index++) tabs.push(await openTab(rig));
  const contestantOf = (/** @type {number} */ index) => CONTESTANTS[index % CONTESTANTS.length];
  // Staggered, or every page would want the processor at the same moments.
  const readings = await Promise.all(
    tabs.map((tab, index) => sleep(index * 131).then(() => timePage(tab, contestantOf(index)))),
  );
  return CONTESTANTS.map((contestant) => {
    const own = readings.filter((_, index) => contestantOf(index) === contestant);
    return {
      contestant,
      minuteMs: median(own.map(({ minuteMs }) => minuteMs)),
      pressMs: median(own.map(({ pressMs }) => pressMs)),
    };
  });
}

export const measure = () =>
  withRig(async (rig) => {
    const [empty, floor, ...others] = await runPages(rig);
    const figures = [floor, ...others].map(({ contestant, minuteMs, pressMs }) => ({
      contestant,
      minuteMs: minuteMs - empty.minuteMs,
      ratio: (minuteMs - empty.minuteMs) / (floor.minuteMs - empty.minuteMs),
      pressMs: pressMs - empty.pressMs,
    }));
    printTable(
      `Plugins: main-thread ms above a page with no probe, the median of ${COPIES} pages`,
      figures.map(({ contestant, minuteMs, ratio, pressMs }) => ({
        Contestant: contestant.name,
        'An idle minute': minuteMs.toFixed(1),
        'Against the floor': ratio.toFixed(2),
        'A key press': pressMs.toFixed(2),
      })),
    );
    console.log(`\nA press costs the page itself ${empty.pressMs.toFixed(2)} ms.`);
    for (const { contestant, ratio, pressMs } of figures.slice(2)) {
      const { name } = contestant;
      printVerdict(`${name}: idle, at most ${TARGET_RATIO} times the floor`, ratio <= TARGET_RATIO);
      printVerdict(`${name}: a press under ${TARGET_PRESS_MS} ms`, pressMs < TARGET_PRESS_MS);
    }
  });
