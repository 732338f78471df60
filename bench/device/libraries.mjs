// The script that each contestant ships, as a team that minds its size would build it.
import { buildSync } from 'esbuild';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { minify } from 'terser';
import { ROOT, run, say } from '../../scripts/lib/run.mjs';
import { unlessUpToDate } from '../../scripts/lib/stamp.mjs';

const read = (/** @type {string} */ path) => readFileSync(join(ROOT, path), 'utf8');
const shrink = async (/** @type {string} */ code) => (await minify(code)).code ?? '';

/** @param {string} script */
export const loopscope = (script) => read(`dist/${script}`);

/**
 * The core and Continuity and no other plugin, without the debugging code that Boomerang's own
 * build removes.
 */
export async function boomerang() {
  await unlessUpToDate('bench/node_modules/.loopscope-stamp', ['bench/package-lock.json'], () => {
    say('installing the peers');
    run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: join(ROOT, 'bench') });
  });
  const source = ['boomerang.js', 'plugins/continuity.js', 'plugins/zzz-last-plugin.js']
    .map((file) => read(`bench/node_modules/boomerangjs/${file}`))
    .join('\n')
    .replace(/\/\* BEGIN_DEBUG \*\/[^]*?\/\* END_DEBUG \*\//g, '');
  return (
    (await minify(source, { compress: { pure_funcs: ['BOOMR.debug', 'debug', 'debugLog'] } }))
      .code ?? ''
  );
}

export const datadogLogs = () => read('node_modules/@datadog/browser-logs/bundle/datadog-logs.js');

/** The two functions that the probe calls. A bundler cannot shake the rest out of the package. */
export function hdrHistogram() {
  const contents = `import { build, encodeIntoCompressedBase64 } from 'hdr-histogram-js';
    window.hdr = { build, encodeIntoCompressedBase64 };`;
  return shrink(
    buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, write: false }).outputFiles[0]
      .text,
  );
}
