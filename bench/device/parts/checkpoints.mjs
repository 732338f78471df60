// What the checkpoints of `loopscope-bundler` cost an app: size, render time, and time in a stall.
import { gzipSync } from 'node:zlib';
import { kilobytes, percentile, printTable, printVerdict } from '../figures.mjs';

/** @param {string} path The tests' helpers have no types, so they are not imported by name. */
const fromTests = (path) => import(new URL(`../../../tests/${path}`, import.meta.url).href);
const { buildApp, pageWith, POLYFILLS, readDriver } = await fromTests('bundler/support/apps.mjs');
const { visitPages } = await fromTests('engines/visit.mjs');

const APPS = ['react', 'blits'];
const ENGINES = [
  { engine: 'chromium', isEs5: false },
  { engine: 'chromium53', isEs5: true },
];
/** The second plain copy shows how far two runs of the same code differ. */
const VARIANTS = {
  plain: { build: 'plain', hasProbe: false },
  'plain again': { build: 'plain', hasProbe: false },
  'no probe': { build: 'app', hasProbe: false },
  'hangs()': { build: 'app', hasProbe: true },
};
const PROBE = ['/dist/loopscope.min.js', '/dist/loopscope.hangs.min.js', '/start.js'];
const START = `Loopscope.start({
  app: { name: 'bench', version: '1' }, sink: function () {}, persist: false,
  plugins: [Loopscope.hangs({ profile: false })] })`;
const MOST_RENDER_RATIO = 1.05;
const MOST_SIZE_RATIO = 1.05;
const MOST_STALL_RATIO = 1.02;

/** @param {number} ratio */
const asChange = (ratio) => `${ratio < 1 ? '' : '+'}${((ratio - 1) * 100).toFixed(1)}%`;
/** @param {number[]} times Other programs only ever add to them, so the fastest say most. */
const undisturbed = (times) => percentile(times, 20);
/** @param {string} code */
const gzipped = (code) => gzipSync(code, { level: 9 }).length;

/** @type {(app: string, isEs5: boolean, options: unknown) => Promise<string>} */
const codeOf = async (app, isEs5, options) => (await buildApp(app, { isEs5, options })).code;

async function measureSize() {
  const rows = [];
  let isMet = true;
  for (const app of APPS) {
    const plain = gzipped(await codeOf(app, false, false));
    const own = gzipped(await codeOf(app, false, {}));
    const all = gzipped(await codeOf(app, false, { dependencies: true }));
    isMet &&= own / plain <= MOST_SIZE_RATIO;
    rows.push({
      app,
      'plain, KB': kilobytes(plain),
      "the app's own code": asChange(own / plain),
      'dependencies too': asChange(all / plain),
    });
  }
  printTable('Gzipped size with checkpoints', rows);
  printVerdict('the bundle is at most 5% larger', isMet);
}

/**
 * Runs each variant in a frame of one page, in turns.
 * @param {string} app
 * @param {{ engine: string, isEs5: boolean }} target
 * @returns {Promise<Record<'render' | 'stall', number[][]>>} Milliseconds, by variant and turn.
 */
async function timeVariants(app, { engine, isEs5 }) {
  /** @type {Record<string, string>} */
  const pages = {
    '/plain.js': await codeOf(app, isEs5, false),
    '/app.js': await codeOf(app, isEs5, {}),
    '/polyfills.js': isEs5 ? POLYFILLS : ';',
    '/start.js': START,
    '/driver.js': readDriver('timing.js'),
  };
  const frames = Object.values(VARIANTS).map(({ build, hasProbe }, index) => {
    pages[`/${index}`] = pageWith(['/polyfills.js', `/${build}.js`, ...(hasProbe ? PROBE : [])]);
    return `<iframe src="/${index}"></iframe>`;
  });
  pages['/'] = pageWith(['/harness.js', '/driver.js']) + frames.join('');
  const { facts, errors } = await visitPages(engine, '/', pages);
  if (errors.length) throw new Error(errors.join('\n'));
  return facts;
}

export async function measure() {
  await measureSize();
  /** @type {Record<string, { rows: Record<string, string>[], worst: number }>} */
  const results = { render: { rows: [], worst: 0 }, stall: { rows: [], worst: 0 } };
  for (const app of APPS) {
    for (const target of ENGINES) {
      const times = await timeVariants(app, target);
      for (const work of /** @type {const} */ (['render', 'stall'])) {
        const [plain, ...others] = times[work];
        const ratios = others.map((turns) => undisturbed(turns) / undisturbed(plain));
        const names = Object.keys(VARIANTS).slice(1);
        results[work].worst = Math.max(results[work].worst, ...ratios.slice(1));
        results[work].rows.push({
          app,
          engine: target.engine,
          'plain, ms': undisturbed(plain).toFixed(1),
          ...Object.fromEntries(names.map((name, index) => [name, asChange(ratios[index])])),
        });
      }
    }
  }
  printTable('Time to render new pages of titles', results.render.rows);
  printVerdict('rendering is at most 5% slower', results.render.worst <= MOST_RENDER_RATIO);
  printTable('Time of a fixed sum, during which stacks are taken', results.stall.rows);
  printVerdict('a stall is at most 2% longer', results.stall.worst <= MOST_STALL_RATIO);
}
