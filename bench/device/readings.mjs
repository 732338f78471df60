// Reads the waits, in milliseconds, out of what each contestant uploaded.
import hdr from 'hdr-histogram-js';
import { trueWaits } from './truth.mjs';

/** @typedef {(bodies: string[], span: { from: number, to: number }) => number[]} Reader */

/**
 * Each sample at the top of its bucket, as HdrHistogram gives its percentiles.
 * @param {string} encoded counts of microseconds
 */
function samplesOf(encoded) {
  const histogram = hdr.decodeFromCompressedBase64(encoded);
  const { totalCount } = histogram;
  const atRank = (/** @type {number} */ rank) =>
    histogram.getValueAtPercentile((100 * (rank + 0.5)) / totalCount);
  return Array.from({ length: totalCount }, (_, rank) => atRank(rank) / 1000);
}

/** @type {Reader} */
export const readLoopscope = (bodies) =>
  bodies
    .flatMap((body) => JSON.parse(body).slices)
    .filter(({ context, signals }) => context.screen === 'measured' && signals.lag)
    .flatMap(({ signals }) => samplesOf(signals.lag.hdr));

/** @type {Reader} */
export const readPlainProbe = (bodies) =>
  bodies
    .flatMap((body) => JSON.parse(body).screens)
    .filter(({ screen }) => screen === 'measured')
    .flatMap(({ hdr }) => samplesOf(hdr));

/** @type {Reader} */
export const readArticleProbe = (bodies) =>
  bodies
    .flatMap((body) => body.split('\n'))
    .map((line) => JSON.parse(line))
    .filter(({ screen }) => screen === 'measured')
    .map(({ responseTimeMs }) => responseTimeMs);

/**
 * Boomerang gives no waits. These are what its log of long tasks implies, which is the best that
 * can be made of it.
 * @type {Reader}
 */
export function readBoomerang(bodies, { from, to }) {
  /** @type {{ s: string, d: string }[]} */
  const entries = bodies.flatMap((body) =>
    JSON.parse(new URLSearchParams(body).get('c.lt') ?? '[]'),
  );
  const tasks = entries.map(({ s, d }) => ({
    queued: parseInt(s, 36),
    end: parseInt(s, 36) + parseInt(d, 36),
  }));
  return trueWaits(tasks, from, to);
}
