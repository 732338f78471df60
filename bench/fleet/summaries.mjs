// The benchmark's synthetic fleet: 28 days of `loopscope simulate --long-tail`.
import { execFileSync } from 'node:child_process';
import { open } from 'node:fs/promises';

/** One to five windows, and now and then the report of a crash. */
const SUMMARIES_A_SESSION = 3.02;
const MOST_POSTS = 100_000;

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
 * The first summaries in a file, with every window opening now, as in live traffic.
 * @param {string} path
 */
export async function liveSummaries(path) {
  const summaries = [];
  const start = `"start":${Date.now()}`;
  const file = await open(path);
  for await (const line of file.readLines()) {
    if (summaries.push(Buffer.from(line.replace(/"start":[\d.]+/, start))) === MOST_POSTS) break;
  }
  await file.close();
  return summaries;
}
