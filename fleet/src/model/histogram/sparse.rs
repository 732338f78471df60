//! A histogram that holds only the buckets that have samples.

use super::buckets::{bucket_of, top_ms};

/// Weights by bucket. A weight is a count of samples, or for `lag` the milliseconds that they stand
/// for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Histogram {
    /// Ascending, with no bucket twice and no weight of 0.
    pub(super) buckets: Vec<(u16, u64)>,
    pub(super) total: u64,
}

impl FromIterator<(u16, u64)> for Histogram {
    /// Takes buckets in any order, and adds up those that repeat.
    fn from_iter<I: IntoIterator<Item = (u16, u64)>>(buckets: I) -> Self {
        let mut buckets: Vec<_> = buckets.into_iter().collect();
        compact(&mut buckets);
        Self { total: sum_of(&buckets), buckets }
    }
}

fn sum_of(buckets: &[(u16, u64)]) -> u64 {
    buckets.iter().fold(0, |sum, (_, weight)| sum.saturating_add(*weight))
}

pub(super) fn compact(buckets: &mut Vec<(u16, u64)>) {
    // The stable sort merges runs that are already in order, which is what the input mostly is.
    buckets.sort_by_key(|(bucket, _)| *bucket);
    buckets.dedup_by(|next, kept| {
        let is_repeat = next.0 == kept.0;
        if is_repeat {
            kept.1 = kept.1.saturating_add(next.1);
        }
        is_repeat
    });
    buckets.retain(|(_, weight)| *weight > 0);
}

impl Histogram {
    /// From buckets that ascend, with none twice and no weight of 0.
    pub fn from_ascending(buckets: Vec<(u16, u64)>) -> Self {
        debug_assert!(buckets.is_sorted_by(|a, b| a.0 < b.0));
        Self { total: sum_of(&buckets), buckets }
    }

    /// One sample for each value in milliseconds.
    pub fn of_ms(values: impl IntoIterator<Item = f64>) -> Self {
        let micros =
            |ms: f64| ((ms * 1000.0).round() as u32).clamp(1, loopscope_summary::HIGHEST_MICROS);
        values.into_iter().map(|ms| (bucket_of(micros(ms)), 1)).collect()
    }

    /// The buckets that have weight, in ascending order.
    pub fn buckets(&self) -> impl DoubleEndedIterator<Item = (u16, u64)> + ExactSizeIterator + '_ {
        self.buckets.iter().copied()
    }

    /// The same, as they are held.
    pub fn as_slice(&self) -> &[(u16, u64)] {
        &self.buckets
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.buckets.is_empty()
    }

    /// The weight of all buckets.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The weight of `first` and the buckets above it.
    pub fn weight_from(&self, first: u16) -> u64 {
        let start = self.buckets.partition_point(|(bucket, _)| *bucket < first);
        sum_of(&self.buckets[start..])
    }

    /// The first bucket at which a `share` of the weight, from 0 to 1, is reached.
    pub fn bucket_at(&self, share: f64) -> Option<u16> {
        // Whole numbers, so that 90% of 10 samples is the ninth whatever their weight.
        const SCALE: u128 = 1_000_000_000;
        let wanted =
            u128::from(self.total()) * (share.clamp(0.0, 1.0) * SCALE as f64).round() as u128;
        let mut reached = 0;
        let found = self.buckets().find(|(_, weight)| {
            reached += u128::from(*weight) * SCALE;
            reached >= wanted
        });
        found.map(|(bucket, _)| bucket)
    }

    /// The quantile in milliseconds, or NaN without samples.
    pub fn ms_at(&self, share: f64) -> f64 {
        self.bucket_at(share).map_or(f64::NAN, top_ms)
    }
}
