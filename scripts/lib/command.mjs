// Builds the `loopscope` command, and runs its collector.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { run, runAsync } from './run.mjs';
import { rustEnvironment, TARGET_FOLDER } from './toolchain.mjs';

/** A program to take in place of building one, such as a packed release. */
const PREBUILT = process.env.LOOPSCOPE_COMMAND;

/** @param {'dev' | 'release'} profile */
function buildPlan(profile) {
  const options = ['--locked', '-p', 'loopscope', '--profile', profile];
  return {
    args: ['build', ...options, '--target-dir', TARGET_FOLDER],
    program: resolve(TARGET_FOLDER, profile === 'dev' ? 'debug' : profile, 'loopscope'),
  };
}

/**
 * The dev profile is quick enough for a demo, builds sooner, and shares its work with the tests.
 * @param {'dev' | 'release'} [profile]
 * @returns {string} The program's path.
 */
export function buildCommand(profile = 'dev') {
  if (PREBUILT) return resolve(PREBUILT);
  const { args, program } = buildPlan(profile);
  run('cargo', args, { env: rustEnvironment() });
  return program;
}

/** As `buildCommand`, but in silence, and with the processor time that other work leaves. */
export async function buildCommandInBackground() {
  if (PREBUILT) return resolve(PREBUILT);
  const { args, program } = buildPlan('dev');
  await runAsync('cargo', [...args, '--quiet'], { env: rustEnvironment(), isBackground: true });
  return program;
}

/**
 * @typedef {object} Collector
 * @property {number | undefined} pid
 * @property {string} dashboardUrl
 * @property {string} summariesUrl
 * @property {Promise<unknown>} ended
 * @property {() => Promise<unknown>} stop
 */

/**
 * Runs `loopscope serve` on loopback until it is stopped or this process exits.
 * @param {{ command: string, store: string, port: number, token?: string, args?: string[],
 *   env?: NodeJS.ProcessEnv }} options
 * @returns {Promise<Collector>} Rejects with the command's own message if it cannot start.
 */
export async function startCollector({ command, store, port, token = '', args = [], env }) {
  const child = spawn(
    command,
    ['serve', '--listen', `127.0.0.1:${port}`, '--store', store, ...args],
    {
      stdio: ['ignore', 'pipe', 'pipe'],
      // The user's own token is for a collector on the network; here it would only make the
      // dashboard ask for a password.
      env: { LOOPSCOPE_LOG_LEVEL: 'warn', ...process.env, ...env, LOOPSCOPE_TOKEN: token },
    },
  );
  // Whatever it acknowledged is on the disk, so it need not be waited for.
  const kill = () => void child.kill('SIGKILL');
  process.once('exit', kill);
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (chunk) => (complaint += chunk));
  const ended = once(child, 'close').then(() => {
    process.off('exit', kill);
    return complaint.trim();
  });

  for await (const line of createInterface({ input: child.stdout })) {
    const summariesUrl = /^Collector: (\S+)/.exec(line)?.[1];
    if (!summariesUrl) continue;
    child.stdout.resume();
    child.stderr.removeAllListeners('data').on('data', (chunk) => process.stderr.write(chunk));
    const stop = () => {
      kill();
      return ended;
    };
    return {
      pid: child.pid,
      summariesUrl,
      dashboardUrl: new URL('/', summariesUrl).href,
      ended,
      stop,
    };
  }
  throw new Error(await ended);
}
