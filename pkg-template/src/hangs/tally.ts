// Adds up one window's blocked time by call stack, within fixed bounds.
import { toJson } from '../json.js';
import type { Labels } from '../types.js';
import type { Share } from './stalls.js';
import type { HangEvidence, HangFrame, HangStack, NamedStall } from './types.js';

const MAX_STACKS = 100;
const MAX_DEPTH = 24;
/** Of `MAX_DEPTH`, so many go to what the blamed function called. */
const MAX_CALLEES = 8;
/** The core's limit of 16,384, less room for the fields around the lists. */
const MAX_CHARS = 16300;

interface Entry {
  key: string;
  frames: HangFrame[];
  stack: HangStack;
  /** Which stall it last had a part in, and how long a part. */
  stallNumber: number;
  stallMs: number;
}

export interface Tally {
  /** Takes the shares of one stall. */
  add(shares: Share[], context: Labels): void;
  /** Returns the evidence, and begins again. */
  take(): HangEvidence;
  lastStall(): NamedStall | undefined;
}

export function createTally(): Tally {
  let entries: Entry[] = [];
  let otherMs = 0;
  let stallNumber = 0;
  let lastStall: NamedStall | undefined;

  const sortHeaviestFirst = (): Entry[] =>
    entries.sort((a, b) => b.stack.blockedMs - a.stack.blockedMs);

  function entryFor({ claim }: Share, context: Labels): Entry {
    const blamed = claim.blame ?? Math.max(0, claim.frames.length - 1);
    const end = Math.min(claim.frames.length, blamed + 1 + MAX_CALLEES);
    const start = Math.max(0, end - MAX_DEPTH);
    const frames = claim.frames.slice(start, end);
    const blame = blamed - start;
    const stack = {
      source: claim.source,
      frames: [],
      blame,
      context,
      blockedMs: 0,
      count: 0,
      longestMs: 0,
    };
    const key = toJson([stack, frames]);
    let entry = entries.filter((each) => each.key === key)[0];
    if (!entry) entries.push((entry = { key, frames, stack, stallNumber: 0, stallMs: 0 }));
    return entry;
  }

  return {
    add(shares, context) {
      stallNumber++;
      const durationMs = Math.round(shares.reduce((sum, share) => sum + share.blockedMs, 0));
      let heaviestMs = 0;
      shares.forEach((share) => {
        const entry = entryFor(share, context);
        if (entry.stallNumber !== stallNumber) {
          entry.stallNumber = stallNumber;
          entry.stallMs = 0;
          entry.stack.count++;
        }
        entry.stallMs += share.blockedMs;
        entry.stack.blockedMs += share.blockedMs;
        entry.stack.longestMs = Math.max(entry.stack.longestMs, Math.round(entry.stallMs));
        const blamed = entry.frames[entry.stack.blame];
        if (blamed && entry.stallMs > heaviestMs) {
          heaviestMs = entry.stallMs;
          lastStall = { name: blamed.name || '(anonymous)', durationMs };
        }
      });
      // The lightest go, not the latest: a heavy stack can turn up at the end of a window.
      sortHeaviestFirst()
        .splice(MAX_STACKS, entries.length)
        .forEach(({ stack }) => (otherMs += stack.blockedMs));
    },
    lastStall: () => lastStall,
    take() {
      const stacks: HangStack[] = [];
      let table: string[] = [];
      let stackChars = 0;
      sortHeaviestFirst().forEach(({ frames, stack }) => {
        const extended = table.slice();
        stack.blockedMs = Math.round(stack.blockedMs);
        stack.frames = frames.map((frame) => {
          const json = toJson(frame);
          const index = extended.indexOf(json);
          return index < 0 ? extended.push(json) - 1 : index;
        });
        const chars = stackChars + toJson(stack).length + 1;
        if (chars + extended.join().length > MAX_CHARS) {
          otherMs += stack.blockedMs;
        } else {
          stacks.push(stack);
          table = extended;
          stackChars = chars;
        }
      });
      const frames = table.map((json) => JSON.parse(json) as HangFrame);
      const evidence: HangEvidence = { v: 1, frames, stacks, otherMs: Math.round(otherMs) };
      entries = [];
      otherMs = 0;
      return evidence;
    },
  };
}
