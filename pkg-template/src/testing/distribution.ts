// Merges the windows of a test run.
import { type Bucket, countOver, readHistogram } from '../histogram.js';
import type { Labels, SignalName, Summary, TimingSignal } from '../types.js';

export interface Selection {
  /** Default `lag`. A timing is `timing.NAME`. */
  signal?: SignalName | TimingSignal;
  /** Only the slices that have all these labels. */
  context?: Labels;
}

export interface Distribution {
  count: number;
  buckets: Bucket[];
  /** In milliseconds, for `percent` from 0 to 100. `NaN` without samples. */
  percentile(percent: number): number;
  max: number;
}

/** A rank that should be whole can come out a hair above, which would select the next sample. */
const ROUNDING_SLACK = 1e-7;

/** The selected samples of `summaries`. A summary that arrived twice counts once. */
export function distribution(summaries: readonly Summary[], selection?: Selection): Distribution {
  const { signal = 'lag', context = {} } = selection || {};
  const seen: Record<string, boolean> = {};
  const counts: Record<string, number> = {};
  summaries.forEach((summary) => {
    const id = summary.session + ':' + summary.seq;
    if (seen[id]) return;
    seen[id] = true;
    summary.slices.forEach((slice) => {
      const samples = slice.signals[signal];
      if (
        !samples ||
        Object.keys(context).some((key) => slice.context[key] !== String(context[key]))
      )
        return;
      readHistogram(samples.hdr).forEach(
        ({ ms, count }) => (counts[ms] = (counts[ms] || 0) + count),
      );
    });
  });
  const buckets = Object.keys(counts)
    .map((ms) => ({ ms: Number(ms), count: counts[ms]! }))
    .sort((a, b) => a.ms - b.ms);
  const count = countOver(buckets, -1);

  function percentile(percent: number): number {
    let left = Math.max(1, (percent * count) / 100 - ROUNDING_SLACK);
    const bucket = buckets.filter((each) => (left -= each.count) <= 0)[0];
    return bucket ? bucket.ms : NaN;
  }

  return { count, buckets, percentile, max: percentile(100) };
}
