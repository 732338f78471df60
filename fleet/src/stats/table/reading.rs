//! What was measured in a row, in little memory.
//!
//! A large fleet has millions of histograms, and a search reads each several times. So one is kept
//! as a walk up its buckets, in bytes that can be read without a branch. The high three bits of a
//! byte are its kind, and the low five a number `n`:
//!
//! | Kind | Buckets to move up | Samples there |
//! |---|---|---|
//! | [`SKIP`] | 32 × `n` | None |
//! | 1 to 6 | `n` | As many as the kind |
//! | [`MORE`] | None | 2 to the power of `n` |

const SKIP: u8 = 0;
const MORE: u8 = 7;
/// How many values `n` has.
const NUMBERS: u8 = 32;

/// The buckets to move up and the samples there, for each byte.
static STEPS: [(u16, u32); 256] = {
    let (mut steps, mut byte) = ([(0, 0); 256], 0);
    while byte < steps.len() {
        let (kind, n) = (byte as u8 / NUMBERS, (byte as u8 % NUMBERS) as u16);
        steps[byte] = match kind {
            SKIP => (NUMBERS as u16 * n, 0),
            MORE => (0, 1 << n),
            count => (n, count as u32),
        };
        byte += 1;
    }
    steps
};

/// What was measured in a row.
#[derive(Clone, Debug)]
pub enum Reading {
    /// So much of [`Row::whole`](super::Row::whole).
    Part(f32),
    /// A histogram.
    Buckets(Box<[u8]>),
}

impl Reading {
    /// Packs ascending `buckets`, with `bytes` as working space. The limits of a summary keep each
    /// count under 2^32.
    pub fn pack(buckets: &[(u16, u64)], bytes: &mut Vec<u8>) -> Self {
        bytes.clear();
        let mut push = |kind: u8, n: u8| bytes.push(kind * NUMBERS + n);
        let (mut reached, stride) = (0, u16::from(NUMBERS));
        for &(bucket, count) in buckets.iter().filter(|(_, count)| *count > 0) {
            while bucket - reached >= stride {
                let strides = ((bucket - reached) / stride).min(stride - 1);
                push(SKIP, strides as u8);
                reached += strides * stride;
            }
            let first = if count < MORE.into() { count } else { 1 };
            push(first as u8, (bucket - reached) as u8);
            let mut rest = (count - first) as u32;
            while rest > 0 {
                push(MORE, rest.ilog2() as u8);
                rest -= 1 << rest.ilog2();
            }
            reached = bucket;
        }
        Self::Buckets(bytes[..].into())
    }

    /// Counts to add to buckets, in ascending order. A bucket can recur, and a count can be 0.
    pub fn buckets(&self) -> impl Iterator<Item = (u16, u32)> {
        let bytes = if let Self::Buckets(bytes) = self { &bytes[..] } else { &[] };
        let mut bucket = 0;
        bytes.iter().map(move |byte| {
            let (distance, count) = STEPS[usize::from(*byte)];
            bucket += distance;
            (bucket, count)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::histogram::wire::MAX_SAMPLES;
    use crate::model::histogram::{BUCKETS, Histogram};

    #[test]
    fn any_histogram_is_read_as_it_was_packed() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (first, most) =
                (random.u16(..BUCKETS as u16), 1 + (MAX_SAMPLES >> random.u8(..28)));
            let filled = (0..random.usize(..6).pow(3))
                .map(|_| (random.u16(first..BUCKETS as u16), random.u64(1..=most)));
            let histogram: Histogram = filled.collect();
            let reading = Reading::pack(histogram.as_slice(), &mut Vec::new());
            let read = reading.buckets().map(|(bucket, count)| (bucket, count.into()));
            assert_eq!(read.collect::<Histogram>(), histogram);
        }
    }
}
