//! Histograms with OpenTelemetry's exponential buckets, made from ours.
//!
//! Each of our buckets moves whole, to where its top value falls. A report gives that same value,
//! so each of its percentiles lies inside the bucket in which a receiver finds that percentile.

use crate::model::histogram::{Histogram, bottom_micros};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Bucket `i` holds the milliseconds in `(base^i, base^(i+1)]`, where `base = 2^(2^-scale)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exponential {
    /// Weights by index.
    pub buckets: BTreeMap<i32, u64>,
    /// The weight of the value 0, which has no logarithm.
    pub zeros: u64,
    /// Of the buckets' top values, since no exact sum is stored. Whole, so that it survives a
    /// restart unchanged.
    pub sum_micros: u128,
    /// The least and the greatest of those values.
    pub range_micros: Option<(u32, u32)>,
}

/// The greatest value of bucket `index`, in milliseconds.
pub fn upper_edge_ms(index: i32, scale: u8) -> f64 {
    (f64::from(index + 1) / f64::from(1 << scale)).exp2()
}

fn index_of(micros: u32, scale: u8) -> i32 {
    ((f64::from(micros) / 1000.0).log2() * f64::from(1 << scale)).ceil() as i32 - 1
}

impl Exponential {
    /// `histogram` with `2^scale` buckets for each doubling.
    pub fn of(histogram: &Histogram, scale: u8) -> Self {
        let mut result = Self::default();
        for (bucket, weight) in histogram.buckets() {
            let micros = bottom_micros(bucket + 1) - 1;
            let sum = if micros == 0 {
                &mut result.zeros
            } else {
                result.buckets.entry(index_of(micros, scale)).or_default()
            };
            *sum = sum.saturating_add(weight);
            // 2,560 products of 26 bits and 64 fit.
            result.sum_micros += u128::from(micros) * u128::from(weight);
            result.range_micros =
                Some((result.range_micros.map_or(micros, |(least, _)| least), micros));
        }
        result
    }

    /// Adds `other`, which has the same scale.
    pub fn add(&mut self, other: &Self) {
        for (index, weight) in &other.buckets {
            let sum = self.buckets.entry(*index).or_default();
            *sum = sum.saturating_add(*weight);
        }
        self.zeros = self.zeros.saturating_add(other.zeros);
        self.sum_micros = self.sum_micros.saturating_add(other.sum_micros);
        let ranges = self.range_micros.into_iter().chain(other.range_micros);
        self.range_micros = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    /// The whole weight.
    pub fn count(&self) -> u64 {
        self.buckets.values().fold(self.zeros, |sum, weight| sum.saturating_add(*weight))
    }

    /// The estimated sum.
    pub fn sum_ms(&self) -> f64 {
        self.sum_micros as f64 / 1000.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::histogram::bucket_of;

    /// The edges of the bucket in which a receiver finds a percentile.
    fn edges_at(histogram: &Exponential, scale: u8, per_mille: u64) -> (f64, f64) {
        let mut reached = histogram.zeros;
        let mut buckets = histogram.buckets.iter();
        let found = buckets.find(|(_, weight)| {
            reached += **weight;
            reached * 1000 >= histogram.count() * per_mille
        });
        let index = *found.unwrap().0;
        (upper_edge_ms(index - 1, scale), upper_edge_ms(index, scale))
    }

    #[test]
    fn an_edge_belongs_to_the_bucket_below_it_and_zero_to_none() {
        assert_eq!(
            [125, 126, 1000, 4000, 4001, 4362, 4363].map(|at| index_of(at, 3)),
            [-25, -24, -1, 15, 16, 16, 17]
        );
        let histogram = Exponential::of(&[(0, 2), (125, 3)].into_iter().collect(), 3);
        assert_eq!(
            (histogram.zeros, histogram.count(), histogram.range_micros),
            (2, 5, Some((0, 125)))
        );
    }

    #[test]
    fn every_percentile_of_a_report_lies_in_the_bucket_where_a_receiver_finds_it() {
        let mut dice = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let (scale, centre, spread) = (dice.u8(0..=6), dice.f64() * 25.0, dice.f64() * 12.0);
            let mut sample = || {
                (
                    (centre + spread * (dice.f64() - 0.5)).exp2().clamp(1.0, 6e7) as u32,
                    dice.u64(1..5000),
                )
            };
            let samples: Vec<_> = (0..200).map(|_| sample()).collect();
            let of = |part: &[(u32, u64)]| {
                part.iter().map(|(at, weight)| (bucket_of(*at), *weight)).collect()
            };
            let (ours, (first, second)): (Histogram, _) =
                (of(&samples), samples.split_at(dice.usize(..200)));
            let mut theirs = Exponential::of(&of(first), scale);
            theirs.add(&Exponential::of(&of(second), scale));
            assert_eq!((&theirs, theirs.count()), (&Exponential::of(&ours, scale), ours.total()));
            for per_mille in [1, 500, 750, 900, 990, 999, 1000] {
                let ((low, high), reported) =
                    (edges_at(&theirs, scale, per_mille), ours.ms_at(per_mille as f64 / 1e3));
                assert!(
                    low < reported && reported <= high,
                    "{reported} is not in ({low}, {high}] at scale {scale}"
                );
            }
            let exact: u128 = samples
                .iter()
                .map(|(micros, weight)| u128::from(*micros) * u128::from(*weight))
                .sum();
            assert!((exact..=exact + exact / 128).contains(&theirs.sum_micros));
        }
    }
}
