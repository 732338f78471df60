// How long `npm start` takes to show the demo and the dashboard, in a fresh clone with empty tool,
// cargo and npm caches: HEAD beside the commit in LOOPSCOPE_BENCH_COMMIT, by default the release.
// Both sides use Rust if rustup has it already, and install it otherwise.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { giveUp, output, ROOT, run } from '../scripts/lib/run.mjs';
import { CACHE } from '../scripts/lib/toolchain.mjs';
import { printTable, printVerdict } from './device/figures.mjs';

const RELEASE = '774c134';
/** What would point a clone back at this checkout, or at something already built. */
const INHERITED = /^(npm_(package|lifecycle|config_local)|INIT_CWD|CARGO_TARGET_DIR|LOOPSCOPE_)/;

/** @param {string} folder Where the empty caches go. */
function freshEnvironment(folder) {
  // Cargo's settings are no cache, and may name the only registry that this machine reaches.
  const settings = join(process.env.CARGO_HOME || join(homedir(), '.cargo'), 'config.toml');
  if (existsSync(settings)) cpSync(settings, join(folder, 'cargo/config.toml'));
  const path = (process.env.PATH ?? '').split(delimiter);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name))),
    PATH: path.filter((each) => !each.startsWith(CACHE) && !each.startsWith(ROOT)).join(delimiter),
    LOOPSCOPE_CACHE: join(folder, 'tools'),
    CARGO_HOME: join(folder, 'cargo'),
    CONDA_PKGS_DIRS: join(folder, 'conda'),
    npm_config_cache: join(folder, 'npm'),
    DEMO_STORE: join(folder, 'demo.db'),
    PORT: '0',
    COLLECTOR_PORT: '0',
  };
}

/**
 * @param {string} revision
 * @param {NodeJS.ProcessEnv} [variables]
 * @returns {Promise<Record<string, number>>} The seconds until `demo` and `dashboard` answered.
 */
export async function timeStart(revision, variables) {
  const commit = output('git', ['rev-parse', revision]) ?? giveUp(`git knows no ${revision}`);
  const folder = mkdtempSync(join(tmpdir(), 'loopscope-bench-start-'));
  const cwd = join(folder, 'clone');
  run('git', ['clone', '--quiet', '--no-checkout', ROOT, cwd]);
  run('git', ['checkout', '--quiet', '--detach', commit], { cwd });
  const env = { ...freshEnvironment(folder), ...variables };

  const began = performance.now();
  const npm = spawn('npm', ['start'], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(npm, 'close');
  /** @type {Record<string, number>} */
  const seconds = {};
  try {
    for await (const line of createInterface({ input: npm.stdout })) {
      const [, page, url] = /^The (demo|dashboard) is at (\S+)/.exec(line) ?? [];
      if (!page) continue;
      if (!(await fetch(url)).ok) throw new Error(`the ${page} of ${revision} does not answer`);
      seconds[page] = (performance.now() - began) / 1000;
      if (seconds.demo && seconds.dashboard) return seconds;
    }
    throw new Error(`\`npm start\` of ${revision} ended`);
  } finally {
    npm.stdout.resume();
    npm.kill();
    await closed;
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function measure() {
  const other = process.env.LOOPSCOPE_BENCH_COMMIT || RELEASE;
  // HEAD goes first, so that whatever a mirror or the disk has cached since helps the other side.
  const [now, before] = [await timeStart('HEAD'), await timeStart(other)];
  printTable(
    '`npm start` on a fresh machine',
    ['demo', 'dashboard'].map((page) => ({
      'Seconds to the': page,
      HEAD: now[page].toFixed(0),
      [`Commit ${other}`]: before[page].toFixed(0),
      'Times as quick': (before[page] / now[page]).toFixed(1),
    })),
  );
  printVerdict(`the demo shows in half the time of ${other}`, 2 * now.demo <= before.demo);
}
