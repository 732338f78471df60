// Adds up the `lag` and timings of one video view, which starts and ends in the middle of windows.
import { type Bucket, countOver, readHistogram } from '../../histogram.js';
import { assign } from '../../labels.js';
import type { SignalSummary, Summary } from '../../types.js';
import { lagBuckets, type LagTimes, lagTimes } from '../lag-times.js';
import { timingName } from '../timings.js';

/** In milliseconds. */
interface Percentiles {
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

/** The `lag` of a view so far. */
export interface ViewFigures extends LagTimes, Percentiles {
  /** From 0 to 1. */
  busyShare: number;
  /** Seconds an hour. */
  hangRate: number;
}

/** The timings that have ended during a view, by name. */
export type ViewTimings = Record<string, (Percentiles & { count: number }) | undefined>;

export interface View {
  /** Ignores a window from before the view and one of another session. */
  add(summary: Summary): void;
  /** Nothing until there is a sample. */
  figures(): ViewFigures | undefined;
  timings(): ViewTimings;
}

/**
 * Counts by signal and bucket top. For `lag` they are observed milliseconds. A histogram has under
 * 2,600 buckets, however long the view.
 */
type Totals = Record<string, Record<string, number> | undefined>;

function addTo(totals: Totals, signal: string, ms: number | string, count: number): void {
  const counts = (totals[signal] ||= {});
  counts[ms] = (counts[ms] || 0) + count;
}

function totalsOf(summary: Summary): Totals {
  const totals: Totals = {};
  summary.slices.forEach((slice) => {
    const signals = slice.signals as Record<string, SignalSummary>;
    const add = (signal: string, buckets: Bucket[]): void =>
      buckets.forEach(({ ms, count }) => addTo(totals, signal, ms, count));
    add('lag', lagBuckets(slice, summary));
    Object.keys(signals)
      .filter(timingName)
      .forEach((signal) => add(signal, readHistogram(signals[signal]!.hdr)));
  });
  return totals;
}

function toBuckets(counts: Record<string, number> = {}): Bucket[] {
  return Object.keys(counts)
    .map((ms) => ({ ms: Number(ms), count: counts[ms]! }))
    .sort((a, b) => a.ms - b.ms);
}

/** `buckets` is not empty. */
function percentiles(buckets: Bucket[]): Percentiles {
  const total = countOver(buckets, -1);
  const at = (percent: number): number => {
    let index = 0;
    let passed = buckets[0]!.count;
    while (passed * 100 < total * percent && index + 1 < buckets.length) {
      index++;
      passed += buckets[index]!.count;
    }
    return buckets[index]!.ms;
  };
  return { p50: at(50), p90: at(90), p99: at(99), max: at(100) };
}

/** `open` is the window as it stood when the view began, so its samples are not the view's. */
export function createView(session: string, open: Summary | null): View {
  const totals: Totals = {};
  let before = open ? totalsOf(open) : {};
  const firstSeq = open ? open.seq : 0;

  return {
    add(summary) {
      if (summary.session !== session || summary.seq < firstSeq) return;
      const added = totalsOf(summary);
      Object.keys(added).forEach((signal) =>
        toBuckets(added[signal]).forEach(({ ms, count }) => {
          const gain = count - (before[signal]?.[ms] || 0);
          if (gain > 0) addTo(totals, signal, ms, gain);
        }),
      );
      before = {};
    },
    figures() {
      const buckets = toBuckets(totals.lag);
      const { observedMs, busyMs, hangMs } = lagTimes(buckets);
      if (!observedMs) return undefined;
      const busyShare = busyMs / observedMs;
      const hangRate = (3600 * hangMs) / observedMs;
      const times = { observedMs, busyMs, hangMs, busyShare, hangRate };
      return assign(times as ViewFigures, percentiles(buckets));
    },
    timings() {
      const timings = Object.create(null) as ViewTimings;
      Object.keys(totals)
        .filter(timingName)
        .forEach((signal) => {
          const buckets = toBuckets(totals[signal]);
          const { p50, p90, p99, max } = percentiles(buckets);
          timings[timingName(signal)!] = { count: countOver(buckets, -1), p50, p90, p99, max };
        });
      return timings;
    },
  };
}
