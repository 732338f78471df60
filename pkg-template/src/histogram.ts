// Reads the histograms that the probe writes. The core does not include this.

export interface Bucket {
  /** The top of the bucket, as HdrHistogram reports it. A bucket is under 1% of its value wide. */
  ms: number;
  count: number;
}

const ZLIB_BLOCK_TYPE = 10;
const LAST_STORED_BLOCK = 1;
const COUNTS_START = 55;
const CHECKSUM_BYTES = 4;

/** Values under 256 have a bucket each. After that, each doubling is split into 128 buckets. */
function topMicros(index: number): number {
  const shift = Math.max(0, (index >> 7) - 1);
  return ((index - 128 * shift + 1) << shift) - 1;
}

/** The buckets of a signal's `hdr` that have samples, in ascending order. */
export function readHistogram(hdr: string): Bucket[] {
  if (hdr.indexOf('HISTF') !== 0 || atob(hdr).charCodeAt(ZLIB_BLOCK_TYPE) !== LAST_STORED_BLOCK) {
    throw new Error(
      'Loopscope: not a histogram as the probe writes it; read deflated ones with hdr-histogram-js',
    );
  }
  return readOwnHistogram(hdr);
}

/** As `readHistogram`, for one that comes straight from the probe. */
export function readOwnHistogram(hdr: string): Bucket[] {
  const bytes = atob(hdr);
  const buckets: Bucket[] = [];
  let index = 0;
  let zigZag = 0;
  let scale = 1;
  for (let at = COUNTS_START; at < bytes.length - CHECKSUM_BYTES; at++) {
    const byte = bytes.charCodeAt(at);
    zigZag += (byte & 0x7f) * scale;
    scale *= 128;
    if (byte & 0x80) continue;
    // Odd numbers are runs of empty buckets; even ones are counts.
    if (zigZag && zigZag % 2 === 0)
      buckets.push({ ms: topMicros(index) / 1000, count: zigZag / 2 });
    index += zigZag % 2 ? (zigZag + 1) / 2 : 1;
    zigZag = 0;
    scale = 1;
  }
  return buckets;
}

/** How many samples took longer than `ms`. */
export function countOver(buckets: Bucket[], ms: number): number {
  return buckets.reduce((sum, bucket) => sum + (bucket.ms > ms ? bucket.count : 0), 0);
}
