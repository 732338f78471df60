// Runs other programs for the project's scripts.
import { spawn, spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { setPriority } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));

const LOWEST_PRIORITY = 19;

/**
 * Progress goes to standard error, which leaves standard output to `npm pack --json` and the like.
 * @param {string} message
 */
export function say(message) {
  console.error(`loopscope: ${message}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function giveUp(message) {
  say(message);
  process.exit(1);
}

/**
 * Runs a program in the project's root, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
    ...options,
  });
  if (status !== 0)
    giveUp(`\`${program} ${args.join(' ')}\` failed${error ? `: ${error.message}` : ''}`);
}

/**
 * As `run`, but this process goes on meanwhile, and ends the program if it exits first.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions & { isBackground?: boolean }} [options] A
 *   program in the background gets only the processor time that others leave.
 * @returns {Promise<void>}
 */
export function runAsync(program, args, { isBackground, ...options } = {}) {
  const child = spawn(program, args, { cwd: ROOT, stdio: ['ignore', 2, 2], ...options });
  if (isBackground && child.pid) setPriority(child.pid, LOWEST_PRIORITY);
  const kill = () => void child.kill();
  process.once('exit', kill);
  const failed = `\`${program} ${args.join(' ')}\` failed`;
  return new Promise((resolve) => {
    child.on('error', (error) => giveUp(`${failed}: ${error.message}`));
    child.on('exit', (status) => {
      process.off('exit', kill);
      if (status !== 0) giveUp(failed);
      resolve();
    });
  });
}

/**
 * What a program prints, or `undefined` if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function output(program, args, env) {
  const { status, stdout } = spawnSync(program, args, { cwd: ROOT, env, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * The full path of a program on `PATH`.
 * @param {string} name
 */
export function which(name) {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
