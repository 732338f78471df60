// What a program costs, read from Linux's /proc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const TICKS_A_SECOND = 100;

/** @typedef {{ seconds: number, cpuSeconds: number, megabytes: number, stdout: string }} Cost */

/**
 * The processor time of a process or, with `ofChildren`, of its children that have ended.
 * @param {number | 'self' | undefined} pid
 */
export function cpuSeconds(pid, ofChildren = false) {
  if (pid === undefined) return 0;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  const first = ofChildren ? 13 : 11;
  return (Number(fields[first]) + Number(fields[first + 1])) / TICKS_A_SECOND;
}

/** @param {number | undefined} pid */
export function peakMegabytes(pid) {
  return (
    Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1000
  );
}

/**
 * Runs a program to its end. It must succeed.
 * @param {string} program
 * @param {string[]} args
 * @param {number[]} [goodCodes] The exit codes that are no failure.
 * @returns {Promise<Cost>}
 */
export async function costOf(program, args, goodCodes = [0]) {
  const [began, cpuBefore] = [performance.now(), cpuSeconds('self', true)];
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (printed.stdout += chunk));
  child.stderr.setEncoding('utf8');
  child.stderr.on('data', (chunk) => (printed.stderr = (printed.stderr + chunk).slice(-2000)));
  let megabytes = 0;
  const watch = setInterval(() => (megabytes = Math.max(megabytes, peakMegabytes(child.pid))), 10);
  child.once('exit', () => clearInterval(watch));
  const [code] = await once(child, 'close');
  if (!goodCodes.includes(code)) throw new Error(`${args.join(' ')}: ${printed.stderr}`);
  const seconds = (performance.now() - began) / 1000;
  return {
    seconds,
    cpuSeconds: cpuSeconds('self', true) - cpuBefore,
    megabytes,
    stdout: printed.stdout,
  };
}

/**
 * The run with the middle time.
 * @param {number} runs
 * @param {() => Promise<Cost>} run
 */
export async function medianRun(runs, run) {
  const costs = [];
  while (costs.length < runs) costs.push(await run());
  return /** @type {Cost} */ (costs.sort((a, b) => a.seconds - b.seconds)[runs >> 1]);
}

/** @param {Omit<Cost, 'stdout'>} cost */
export function describe({ seconds, cpuSeconds, megabytes }) {
  return `${seconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} s of CPU, ${megabytes.toFixed(0)} MB`;
}

/** A folder that goes when this process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'loopscope-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
