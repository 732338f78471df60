// Turns a summary into one vendor-neutral event for each slice. docs/sinks.md fixes the format:
// vendors store it.
import { readHistogram } from '../histogram.js';
import { toJson } from '../json.js';
import { assign } from '../labels.js';
import type { Labels, SignalSummary, Slice, Summary } from '../types.js';
import { lagBuckets, type LagTimes, lagTimes } from './lag-times.js';
import { timingName } from './timings.js';

export const EVENT_NAME = 'loopscope';
const FORMAT = 1;
/** Datadog wants keys under 50 characters. */
const MAX_KEY_CHARS = 49;
/**
 * Both vendors take about 250 values in an event, and their SDKs add some. Timings get figures
 * while the event stays under this many. All of them are in the record.
 */
const MAX_VALUES_WITH_TIMINGS = 180;
const VALUES_PER_TIMING = 7;

export type Fields = Record<string, string | number | boolean>;

export interface SliceEvent {
  fields: Fields & LagTimes;
  /** Objects of figures: `probe`, `dropped` and one for each signal. */
  figures: Record<string, Fields>;
  /** Figures by the name of the timing. */
  timings: Record<string, Fields>;
  /**
   * Objects of labels, the most useful first. Their keys may have been changed; `record` has the
   * originals.
   */
  labels: Record<string, Labels>;
  /**
   * JSON of all that an importer needs, except the histograms that `figures` has. As text, no
   * vendor reshapes or sums it.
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

function signalsOf(slice: Slice): Record<string, SignalSummary> {
  return slice.signals as Record<string, SignalSummary>;
}

function countValues(groups: Record<string, object>): number {
  return Object.keys(groups).reduce((sum, name) => sum + Object.keys(groups[name]!).length, 0);
}

/** Unlike percentiles, `sumMs` and `count` add up over events, and so give a true mean. */
function timingFigures({ count, p50, p75, p90, p99, max, hdr }: SignalSummary): Fields {
  const sumMs = readHistogram(hdr).reduce((sum, bucket) => sum + bucket.ms * bucket.count, 0);
  return { count, sumMs: Math.round(sumMs * 1000) / 1000, p50, p75, p90, p99, max };
}

function timingsOf(slice: Slice, valuesUsed: number): SliceEvent['timings'] {
  const signals = signalsOf(slice);
  const room = Math.max(MAX_VALUES_WITH_TIMINGS - valuesUsed, 0);
  const timings: SliceEvent['timings'] = {};
  Object.keys(signals)
    .filter(timingName)
    .slice(0, Math.floor(room / VALUES_PER_TIMING))
    .forEach((signal) => {
      timings[timingName(signal)!.slice(0, MAX_KEY_CHARS)] = timingFigures(signals[signal]!);
    });
  return timings;
}

function recordOf(summary: Summary, slice: Slice, index: number): string {
  const signals: Record<string, Partial<SignalSummary>> = {};
  Object.keys(slice.signals).forEach((name) => {
    signals[name] = assign({}, signalsOf(slice)[name]!);
    // An export would need a column for each timing, whose names only the app knows.
    if (!timingName(name)) delete signals[name].hdr;
  });
  const part = assign(assign({} as Summary, summary), {
    slices: [assign(assign({} as Slice, slice), { signals: signals as Slice['signals'] })],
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
    if (summary.cohort !== undefined) fields.cohort = summary.cohort;
    if (summary.ageMs !== undefined) fields.ageMs = summary.ageMs;
    const figures: SliceEvent['figures'] = { probe: summary.probe };
    Object.keys(slice.signals).forEach((name) => {
      if (!timingName(name)) figures[name] = signalsOf(slice)[name] as SignalSummary & Fields;
    });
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
    const timings = timingsOf(
      slice,
      countValues({ fields }) + countValues(figures) + countValues(labels),
    );
    return { fields, figures, timings, labels, record: recordOf(summary, slice, index) };
  });
}
