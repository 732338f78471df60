// Groups claims that overlap into stalls, and gives each moment of one to the best claim on it.
import type { Claim, HangSource } from './types.js';

/** Shorter work is no stall: the same limit as for long tasks and for the busy share. */
export const LEAST_STALL_MS = 50;

/** Spans and callbacks share a rank: they are claimed as they end, so the innermost comes first. */
const RANKS: HangSource[][] = [
  ['profile'],
  ['checkpoint'],
  ['span', 'callback'],
  ['animation-frame'],
  ['long-task'],
  ['stall'],
];
/** Sources disagree by this much on where a stall begins and ends. */
const LEAST_SHARE_MS = 3;

export interface Interval {
  startMs: number;
  endMs: number;
}

export interface Stall<T = Claim> extends Interval {
  /** In the order in which they were made. */
  claims: T[];
}

export interface Share {
  claim: Claim;
  blockedMs: number;
}

export function overlapMs(a: Interval, b: Interval): number {
  return Math.max(0, Math.min(a.endMs, b.endMs) - Math.max(a.startMs, b.startMs));
}

/** In order of time. */
export function groupIntoStalls<T extends Interval>(claims: T[]): Stall<T>[] {
  const intervals: Interval[] = [];
  const inOrder = claims.slice().sort((a, b) => a.startMs - b.startMs);
  inOrder.forEach(({ startMs, endMs }) => {
    const last = intervals[intervals.length - 1];
    if (last && startMs < last.endMs) last.endMs = Math.max(last.endMs, endMs);
    else intervals.push({ startMs, endMs });
  });
  return intervals.map(({ startMs, endMs }) => ({
    startMs,
    endMs,
    claims: claims.filter((claim) => claim.startMs >= startMs && claim.startMs < endMs),
  }));
}

/** The shares add up to no more than the stall. */
export function divideStall(stall: Stall, samples: Claim[]): Share[] {
  const claims = samples.concat(stall.claims);
  const shares: Share[] = [];
  let unclaimed: Interval[] = [stall];
  function award(claim: Claim): void {
    const rest: Interval[] = [];
    let blockedMs = 0;
    unclaimed.forEach((free) => {
      const { startMs, endMs } = free;
      blockedMs += overlapMs(free, claim);
      if (startMs < claim.startMs) rest.push({ startMs, endMs: Math.min(endMs, claim.startMs) });
      if (endMs > claim.endMs) rest.push({ startMs: Math.max(startMs, claim.endMs), endMs });
    });
    unclaimed = rest;
    if (blockedMs >= LEAST_SHARE_MS) shares.push({ claim, blockedMs });
  }
  RANKS.forEach((sources) =>
    claims.filter(({ source }) => sources.indexOf(source) >= 0).forEach(award),
  );
  return shares;
}
