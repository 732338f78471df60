// Installs what is missing and builds what is stale. It starts with nothing but Node's own modules.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { giveUp, ROOT, run, say } from './run.mjs';
import { unlessUpToDate } from './stamp.mjs';

const LEAST_NODE = 20;

export async function prepare() {
  if (parseInt(process.versions.node) < LEAST_NODE)
    giveUp(`Node.js ${LEAST_NODE} or later is needed: get it from https://nodejs.org.`);
  await unlessUpToDate('node_modules/.loopscope-stamp', ['package-lock.json'], () => {
    // npm runs the `prepare` script after an install of its own, and that must not start another.
    if (
      process.env.npm_lifecycle_event === 'prepare' &&
      existsSync(join(ROOT, 'node_modules/esbuild'))
    )
      return;
    say('installing npm packages');
    run('npm', ['install', '--ignore-scripts', '--no-save', '--include=dev', '--no-dry-run']);
  });
  const { build } = await import('../build/index.mjs');
  await build();
}
