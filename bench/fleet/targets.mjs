// What the stores must show, and whether a run of `scale` shows it.
import { printVerdict } from '../device/figures.mjs';
import { MODEL, VERSIONS } from './summaries.mjs';

/** The size at which the limits hold. */
export const FULL_SIZE = 1_000_000;
export const BY_MODEL = 'report --by model';
const PAGE_SECONDS = 1;
const LEAST_SHARE_OF_RATE = 0.8;

/** @type {Record<string, { seconds: number, megabytes: number } | null>} With their limits. */
export const QUESTIONS = {
  report: null,
  [BY_MODEL]: { seconds: 3, megabytes: 400 },
  [`${BY_MODEL} --limit 10`]: null,
  [`report --by screen --where model=${MODEL} --since 2026-02-22`]: null,
  [`compare ${VERSIONS.join(' ')}`]: { seconds: 3, megabytes: 400 },
  tiers: { seconds: 3, megabytes: 400 },
  hangs: { seconds: 3, megabytes: 400 },
  insights: { seconds: 20, megabytes: 600 },
};

/** @typedef {Record<string, import('./cost.mjs').Cost>} Answers By question. */

/**
 * @param {string} target
 * @param {string[]} misses
 */
function judge(target, misses) {
  printVerdict(target + (misses.length ? ` (${misses.join('; ')})` : ''), misses.length === 0);
}

/** @param {Answers} answers */
export function judgeLimits(answers) {
  for (const [question, limit] of Object.entries(QUESTIONS)) {
    const { seconds, megabytes } = answers[question];
    if (!limit) continue;
    const isMet = seconds <= limit.seconds && megabytes <= limit.megabytes;
    printVerdict(`${question} in ${limit.seconds} s and ${limit.megabytes} MB`, isMet);
  }
}

/**
 * @param {string} when
 * @param {Record<string, number>} pages
 */
export function judgePages(when, pages) {
  const slow = Object.keys(pages).filter((page) => pages[page] > PAGE_SECONDS);
  judge(`a first view of any page in ${PAGE_SECONDS} s, ${when}`, slow);
}

/**
 * @param {Answers} small
 * @param {Answers} large
 * @param {number} growth Of the data.
 */
export function judgeGrowth(small, large, growth) {
  const growsFaster = (/** @type {string} */ question) =>
    large[question].seconds > growth * small[question].seconds ||
    large[question].megabytes > growth * small[question].megabytes;
  judge('time and memory grow no faster than the data', Object.keys(small).filter(growsFaster));
}

/**
 * @param {string} name
 * @param {Answers} server
 * @param {Answers} sqlite
 */
export function judgeServer(name, server, sqlite) {
  const questions = Object.keys(sqlite);
  const ratio = (/** @type {string} */ each) => server[each].seconds / sqlite[each].seconds;
  const slower = questions.filter((each) => ratio(each) > 1);
  judge(
    `${name} is no slower than SQLite`,
    slower.map((each) => `${each}: ${ratio(each).toFixed(1)} times`),
  );
  const different = questions.filter((each) => server[each].stdout !== sqlite[each].stdout);
  judge(`${name} gives the same output`, different);
}

/**
 * @param {string} work
 * @param {number} rate
 * @param {number} otherRate
 */
export function judgeRate(work, rate, otherRate) {
  const [share, least] = [rate / otherRate, LEAST_SHARE_OF_RATE];
  const target = `${work} keeps ${100 * least}% of the other build's rate`;
  printVerdict(`${target} (${Math.round(100 * share)}%)`, share >= least);
}
