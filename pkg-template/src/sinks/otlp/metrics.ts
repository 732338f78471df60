// Turns a summary into an OTLP request of delta metrics, named as `loopscope export` names them.
//
// The numbers are the field numbers of `metrics.proto` and `common.proto` in opentelemetry-proto.
import { type Bucket, countOver, readHistogram } from '../../histogram.js';
import type { Labels, SignalSummary, Summary } from '../../types.js';
import { lagBuckets, lagTimes } from '../lag-times.js';
import { attributesOf } from './attributes.js';
import { type Bytes, double, fixed64, message, sint, text, uint, varint } from './protobuf.js';

const DELTA = 1;

/** The buckets of each signal, by encoded attributes. Slices with equal attributes are joined. */
type Series = Record<string, Record<Bytes, { attributes: Labels; buckets: Bucket[] }>>;

function keyValues(field: number, labels: Labels): Bytes {
  const keyValue = (key: string): Bytes => text(1, key) + message(2, text(1, labels[key]!));
  return Object.keys(labels)
    .map((key) => message(field, keyValue(key)))
    .join('');
}

function collect(summary: Summary, by: readonly string[]): Series {
  const series: Series = {};
  summary.slices.forEach((slice) => {
    const signals = slice.signals as Record<string, SignalSummary>;
    Object.keys(signals).forEach((name) => {
      // The two engines do the work of `cpu` at different speeds.
      const attributes = attributesOf(name === 'cpu' ? by.concat('engine') : by, summary, slice);
      // `lag` counts milliseconds, so that sets which sample at different rates add up.
      const buckets =
        name === 'lag' ? lagBuckets(slice, summary) : readHistogram(signals[name]!.hdr);
      const ofSignal = (series[name] ||= {});
      const point = (ofSignal[keyValues(1, attributes)] ||= { attributes, buckets: [] });
      point.buckets = point.buckets.concat(buckets);
    });
  });
  return series;
}

/** The figures of an `ExponentialHistogramDataPoint`. Each bucket moves whole, by its top value. */
function histogramFields(buckets: Bucket[], scale: number): Bytes {
  const indexOf = (ms: number): number => Math.ceil((Math.log(ms) / Math.LN2) * (1 << scale)) - 1;
  const whole = buckets.map(({ ms, count }) => ({ ms, count: Math.round(count) }));
  const positive = whole.filter(({ ms }) => ms > 0).sort((a, b) => a.ms - b.ms);
  const offset = positive[0] ? indexOf(positive[0].ms) : 0;
  const counts: number[] = [];
  let sum = 0;
  positive.forEach(({ ms, count }) => {
    const at = indexOf(ms) - offset;
    while (counts.length <= at) counts.push(0);
    counts[at]! += count;
    sum += ms * count;
  });
  const total = countOver(whole, -1);
  const zeroCount = total - countOver(whole, 0);
  const positiveBuckets = sint(1, offset) + message(2, counts.map(varint).join(''));
  return (
    fixed64(4, total) +
    double(5, sum) +
    sint(6, scale) +
    fixed64(7, zeroCount) +
    message(8, positiveBuckets)
  );
}

/** An `ExportMetricsServiceRequest`. Empty if the summary has nothing to tell. */
export function toRequest(summary: Summary, by: readonly string[], scale: number): Bytes {
  // A clock that has not been set can put the start before 1970.
  const startMs = Math.max(summary.start, 1);
  const endMs = startMs + Math.max(summary.durationMs, 1);
  const times = fixed64(2, startMs * 1e6) + fixed64(3, endMs * 1e6);
  const series = collect(summary, by);

  const metric = (name: string, unit: string, data: Bytes): Bytes =>
    message(2, text(1, 'loopscope.' + name) + text(3, unit) + data);
  const counterPoint = (attributes: Labels, value: number): Bytes =>
    message(1, keyValues(7, attributes) + times + double(4, value));
  const counter = (name: string, unit: string, points: Bytes): Bytes =>
    metric(name, unit, message(7, points + uint(2, DELTA) + uint(3, 1)));
  const pointsOf = (signal: string, encode: (labels: Labels, of: Bucket[]) => Bytes): Bytes =>
    Object.keys(series[signal]!)
      .map((key) => series[signal]![key]!)
      .map(({ attributes, buckets }) => encode(attributes, buckets))
      .join('');

  let metrics = '';
  Object.keys(series).forEach((signal) => {
    const points = pointsOf(signal, (attributes, buckets) =>
      message(1, keyValues(1, attributes) + times + histogramFields(buckets, scale)),
    );
    metrics += metric(signal, 'ms', message(10, points + uint(2, DELTA)));
  });
  if (series.lag) {
    (['observed', 'busy', 'hang'] as const).forEach((name) => {
      const points = pointsOf('lag', (attributes, buckets) =>
        counterPoint(attributes, lagTimes(buckets)[`${name}Ms`]),
      );
      metrics += counter(name, 'ms', points);
    });
  }
  if (summary.unclean) {
    const attributes = attributesOf(by, summary, summary.slices[0]!);
    metrics += counter('unclean', '{session}', counterPoint(attributes, 1));
  }

  const resource = message(1, keyValues(1, { 'service.name': summary.app.name }));
  const scope = message(1, text(1, 'loopscope'));
  return metrics && message(1, resource + message(2, scope + metrics));
}
