// Merges the windows of a test run.
import { readHistogram } from '../histogram.js';
import { type MergedSamples, mergeSamples } from '../merge-samples.js';
import type { Labels, SignalName, Summary, TimingSignal } from '../types.js';

export interface Selection {
  /** Default `lag`. A timing is `timing.NAME`. */
  signal?: SignalName | TimingSignal;
  /** Only the slices that have all these labels. */
  context?: Labels;
}

export interface Distribution extends MergedSamples {
  max: number;
}

/** The selected samples of `summaries`. A summary that arrived twice counts once. */
export function distribution(summaries: readonly Summary[], selection?: Selection): Distribution {
  const { signal = 'lag', context = {} } = selection || {};
  const seen: Record<string, boolean> = {};
  const distinct = summaries.filter(({ session, seq }) => {
    const id = session + ':' + seq;
    return !seen[id] && (seen[id] = true);
  });
  const { count, buckets, percentile } = mergeSamples(distinct, signal, context, readHistogram);
  return { count, buckets, percentile, max: percentile(100) };
}
