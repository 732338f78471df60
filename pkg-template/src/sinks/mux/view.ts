// Adds up the `lag` of one video view, which starts and ends in the middle of windows.
import type { Bucket } from '../../histogram.js';
import type { Summary } from '../../types.js';
import { lagBuckets, type LagTimes, lagTimes } from '../lag-times.js';

/** The `lag` of a view so far. The percentiles and `max` are milliseconds. */
export interface ViewFigures extends LagTimes {
  /** From 0 to 1. */
  busyShare: number;
  /** Seconds an hour. */
  hangRate: number;
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

export interface View {
  /** Ignores a window from before the view and one of another session. */
  add(summary: Summary): void;
  /** Nothing until there is a sample. */
  figures(): ViewFigures | undefined;
}

/**
 * Observed milliseconds by bucket top. A histogram has under 2,600 buckets, however long the view.
 */
type Totals = Record<string, number>;

function addTo(totals: Totals, summary: Summary): Totals {
  summary.slices.forEach((slice) =>
    lagBuckets(slice, summary).forEach(({ ms, count }) => (totals[ms] = (totals[ms] || 0) + count)),
  );
  return totals;
}

/** `open` is the window as it stood when the view began, so its samples are not the view's. */
export function createView(session: string, open: Summary | null): View {
  const totals: Totals = {};
  let before = open ? addTo({}, open) : {};
  const firstSeq = open ? open.seq : 0;

  return {
    add(summary) {
      if (summary.session !== session || summary.seq < firstSeq) return;
      const added = addTo({}, summary);
      Object.keys(added).forEach((ms) => {
        const gain = added[ms]! - (before[ms] || 0);
        if (gain > 0) totals[ms] = (totals[ms] || 0) + gain;
      });
      before = {};
    },
    figures() {
      const buckets: Bucket[] = Object.keys(totals)
        .map((ms) => ({ ms: Number(ms), count: totals[ms]! }))
        .sort((a, b) => a.ms - b.ms);
      const { observedMs, busyMs, hangMs } = lagTimes(buckets);
      if (!observedMs) return undefined;
      const percentile = (percent: number): number => {
        let index = 0;
        let passedMs = buckets[0]!.count;
        while (passedMs * 100 < observedMs * percent && index + 1 < buckets.length) {
          index++;
          passedMs += buckets[index]!.count;
        }
        return buckets[index]!.ms;
      };
      return {
        observedMs,
        busyMs,
        hangMs,
        busyShare: busyMs / observedMs,
        hangRate: (3600 * hangMs) / observedMs,
        p50: percentile(50),
        p90: percentile(90),
        p99: percentile(99),
        max: percentile(100),
      };
    },
  };
}
