//! HdrHistogram's buckets, by number.

/// How many buckets there are: two significant digits up to 2^26 µs.
pub const BUCKETS: usize = 2560;

/// The bucket of a value. Values past the range go in the last.
pub fn bucket_of(micros: u32) -> u16 {
    let shift = 24 - (micros | 0xff).leading_zeros();
    (128 * shift + (micros >> shift)).min(BUCKETS as u32 - 1) as u16
}

/// The least value of a bucket.
pub fn bottom_micros(bucket: u16) -> u32 {
    let shift = u32::from(bucket >> 7).saturating_sub(1);
    (u32::from(bucket) - 128 * shift) << shift
}

/// The greatest value of a bucket, in milliseconds. Percentiles report this, as HdrHistogram does.
pub fn top_ms(bucket: u16) -> f64 {
    f64::from(bottom_micros(bucket + 1) - 1) / 1000.0
}
