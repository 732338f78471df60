// `node bench/device-cost.mjs [SECONDS]`: the probe's main-thread time at its default settings, against a floor.
//
// The floor is a page that sets the same timers, messages, microtasks and frames, with empty bodies. It replays what
// the shipped script asked for on a simulated clock with the same random numbers, so no page is luckier than another.
// All pages run side by side, each in a process of its own, and an empty page's time is taken off the others'.
// @ts-check
/// <reference lib="dom" />
import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../tests/support/chromium.mjs';
import { startServer } from '../tests/support/server.mjs';
import { Page, seededRandom } from '../tests/support/simulated-page.mjs';

const TARGET_RATIO = 1.25;
const SEED = 1;
const COPIES = 3;
/** Covers loading and the short first window. */
const START_MS = 31_000;
const STEADY_MS = 1000 * Number(process.argv[2] ?? 90);
const FLUSH_INTERVAL_MS = 300_000;
const APP = { name: 'bench', version: '1' };

/** @typedef {{ kind: string, delayMs: number, next: Step[] }} Step a callback, and the callbacks that it queues */

/** What the probe queues, without what it cancels. */
async function recordSchedule() {
  // On a clock that stands still during a task, the probe would give `cpu` up and set none of its timers.
  const page = new Page({ seed: SEED, clockReadMs: 0.005 });
  const { device } = page;
  const queue = device.queue.bind(device);
  /** @type {Step[]} */
  const first = [];
  let queuedHere = first;
  /** @type {(page: Page, kind: string, delayMs: number, callback: () => void) => number} */
  device.queue = (owner, kind, delayMs, callback) => {
    const siblings = queuedHere;
    return queue(owner, kind, delayMs, () => {
      const step = { kind, delayMs, next: [] };
      siblings.push(step);
      queuedHere = step.next;
      callback();
    });
  };
  const { summaries } = page.start();
  // Beyond the end, so that the timers which are armed ahead are in it too.
  await page.idle(START_MS + STEADY_MS + 60_000);
  const closesMs = summaries.map(({ start, durationMs }) => start + durationMs - summaries[0].start);
  return { first, steadyCloses: closesMs.filter((at) => at > START_MS && at < START_MS + STEADY_MS).length };
}

/**
 * Runs in the floor page.
 * @param {Step[]} first
 */
function replay(first) {
  const { port1, port2 } = new MessageChannel();
  const resolved = Promise.resolve();
  const nothing = () => {};
  /** @type {Step[]} */
  let afterMessage = [];
  port1.onmessage = () => {
    queueAll(afterMessage);
    resolved.then(nothing);
  };
  /** @param {Step[]} steps */
  function queueAll(steps) {
    for (const { kind, delayMs, next } of steps) {
      if (kind === 'timer') setTimeout(() => queueAll(next), delayMs);
      else if (kind === 'frame') requestAnimationFrame(() => queueAll(next));
      else {
        afterMessage = next;
        port2.postMessage(0);
      }
    }
  }
  queueAll(first);
}

const { first, steadyCloses } = await recordSchedule();
const probe = (/** @type {string} */ script) => ({
  html: `<script src="/dist/${script}"></script>`,
  begin: `Math.random = (${seededRandom})(${SEED});
    window.probe = Loopscope.start({ app: ${JSON.stringify(APP)}, sink: Loopscope.httpSink('/v1/summaries') })`,
});
const KINDS = {
  empty: { html: '', begin: '' },
  floor: { html: `<script>var first = ${JSON.stringify(first)}</script>`, begin: `(${replay})(first)` },
  wasm: probe('loopscope.wasm.min.js'),
  js: probe('loopscope.es5.min.js'),
};

const server = await startServer({
  pages: Object.fromEntries(Object.entries(KINDS).map(([kind, { html }]) => [`/${kind}`, html])),
});
const browser = await launchChromium();

/** @param {keyof typeof KINDS} kind */
async function open(kind) {
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(`${server.url}/${kind}`);
  const devtools = await context.newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  return { kind, devtools };
}

/**
 * Milliseconds of main-thread time in each phase.
 * @param {Awaited<ReturnType<typeof open>>} page
 */
async function measure({ kind, devtools }) {
  async function readMs() {
    const { metrics } = await devtools.send('Performance.getMetrics');
    return 1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN);
  }
  /** @type {(expression: string, waitMs: number) => Promise<number>} */
  const phase = async (expression, waitMs) => {
    const before = await readMs();
    if (expression) {
      // In a task of the page's own, since the metric leaves out much of what DevTools runs.
      await devtools.send('Runtime.evaluate', { expression: `setTimeout(function () { ${expression} })` });
    }
    await sleep(waitMs);
    return (await readMs()) - before;
  };
  return {
    kind,
    start: await phase(`${KINDS[kind].begin};`, START_MS),
    steady: await phase('', STEADY_MS),
    close: await phase('if (window.probe) probe.flush()', 1000),
  };
}

try {
  const pages = [];
  const kinds = /** @type {(keyof typeof KINDS)[]} */ (Object.keys(KINDS));
  for (let copy = 0; copy < COPIES; copy++) for (const kind of kinds) pages.push(await open(kind));
  // Staggered, or every page would want the processor at the same moments.
  const results = await Promise.all(pages.map((page, index) => sleep(index * 370).then(() => measure(page))));
  if (server.summaries.length < 4 * COPIES) throw new Error('not every probe delivered its summaries');

  /** @type {(kind: string, phase: 'start' | 'steady' | 'close') => number} */
  const medianMs = (kind, phase) =>
    results
      .filter((result) => result.kind === kind)
      .map((result) => result[phase])
      .sort((a, b) => a - b)[COPIES >> 1];
  const round = (/** @type {number} */ value) => Number(value.toFixed(2));
  const floorMs = medianMs('floor', 'steady') - medianMs('empty', 'steady');

  /** @param {string} kind */
  function row(kind) {
    const steadyMs = medianMs(kind, 'steady') - medianMs('empty', 'steady');
    const closeMs = medianMs(kind, 'close') - medianMs('floor', 'close');
    const closesOwed = STEADY_MS / FLUSH_INTERVAL_MS - steadyCloses;
    return {
      'first 31 s, ms': round(medianMs(kind, 'start') - medianMs('empty', 'start')),
      'then, ms a minute': round((steadyMs * 60_000) / STEADY_MS),
      ratio: round(steadyMs / floorMs),
      'one summary, ms': round(closeMs),
      'ratio with a summary every 5 min': round((steadyMs + closesOwed * closeMs) / floorMs),
    };
  }
  console.log(`Chromium ${browser.version()}, ${STEADY_MS / 1000} s, the median of ${COPIES} pages of each kind.`);
  console.log(`Windows that closed in that time: ${steadyCloses}. The target is a ratio of ${TARGET_RATIO} at most.`);
  console.table(Object.fromEntries(['floor', 'wasm', 'js'].map((kind) => [kind, row(kind)])));
} finally {
  await Promise.all([browser.close(), server.close()]);
}
