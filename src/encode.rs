//! Writes buckets in HdrHistogram's compressed V2 form.
//!
//! The library's serializer would add 1.2 KB to the ES5 script and needs a 23 KB buffer; a test shows that the bytes
//! are the same. The zlib stream is one stored block, so the device carries no deflate code.

use crate::counts::Bucket;

/// Everything before the counts, with zeros for the lengths.
#[rustfmt::skip]
const HEAD: [u8; 55] = [
    0x1c, 0x84, 0x93, 0x14, 0, 0, 0, 0,    // compressed cookie; length of the zlib stream
    0x78, 0x01, 0x01, 0, 0, 0, 0,          // zlib header; last block, stored; its length and the complement
    0x1c, 0x84, 0x93, 0x13, 0, 0, 0, 0,    // V2 cookie; length of the counts
    0, 0, 0, 0, 0, 0, 0, 2,                // index offset; significant digits
    0, 0, 0, 0, 0, 0, 0, 1,                // lowest value
    0, 0, 0, 0, 0x03, 0x93, 0x87, 0x00,    // highest value
    0x3f, 0xf0, 0, 0, 0, 0, 0, 0,          // conversion ratio, 1.0
];
const ZLIB_START: usize = 8;
const V2_START: usize = 15;
const ADLER_MODULUS: u32 = 65_521;

/// `series` is in ascending order.
pub(crate) fn compressed(series: &[Bucket]) -> Vec<u8> {
    let mut bytes = HEAD.to_vec();
    let mut next_index = 0;
    for bucket in series {
        let shift = 24 - (bucket.lowest.0 | 0xff).leading_zeros();
        let index = 128 * shift + (bucket.lowest.0 >> shift);
        // ZigZag: a count n is 2n, and a run of n empty buckets is -n, so 2n - 1. A lone one is a count of 0.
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
    let (counts, block, stream) =
        (length_from(HEAD.len()), length_from(V2_START), length_from(ZLIB_START) + 4);
    [bytes[6], bytes[7]] = stream.to_be_bytes();
    [bytes[11], bytes[12]] = block.to_le_bytes();
    [bytes[13], bytes[14]] = (!block).to_le_bytes();
    [bytes[21], bytes[22]] = counts.to_be_bytes();
    for byte in adler32(&bytes[V2_START..]).to_be_bytes() {
        bytes.push(byte);
    }
    bytes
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
