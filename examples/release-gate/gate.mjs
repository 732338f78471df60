// Measures two builds of an app in throttled Chromium, and exits as `loopscope compare` does.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/chromium.mjs';
import { buildCommand, startCollector } from '../../scripts/lib/command.mjs';
import { measure } from './measure.mjs';

const RUNS = 5;
const EXIT_ERROR = 2;
const BUILDS = ['base', 'candidate'];

async function gate(store) {
  const command = buildCommand();
  const collector = await startCollector({ command, store, port: 0 });
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  for (let run = 1; run <= RUNS; run++) {
    // In turns, so that a machine that warms up or gets busy slows both alike.
    for (const build of run % 2 ? BUILDS : [...BUILDS].reverse()) {
      console.error(`Run ${run} of ${RUNS}: ${build}`);
      await measure(browser, collector.summariesUrl, build);
    }
  }
  await Promise.all([browser.close(), collector.stop()]);
  const args = [
    'compare',
    'build=base',
    'build=candidate',
    '--where',
    'phase=measured',
    '--format',
    'markdown',
  ];
  return spawnSync(command, [...args, '--store', store], { stdio: 'inherit' }).status ?? EXIT_ERROR;
}

const folder = mkdtempSync(join(tmpdir(), 'loopscope-gate-'));
// Left uncaught, an error would exit with 1 and pass for a regression.
const status = await gate(join(folder, 'lab.db')).catch((error) => {
  console.error(error);
  return EXIT_ERROR;
});
rmSync(folder, { recursive: true, force: true });
process.exit(status);
