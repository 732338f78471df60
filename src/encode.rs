//! Writes buckets in HdrHistogram's compressed V2 form.
//!
//! The library's serializer does not fit the size budget: see `src/README.md`. A test shows
//! that the bytes are the same. The zlib stream is one stored block, so the device carries no
//! deflate code.

use crate::counts::Bucket;

/// Everything before the counts, with zeros for the lengths.
#[rustfmt::skip]
const HEAD: [u8; 55] = [
    0x1c, 0x84, 0x93, 0x14, 0, 0, 0, 0,    // compressed cookie; length of the zlib stream
    0x78, 0x01, 0x01, 0, 0, 0, 0,          // zlib header; one stored block; its length, twice
    0x1c, 0x84, 0x93, 0x13, 0, 0, 0, 0,    // V2 cookie; length of the counts
    0, 0, 0, 0, 0, 0, 0, 2,                // index offset; significant digits
    0, 0, 0, 0, 0, 0, 0, 1,                // lowest value
    0, 0, 0, 0, 0x03, 0x93, 0x87, 0x00,    // highest value
    0x3f, 0xf0, 0, 0, 0, 0, 0, 0,          // conversion ratio, 1.0
];
const ZLIB_START: usize = 8;
const V2_START: usize = 15;
const CHECKSUM_BYTES: u16 = 4;
const ADLER_MODULUS: u32 = 65_521;

/// `series` is in ascending order.
pub(crate) fn compressed(series: &[Bucket]) -> Vec<u8> {
    let mut bytes = HEAD.to_vec();
    let mut next_index = 0;
    for bucket in series {
        let index = bucket_index(bucket.lowest.0);
        // ZigZag: a count n is 2n, and a run of n empty buckets is -n, so 2n - 1. A lone one is a
        // count of 0.
        match index - next_index {
            0 => {}
            1 => push_varint(&mut bytes, 0),
            empty => push_varint(&mut bytes, 2 * empty - 1),
        }
        push_varint(&mut bytes, 2 * u32::from(bucket.count));
        next_index = index + 1;
    }
    // 2,560 buckets of at most 3 bytes: every length fits in 16 bits.
    let length_from = |start: usize| (bytes.len() - start) as u16;
    let counts = length_from(HEAD.len());
    let block = length_from(V2_START);
    let stream = length_from(ZLIB_START) + CHECKSUM_BYTES;
    [bytes[6], bytes[7]] = stream.to_be_bytes();
    [bytes[11], bytes[12]] = block.to_le_bytes();
    [bytes[13], bytes[14]] = (!block).to_le_bytes();
    [bytes[21], bytes[22]] = counts.to_be_bytes();
    for byte in adler32(&bytes[V2_START..]).to_be_bytes() {
        bytes.push(byte);
    }
    bytes
}

/// Values under 256 have a bucket each. After that, each doubling is split into 128 buckets.
fn bucket_index(value: u32) -> u32 {
    let significant_bits = u32::BITS - (value | 0xff).leading_zeros();
    let doublings = significant_bits - 8;
    128 * doublings + (value >> doublings)
}

fn push_varint(bytes: &mut Vec<u8>, mut value: u32) {
    while value > 0x7f {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

fn adler32(bytes: &[u8]) -> u32 {
    let (mut low, mut high) = (1, 0);
    for &byte in bytes {
        low = (low + u32::from(byte)) % ADLER_MODULUS;
        high = (high + low) % ADLER_MODULUS;
    }
    high << 16 | low
}
