// Merges one signal's samples over windows and contexts.
import { type Bucket, countOver } from './histogram.js';
import type { Labels, SignalName, Summary } from './types.js';

export interface MergedSamples {
  count: number;
  buckets: Bucket[];
  /** In milliseconds, for `percent` from 0 to 100. `NaN` without samples. */
  percentile(percent: number): number;
}

/** A rank that should be whole can come out a hair above, which would select the next sample. */
const ROUNDING_SLACK = 1e-7;

/** Of the slices that have all the labels of `context`. */
export function mergeSamples(
  summaries: readonly Summary[],
  signal: string,
  context: Labels,
  read: (hdr: string) => Bucket[],
): MergedSamples {
  const counts: Record<string, number> = {};
  summaries.forEach(({ slices }) =>
    slices.forEach((slice) => {
      const samples = slice.signals[signal as SignalName];
      const differs = (key: string): boolean => slice.context[key] !== String(context[key]);
      if (!samples || Object.keys(context).some(differs)) return;
      read(samples.hdr).forEach(({ ms, count }) => (counts[ms] = (counts[ms] || 0) + count));
    }),
  );
  const buckets = Object.keys(counts)
    .map((ms) => ({ ms: Number(ms), count: counts[ms]! }))
    .sort((a, b) => a.ms - b.ms);
  const count = countOver(buckets, -1);

  function percentile(percent: number): number {
    let left = Math.max(1, (percent * count) / 100 - ROUNDING_SLACK);
    const bucket = buckets.filter((each) => (left -= each.count) <= 0)[0];
    return bucket ? bucket.ms : NaN;
  }

  return { count, buckets, percentile };
}
