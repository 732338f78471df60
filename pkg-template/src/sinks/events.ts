// Turns a summary into one vendor-neutral event for each slice. docs/sinks.md fixes the format:
// vendors store it.
import { toJson } from '../json.js';
import { assign } from '../labels.js';
import type { Labels, SignalSummary, Slice, Summary } from '../types.js';
import { lagBuckets, type LagTimes, lagTimes } from './lag-times.js';

export const EVENT_NAME = 'loopscope';
const FORMAT = 1;
/** Datadog wants keys under 50 characters. */
const MAX_KEY_CHARS = 49;

export type Fields = Record<string, string | number | boolean>;

export interface SliceEvent {
  fields: Fields & LagTimes;
  /** Objects of figures: `probe`, `dropped` and one for each signal. */
  figures: Record<string, Fields>;
  /**
   * Objects of labels, the most useful first. Their keys may have been changed; `record` has the
   * originals.
   */
  labels: Record<string, Labels>;
  /**
   * JSON of all that an importer needs, except the histograms. As text, no vendor reshapes or sums
   * it.
   */
  record: string;
}

/** A dot in a key would nest in Datadog, and most other punctuation needs escaping in a query. */
function withPlainKeys(labels: object | undefined): Labels {
  const plain: Labels = {};
  Object.keys(labels || {}).forEach((key) => {
    plain[key.replace(/[^\w-]/g, '_').slice(0, MAX_KEY_CHARS)] = (labels as Labels)[key]!;
  });
  return plain;
}

function recordOf(summary: Summary, slice: Slice, index: number): string {
  const signals: Record<string, Partial<SignalSummary>> = {};
  Object.keys(slice.signals).forEach((name) => {
    signals[name] = assign({}, (slice.signals as Record<string, SignalSummary>)[name]!);
    delete signals[name].hdr;
  });
  const part = assign(assign({} as Summary, summary), {
    slices: [assign(assign({} as Slice, slice), { signals })],
  });
  if (index) delete part.plugins;
  return toJson({
    format: FORMAT,
    slice: index,
    sliceCount: summary.slices.length,
    summary: part,
  });
}

export function toEvents(summary: Summary): SliceEvent[] {
  return summary.slices.map((slice, index) => {
    const fields = assign<Fields>(
      {
        format: FORMAT,
        session: summary.session,
        seq: summary.seq,
        slice: index,
        sliceCount: summary.slices.length,
        activeMs: slice.activeMs,
      },
      lagTimes(lagBuckets(slice, summary)),
    ) as Fields & LagTimes;
    const figures = assign<SliceEvent['figures']>(
      { probe: summary.probe },
      slice.signals as SliceEvent['figures'],
    );
    // What belongs to the whole window goes on one event, so that a sum over events counts it once.
    if (!index) {
      fields.durationMs = summary.durationMs;
      if (summary.unclean) fields.unclean = true;
      figures.dropped = summary.dropped || {};
    }
    const labels = {
      app: withPlainKeys(summary.app),
      device: withPlainKeys(summary.device),
      context: withPlainKeys(slice.context),
      tags: withPlainKeys(summary.tags),
    };
    return { fields, figures, labels, record: recordOf(summary, slice, index) };
  });
}
