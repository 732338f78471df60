//! Adds up very many small histograms: quickly where there are few sums, and in little memory where
//! there are many.

use super::buckets::BUCKETS;
use super::sparse::{Histogram, compact};

impl Histogram {
    /// The sum of several histograms.
    pub fn merged<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut sum, mut budget) = (Accumulator::default(), DenseBudget::default());
        parts.into_iter().for_each(|part| sum.add(&part.buckets, 1, &mut budget));
        sum.finish()
    }
}

/// How many more accumulators may become arrays, which are fast but take 20 KB each.
pub struct DenseBudget(usize);

impl Default for DenseBudget {
    fn default() -> Self {
        Self(64_000_000 / (BUCKETS * size_of::<u64>()))
    }
}

/// A list that has had this many additions is as large as the array would be.
const DENSE_AFTER: usize = BUCKETS / 2;

/// A running sum of histograms.
#[derive(Default)]
pub struct Accumulator {
    dense: Vec<u64>,
    sparse: Vec<(u16, u64)>,
    compact_at: usize,
}

impl Accumulator {
    /// Adds `buckets`, each times `weight`.
    pub fn add(&mut self, buckets: &[(u16, u64)], weight: u64, budget: &mut DenseBudget) {
        let weighted =
            buckets.iter().map(|&(bucket, count)| (bucket, count.saturating_mul(weight)));
        if !self.dense.is_empty() {
            for (bucket, weight) in weighted {
                let sum = &mut self.dense[usize::from(bucket)];
                *sum = sum.saturating_add(weight);
            }
            return;
        }
        self.sparse.extend(weighted);
        if budget.0 > 0 {
            if self.sparse.len() > DENSE_AFTER {
                budget.0 -= 1;
                self.dense = vec![0; BUCKETS];
                let listed = std::mem::take(&mut self.sparse);
                self.add(&listed, 1, budget);
            }
        } else if self.sparse.len() > self.compact_at {
            compact(&mut self.sparse);
            self.compact_at = self.sparse.len() * 3 / 2 + 64;
        }
    }

    /// The sum.
    pub fn finish(self) -> Histogram {
        let mut sum: Histogram =
            (0..).zip(self.dense).filter(|(_, weight)| *weight > 0).chain(self.sparse).collect();
        sum.buckets.shrink_to_fit();
        sum
    }
}
