//! Adds up one group's histograms: quickly if it is large, and in little memory if it is not.
//!
//! An array of buckets is the quickest thing to add to, but a group can need 32 of them and one for
//! each context, and there can be thousands of groups. So each starts with [`PendingSums`], and
//! gets arrays once it has shown that it is large, for as long as the scan has some to give.

use super::pending::{PendingSums, take_histogram};
use super::slices::{DAMAGED, for_each_bucket};
use crate::model::histogram::BUCKETS;
use crate::model::query::Detail;
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

/// The memory of one thread's arrays.
const ARRAY_BUDGET_BYTES: usize = 40_000_000;

/// One slice's samples of a signal. They are decoded once, however many arrays they are added to.
pub struct SliceCounts<'a> {
    encoded: &'a [u8],
    /// What one sample weighs, and what all do.
    weight: u32,
    total: u64,
    /// Each bucket with its count, in the first `decoded_length` places.
    decoded: Box<[(u16, u32); BUCKETS]>,
    decoded_length: Option<usize>,
}

impl<'a> SliceCounts<'a> {
    pub fn new() -> Self {
        let decoded = Box::new([(0, 0); BUCKETS]);
        Self { encoded: &[], weight: 0, total: 0, decoded, decoded_length: None }
    }

    /// Goes on to a slice of so many `samples`.
    pub fn set(&mut self, encoded: &'a [u8], samples: u64, weight: u32) {
        (self.encoded, self.weight) = (encoded, weight);
        (self.total, self.decoded_length) = (samples.saturating_mul(weight.into()), None);
    }

    /// Each bucket with its weight, which is only right if the total is under 2^32.
    fn weights(&mut self) -> Result<&[(u16, u32)]> {
        if self.decoded_length.is_none() {
            let (mut places, weight) = (self.decoded.iter_mut(), self.weight);
            let put = |bucket, count: u64| {
                if let Some(place) = places.next() {
                    *place = (bucket, (count as u32).wrapping_mul(weight));
                }
            };
            for_each_bucket(self.encoded, put).context(DAMAGED)?;
            self.decoded_length = Some(BUCKETS - places.len());
        }
        Ok(&self.decoded[..self.decoded_length.unwrap_or(0)])
    }
}

/// How many more arrays a thread may make.
pub struct ArrayBudget(usize);

impl Default for ArrayBudget {
    fn default() -> Self {
        Self(ARRAY_BUDGET_BYTES / size_of::<[u32; BUCKETS]>())
    }
}

/// Weights by bucket. With 32 bits, twice as many arrays stay in the processor's cache.
struct Array {
    weights: Box<[u32; BUCKETS]>,
    /// How much more can be added before a bucket could overflow.
    room: u32,
}

/// One of a group's histograms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    JackknifeGroup(u8),
    Context(i64),
}

impl Part {
    fn move_out(self, array: &mut Array, pending: &mut PendingSums) {
        let sum = take_histogram(&mut array.weights);
        array.room = u32::MAX;
        match self {
            Self::JackknifeGroup(group) => pending.add_sum(Some(group), None, &sum),
            Self::Context(id) => pending.add_sum(None, Some(id), &sum),
        }
    }
}

/// The histograms of one group, by jackknife group and by context.
#[derive(Default)]
pub struct Histograms {
    pending: PendingSums,
    /// Of all encoded counts so far.
    bytes_seen: usize,
    arrays: FxHashMap<Part, Array>,
}

impl Histograms {
    /// Adds a slice to the histograms that `detail` asks for. `context` is the id of its labels.
    pub fn add(
        &mut self,
        detail: Detail,
        (jackknife_group, context): (u8, i64),
        counts: &mut SliceCounts,
        budget: &mut ArrayBudget,
    ) -> Result<()> {
        let mut group = Some(if detail >= Detail::Cohorts { jackknife_group } else { 0 });
        let mut context = (detail == Detail::Contexts).then_some(context);
        self.bytes_seen += counts.encoded.len();
        let large_bytes = if detail == Detail::Histogram { 8_000 } else { 40_000 };
        if self.bytes_seen > large_bytes {
            if let Some(number) = group
                && self.add_to_array(Part::JackknifeGroup(number), counts, budget)?
            {
                group = None;
            }
            if let Some(id) = context
                && self.add_to_array(Part::Context(id), counts, budget)?
            {
                context = None;
            }
        }
        if group.is_some() || context.is_some() {
            self.pending.add(group, context, counts.weight, counts.encoded)?;
        }
        Ok(())
    }

    /// Returns whether it could.
    fn add_to_array(
        &mut self,
        part: Part,
        counts: &mut SliceCounts,
        budget: &mut ArrayBudget,
    ) -> Result<bool> {
        let Ok(total) = u32::try_from(counts.total) else { return Ok(false) };
        let array = match self.arrays.get_mut(&part) {
            Some(array) => array,
            None if budget.0 == 0 => return Ok(false),
            None => {
                budget.0 -= 1;
                let empty = Array { weights: Box::new([0; BUCKETS]), room: u32::MAX };
                self.arrays.entry(part).or_insert(empty)
            }
        };
        if array.room < total {
            part.move_out(array, &mut self.pending);
        }
        array.room -= total;
        let sums = &mut *array.weights;
        for &(bucket, weight) in counts.weights()? {
            let sum = &mut sums[usize::from(bucket)];
            *sum = sum.wrapping_add(weight);
        }
        Ok(true)
    }

    /// All that was added, without the arrays.
    pub fn into_pending(mut self) -> PendingSums {
        for (part, mut array) in self.arrays {
            part.move_out(&mut array, &mut self.pending);
        }
        self.pending
    }
}
