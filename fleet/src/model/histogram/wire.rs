//! HdrHistogram's compressed base64 form.

use super::buckets::bucket_of;
use super::sparse::Histogram;
use anyhow::{Context, Result, bail, ensure};
use base64::prelude::*;
use loopscope_summary::{HIGHEST_MICROS, LOWEST_MICROS, SIGNIFICANT_DIGITS};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{
    TINFL_FLAG_PARSE_ZLIB_HEADER, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
};
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};
use std::cell::RefCell;

/// Every bucket at its longest, with room to spare.
pub const MAX_INFLATED_BYTES: usize = 32 * 1024;
/// The most samples in one histogram: a day at the densest sampling.
pub const MAX_SAMPLES: u64 = 10_000_000;

const COMPRESSED_COOKIE: u32 = 0x1c84_9314;
const V2_COOKIE: u32 = 0x1c84_9313;
/// These bits of a cookie tell the writer's word size, which does not affect the format.
const WORD_SIZE_BITS: u32 = 0xf0;
/// zlib's header, and the start of a last block that is not compressed.
const STORED_BLOCK_HEADER: [u8; 3] = [0x78, 0x01, 0x01];
const HEADER_BYTES: usize = 40;

thread_local! {
    /// Kept, because making an inflater takes longer than inflating a histogram.
    static INFLATER: RefCell<(Box<DecompressorOxide>, Vec<u8>)> =
        RefCell::new((Box::default(), vec![0; MAX_INFLATED_BYTES]));
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte))
}

fn has_cookie(bytes: &[u8], cookie: u32) -> bool {
    bytes.len() >= 8 && big_endian(&bytes[..4]) as u32 | WORD_SIZE_BITS == cookie | WORD_SIZE_BITS
}

/// Reads a histogram of counts. No allocation depends on what its header claims.
pub fn decode(text: &str) -> Result<Histogram> {
    let bytes = BASE64_STANDARD.decode(text).ok().context("is not base64")?;
    ensure!(
        has_cookie(&bytes, COMPRESSED_COOKIE),
        "is not a compressed V2 HdrHistogram, which starts with HISTF"
    );
    INFLATER.with_borrow_mut(|(inflater, plain)| {
        inflater.init();
        let flags = TINFL_FLAG_PARSE_ZLIB_HEADER | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        match decompress(inflater, &bytes[8..], plain, 0, flags) {
            (TINFLStatus::Done, _, length) => decode_plain(&plain[..length]),
            (TINFLStatus::HasMoreOutput, ..) => {
                bail!("inflates past the limit of {MAX_INFLATED_BYTES} bytes")
            }
            _ => bail!("has a damaged zlib stream; was it cut short?"),
        }
    })
}

fn decode_plain(plain: &[u8]) -> Result<Histogram> {
    ensure!(plain.len() >= HEADER_BYTES && has_cookie(plain, V2_COOKIE), "has no V2 header");
    // Bytes 8 to 12 tell how the writer laid out its own array. `hdr-histogram-js` puts 1 there;
    // the counts are the same.
    let [length, digits, lowest, highest] =
        [4..8, 12..16, 16..24, 24..32].map(|at| big_endian(&plain[at]));
    ensure!(
        (digits, lowest) == (SIGNIFICANT_DIGITS.into(), LOWEST_MICROS.into())
            && highest <= HIGHEST_MICROS.into(),
        "has a header for {lowest} to {highest} at {digits} digits; the limit is \
         {LOWEST_MICROS} to {HIGHEST_MICROS} at {SIGNIFICANT_DIGITS}"
    );
    let counts =
        plain[HEADER_BYTES..].get(..length as usize).context("is shorter than its header says")?;
    decode_counts(counts)
}

fn decode_counts(mut bytes: &[u8]) -> Result<Histogram> {
    let last_bucket = u64::from(bucket_of(HIGHEST_MICROS));
    let mut buckets = Vec::with_capacity(bytes.len() / 2);
    let (mut next, mut samples) = (0u64, 0u64);
    while !bytes.is_empty() {
        let zig_zag = read_varint(&mut bytes).context("ends inside a count")?;
        if zig_zag % 2 == 1 {
            next = next.saturating_add(zig_zag / 2 + 1);
            continue;
        }
        if zig_zag > 0 {
            ensure!(next <= last_bucket, "has a value past the limit of {HIGHEST_MICROS} µs");
            samples += zig_zag / 2;
            ensure!(samples <= MAX_SAMPLES, "has more than the limit of {MAX_SAMPLES} samples");
            buckets.push((next as u16, zig_zag / 2));
        }
        next = next.saturating_add(1);
    }
    Ok(Histogram { buckets, total: samples })
}

/// Writes a histogram of counts as the device does, in a stored block.
pub fn encode(histogram: &Histogram) -> String {
    let mut counts = Vec::new();
    let mut next = 0;
    for (bucket, count) in histogram.buckets() {
        match u64::from(bucket - next) {
            0 => {}
            1 => counts.push(0),
            empty => write_varint(&mut counts, 2 * empty - 1),
        }
        write_varint(&mut counts, 2 * count);
        next = bucket + 1;
    }
    let words = [
        V2_COOKIE,
        counts.len() as u32,
        0,
        SIGNIFICANT_DIGITS.into(),
        0,
        LOWEST_MICROS,
        0,
        HIGHEST_MICROS,
    ];
    let plain = [words.map(u32::to_be_bytes).as_flattened(), &1f64.to_be_bytes(), &counts].concat();
    // Making a compressor takes many times as long as writing zlib's frame around one block. All
    // buckets at their longest fit in its 65,535 bytes.
    let length = plain.len() as u16;
    let lengths = [length, !length].map(u16::to_le_bytes);
    let checksum = miniz_oxide::mz_adler32_oxide(1, &plain).to_be_bytes();
    let stream = [&STORED_BLOCK_HEADER, lengths.as_flattened(), &plain, &checksum].concat();
    let head = [COMPRESSED_COOKIE, stream.len() as u32].map(u32::to_be_bytes);
    BASE64_STANDARD.encode([head.as_flattened(), &stream].concat())
}

/// Takes one LEB128 number of at most nine bytes off the front of `bytes`.
#[inline]
pub fn read_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..56).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value | u64::from(*bytes.split_off_first()?) << 56)
}

/// Appends one LEB128 number under 2^56.
pub fn write_varint(bytes: &mut Vec<u8>, mut value: u64) {
    while value > 0x7f {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}
