// The benchmark's synthetic fleet: 28 days of `loopscope simulate --long-tail`.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** One to five windows, and now and then the report of a crash. */
const SUMMARIES_A_SESSION = 3.02;

/** The fleet's two commonest versions, and its commonest model. */
export const VERSIONS = ['3.25.0', '3.26.0'];
export const MODEL = 'UN43ZU1000FXZA';

/**
 * Writes about `count` summaries as JSON Lines.
 * @param {string} command
 * @param {number} count
 * @param {string} path
 */
export function writeFleet(command, count, path) {
  const sessions = String(Math.round(count / SUMMARIES_A_SESSION));
  const fleet = ['--long-tail', '--sessions', sessions, '--until', '2026-03-01'];
  execFileSync(command, ['simulate', ...fleet, '--output', path]);
}

/**
 * The summaries in a file, with every window opening now, as in live traffic.
 * @param {string} path
 */
export function liveSummaries(path) {
  const text = readFileSync(path, 'latin1').replace(/"start":[\d.]+/g, `"start":${Date.now()}`);
  return text
    .trimEnd()
    .split('\n')
    .map((line) => Buffer.from(line, 'latin1'));
}
