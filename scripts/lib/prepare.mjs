// Installs what is missing and builds what is stale. It starts with nothing but Node's own modules.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installBindgen } from './bindgen.mjs';
import { giveUp, ROOT, runAsync, say } from './run.mjs';
import { unlessUpToDate } from './stamp.mjs';

const LEAST_NODE = 20;

function installDevDependencies() {
  return unlessUpToDate('node_modules/.loopscope-stamp', ['package-lock.json'], async () => {
    // npm runs the `prepare` script after an install of its own, and that must not start another.
    const isAfterInstall = process.env.npm_lifecycle_event === 'prepare';
    if (isAfterInstall && existsSync(join(ROOT, 'node_modules/esbuild'))) return;
    say('installing npm packages');
    const flags = '--ignore-scripts --no-save --include=dev --no-dry-run --no-audit --no-fund';
    await runAsync('npm', ['install', ...flags.split(' ')]);
  });
}

export async function prepare() {
  if (parseInt(process.versions.node) < LEAST_NODE)
    giveUp(`Node.js ${LEAST_NODE} or later is needed: get it from https://nodejs.org.`);
  const packages = installDevDependencies();
  // It takes longest, so it starts now, and the build waits for it only where it needs it.
  const bindgen = installBindgen();
  await packages;
  const { build } = await import('../build/index.mjs');
  await Promise.all([build(), bindgen]);
}
