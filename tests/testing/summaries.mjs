// Makes summaries with known samples, encoded by an independent HdrHistogram implementation.
import hdr from 'hdr-histogram-js';
import { deflateSync, inflateSync } from 'node:zlib';

const COMPRESSED_COOKIE = 0x1c849314;

export function histogramOf(samplesMs) {
  const histogram = hdr.build({
    highestTrackableValue: 60_000_000,
    numberOfSignificantValueDigits: 2,
  });
  for (const ms of samplesMs) histogram.recordValue(Math.round(ms * 1000));
  return histogram;
}

/** Level 0 gives one stored block, as the probe writes. */
export function encode(samplesMs, level = 0) {
  const deflated = Buffer.from(hdr.encodeIntoCompressedBase64(histogramOf(samplesMs)), 'base64');
  const stream = deflateSync(inflateSync(deflated.subarray(8)), { level });
  const header = Buffer.alloc(8);
  header.writeUInt32BE(COMPRESSED_COOKIE);
  header.writeUInt32BE(stream.length, 4);
  return Buffer.concat([header, stream]).toString('base64');
}

export const repeat = (count, ms) => Array(count).fill(ms);

export function sliceOf(samplesMs, context = {}, signal = 'lag') {
  return {
    context,
    activeMs: 1000,
    signals: { [signal]: { count: samplesMs.length, hdr: encode(samplesMs) } },
  };
}

let seq = 0;

export function summaryOf(slices, fields = {}) {
  const dropped = { hidden: 0, gap: 0, gapMs: 0 };
  return {
    v: 1,
    session: 'a',
    seq: seq++,
    probe: { sampleIntervalMs: 10 },
    slices,
    dropped,
    ...fields,
  };
}
