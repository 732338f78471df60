// @ts-check
// Bundles the demo as a team would its own app: minified, with `loopscope-bundler` and source maps.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run, say } from '../lib/run.mjs';
import { unlessUpToDate } from '../lib/stamp.mjs';

/** Leaves out the bundlers that only its tests need. Where those are installed, so is the rest. */
async function installBundlerPlugin() {
  if (existsSync(join(ROOT, 'bundler/node_modules/.loopscope-stamp'))) return;
  await unlessUpToDate('bundler/node_modules/.demo-stamp', ['bundler/package-lock.json'], () => {
    say('installing the npm packages of bundler/');
    const flags = ['--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
    run('npm', ['ci', ...flags], { cwd: join(ROOT, 'bundler') });
  });
}

/**
 * @param {string} [collector] Gets the source map.
 * @returns {Promise<string>} The script.
 */
export async function bundleDemo(collector) {
  await installBundlerPlugin();
  // Late, because `npm start` loads this module before any package is installed.
  const { build } = await import('esbuild');
  const { default: loopscope } = await import('../../bundler/src/index.js');
  const { name, version } = JSON.parse(readFileSync(join(ROOT, 'www/app.json'), 'utf8'));
  const upload = collector ? { collector, app: name, version, token: '' } : undefined;
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['www/js/app.js'],
    // Nothing is written. The map's paths are relative to this.
    outfile: 'app.js',
    write: false,
    // Its paths are for checking types. The bundle takes the built package.
    tsconfigRaw: {},
    bundle: true,
    // Names are kept, for the overlay has no source map.
    minifySyntax: true,
    minifyWhitespace: true,
    target: 'es5',
    sourcemap: 'external',
    plugins: [loopscope.esbuild(upload && { upload })],
  });
  return outputFiles.filter(({ path }) => path.endsWith('.js'))[0].text;
}
