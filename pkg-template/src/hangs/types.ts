// The evidence in `summary.plugins.hangs`, and the claims from which it is made.
import type { Labels } from '../types.js';

/** Where a stack came from, best first. `stall` is blocked time that nothing names. */
export type HangSource =
  'profile' | 'checkpoint' | 'span' | 'callback' | 'animation-frame' | 'long-task' | 'stall';

/** A function, a span, or what called one. */
export interface HangFrame {
  name: string;
  /** Without credentials, query or fragment. */
  url?: string | undefined;
  /** Where the function begins, or from a checkpoint a place inside it. Both count from 1. */
  line?: number | undefined;
  column?: number | undefined;
  /** The same as an offset into the script, where the engine gives only that. */
  position?: number | undefined;
  /** Ties the script to its source map. */
  debugId?: string | undefined;
}

/** The blocked time of one call stack in one context. */
export interface HangStack {
  source: HangSource;
  /** Indexes into the evidence's `frames`, outermost first. */
  frames: number[];
  /** The place in `frames` of the one to blame. */
  blame: number;
  context: Labels;
  blockedMs: number;
  /** How many stalls it had a part in. */
  count: number;
  longestMs: number;
}

export interface HangEvidence {
  v: 1;
  frames: HangFrame[];
  stacks: HangStack[];
  /** The blocked time of the stacks that did not fit. */
  otherMs: number;
}

export interface NamedStall {
  /** What has most of the blame. A minified function has its minified name. */
  name: string;
  durationMs: number;
}

/** One source's account of a stretch of blocked time. Several may cover the same stretch. */
export interface Claim {
  source: HangSource;
  startMs: number;
  endMs: number;
  frames: HangFrame[];
  /** Default: the innermost frame. */
  blame?: number;
  /** Finer claims within this one, which are costly to work out. */
  samples?: (() => Claim[]) | undefined;
}

export type OnClaim = (claim: Claim) => void;
