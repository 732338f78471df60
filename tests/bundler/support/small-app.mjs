// A project of two files and a dependency, and a run of what a bundler makes of it.
import { readFileSync } from 'node:fs';
import { setImmediate as endOfTask } from 'node:timers/promises';
import { runInContext } from 'node:vm';
import { Page } from '../../support/simulated-page.mjs';

const DIST = new URL('../../../dist/', import.meta.url);
const HANGS = readFileSync(new URL('loopscope.hangs.min.js', DIST), 'utf8');

export const FILES = {
  'src/main.js': `import { each } from 'library';
import { parseCatalog } from './catalog.js';

register(function drawHome() {
  return each([100, 200], parseCatalog);
});
`,
  // As an editor on Windows saves it.
  'src/catalog.js': `\ufeff// 📺

export function parseCatalog(ms) {
  block(ms);
  return ms + 1;
}
`.replaceAll('\n', '\r\n'),
  'node_modules/library/index.js': 'export function each(list, work) { return list.map(work); }',
};

/** What a probe sends after the built script's `drawHome` has run, on a simulated page. */
export async function summariesFrom(code) {
  const page = new Page();
  page.evaluate(HANGS);
  let drawHome;
  Object.assign(page.window, { block: page.block, register: (given) => (drawHome = given) });
  runInContext(code, page.window, { filename: 'https://tv.example/renamed.js?v=2' });
  const { probe, summaries } = page.start({ plugins: [page.window.Loopscope.hangs()] });
  await endOfTask();
  await page.idle(0);
  drawHome();
  await endOfTask();
  probe.stop();
  return summaries;
}
