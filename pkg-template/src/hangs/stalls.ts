// Groups claims that overlap into stalls, and gives each moment of a stall to the best claim on it.
import type { Claim, HangSource } from './types.js';

/** Spans and callbacks share a rank: they are claimed as they end, so the innermost comes first. */
const RANKS: HangSource[][] = [
  ['profile'],
  ['span', 'callback'],
  ['animation-frame'],
  ['long-task'],
  ['stall'],
];
/** Sources disagree by this much on where a stall begins and ends. */
const LEAST_SHARE_MS = 3;

export interface Stall {
  startMs: number;
  endMs: number;
  /** In the order in which they were made. */
  claims: Claim[];
}

export interface Share {
  claim: Claim;
  blockedMs: number;
}

/** In order of time. */
export function groupIntoStalls(claims: Claim[]): Stall[] {
  const stalls: Stall[] = [];
  const inOrder = claims.slice().sort((a, b) => a.startMs - b.startMs);
  inOrder.forEach(({ startMs, endMs }) => {
    const last = stalls[stalls.length - 1];
    if (last && startMs < last.endMs) last.endMs = Math.max(last.endMs, endMs);
    else stalls.push({ startMs, endMs, claims: [] });
  });
  stalls.forEach((stall) => {
    stall.claims = claims.filter(
      ({ startMs }) => startMs >= stall.startMs && startMs < stall.endMs,
    );
  });
  return stalls;
}

/** The shares add up to no more than the stall. */
export function divideStall(stall: Stall, samples: Claim[]): Share[] {
  const claims = samples.concat(stall.claims);
  const shares: Share[] = [];
  let unclaimed = [{ from: stall.startMs, to: stall.endMs }];
  function award(claim: Claim): void {
    const rest: typeof unclaimed = [];
    let blockedMs = 0;
    unclaimed.forEach(({ from, to }) => {
      blockedMs += Math.max(0, Math.min(to, claim.endMs) - Math.max(from, claim.startMs));
      if (from < claim.startMs) rest.push({ from, to: Math.min(to, claim.startMs) });
      if (to > claim.endMs) rest.push({ from: Math.max(from, claim.endMs), to });
    });
    unclaimed = rest;
    if (blockedMs >= LEAST_SHARE_MS) shares.push({ claim, blockedMs });
  }
  RANKS.forEach((sources) =>
    claims.filter(({ source }) => sources.indexOf(source) >= 0).forEach(award),
  );
  return shares;
}
