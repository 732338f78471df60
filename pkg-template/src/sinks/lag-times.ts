// Turns `lag` samples into times, which add up across windows and devices.
import { type Bucket, countOver, readHistogram } from '../histogram.js';
import type { Slice, Summary } from '../types.js';

const BUSY_OVER_MS = 50;
const HANG_OVER_MS = 250;

export type LagTimes = {
  /** The time that the samples stand for. */
  observedMs: number;
  /** The part of it in which a task would have waited over 50 ms. */
  busyMs: number;
  /** The part of it in which a task would have waited over 250 ms. */
  hangMs: number;
};

/**
 * Each `count` is the milliseconds that the bucket's samples stand for, so windows of any interval
 * can be joined.
 */
export function lagBuckets(slice: Slice, summary: Summary): Bucket[] {
  const { lag } = slice.signals;
  const buckets = lag ? readHistogram(lag.hdr) : [];
  return buckets.map(({ ms, count }) => ({ ms, count: count * summary.probe.sampleIntervalMs }));
}

export function lagTimes(buckets: Bucket[]): LagTimes {
  return {
    observedMs: countOver(buckets, -1),
    busyMs: countOver(buckets, BUSY_OVER_MS),
    hangMs: countOver(buckets, HANG_OVER_MS),
  };
}
