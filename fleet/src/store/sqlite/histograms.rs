//! Adds up one group's histograms: quickly if it is large, and in little memory if it is not.
//!
//! An array of buckets is the quickest thing to add to, but a group can need 32 of them and one for
//! each context, and there can be thousands of groups. So each starts with [`PendingSums`], and
//! gets arrays once it has shown that it is large, for as long as the scan has some to give.

use super::pending::{PendingSums, take_histogram};
use super::slices::{DAMAGED, Samples, for_each_bucket};
use crate::model::histogram::BUCKETS;
use crate::model::query::Detail;
use crate::model::record::jackknife_group;
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

/// The memory of one thread's arrays.
const ARRAY_BUDGET_BYTES: usize = 40_000_000;

/// One slice's samples of a signal, and where they belong.
pub struct SliceCounts<'a> {
    pub samples: Samples<'a>,
    /// What one sample weighs.
    pub weight: u32,
    pub jackknife_group: u8,
    /// The id of its labels.
    pub context: i64,
}

/// Windows without sessions are all in one.
pub fn jackknife_group_of(is_sessionless: bool, cohort: Option<u8>, session: u64) -> u8 {
    if is_sessionless { 0 } else { jackknife_group(cohort, session) }
}

/// How many more arrays a thread may make.
pub struct ArrayBudget(usize);

impl Default for ArrayBudget {
    fn default() -> Self {
        Self(ARRAY_BUDGET_BYTES / size_of::<Weights>())
    }
}

/// By bucket. With 32 bits, twice as many arrays stay in the processor's cache.
type Weights = [u32; BUCKETS];

struct Array {
    weights: Box<Weights>,
    /// How much more can be added before a bucket could overflow.
    room: u32,
}

/// One of a group's histograms.
#[derive(Clone, Copy)]
enum Part {
    JackknifeGroup(u8),
    Context(i64),
}

impl Array {
    fn move_out(&mut self, part: Part, pending: &mut PendingSums) {
        let sum = take_histogram(&mut self.weights);
        self.room = u32::MAX;
        match part {
            Part::JackknifeGroup(group) => pending.add_sum(Some(group), None, &sum),
            Part::Context(id) => pending.add_sum(None, Some(id), &sum),
        }
    }

    /// Its weights, with room for so much more.
    fn reserve(&mut self, total: u32, part: Part, pending: &mut PendingSums) -> &mut Weights {
        if self.room < total {
            self.move_out(part, pending);
        }
        self.room -= total;
        &mut self.weights
    }
}

impl ArrayBudget {
    /// The array with this key, if there is one or the budget allows another.
    fn get<'a, K: Hash + Eq>(
        &mut self,
        arrays: &'a mut FxHashMap<K, Array>,
        key: K,
    ) -> Option<&'a mut Array> {
        match arrays.entry(key) {
            Entry::Occupied(known) => Some(known.into_mut()),
            Entry::Vacant(place) => {
                self.0 = self.0.checked_sub(1)?;
                Some(place.insert(Array { weights: Box::new([0; BUCKETS]), room: u32::MAX }))
            }
        }
    }
}

/// The histograms of one group, by jackknife group and by context.
#[derive(Default)]
pub struct Histograms {
    pending: PendingSums,
    /// Of all encoded counts so far.
    bytes_seen: usize,
    by_jackknife_group: FxHashMap<u8, Array>,
    by_context: FxHashMap<i64, Array>,
}

impl Histograms {
    /// Adds a slice to the histograms that `detail` asks for.
    pub fn add(
        &mut self,
        detail: Detail,
        slice: &SliceCounts,
        budget: &mut ArrayBudget,
    ) -> Result<()> {
        let Self { pending, bytes_seen, by_jackknife_group, by_context } = self;
        let SliceCounts { samples: Samples { count, counts }, weight, .. } = *slice;
        let group = if detail >= Detail::Cohorts { slice.jackknife_group } else { 0 };
        let context = (detail == Detail::Contexts).then_some(slice.context);
        *bytes_seen += counts.len();
        let is_large = *bytes_seen > if detail == Detail::Histogram { 4_000 } else { 40_000 };
        let total = u32::try_from(count.saturating_mul(weight.into())).ok().filter(|_| is_large);
        let Some((total, of_group)) =
            total.and_then(|total| Some((total, budget.get(by_jackknife_group, group)?)))
        else {
            return pending.add(Some(group), context, weight, counts);
        };
        let of_group = of_group.reserve(total, Part::JackknifeGroup(group), pending);
        if let Some(id) = context {
            match budget.get(by_context, id) {
                Some(array) => {
                    let of_context = array.reserve(total, Part::Context(id), pending);
                    return add_to_each([of_group, of_context], counts, weight);
                }
                None => pending.add(None, context, weight, counts)?,
            }
        }
        add_to_each([of_group], counts, weight)
    }

    /// The same for the encoded sums of many slices.
    pub fn add_total(
        &mut self,
        detail: Detail,
        by_jackknife_group: &[(u64, &[u8])],
        by_context: &[(u64, &[u8])],
    ) -> Result<()> {
        for &(group, counts) in by_jackknife_group {
            let group = if detail >= Detail::Cohorts { group as u8 } else { 0 };
            self.pending.add(Some(group), None, 1, counts)?;
        }
        for &(id, counts) in by_context.iter().filter(|_| detail == Detail::Contexts) {
            self.pending.add(None, Some(id as i64), 1, counts)?;
        }
        Ok(())
    }

    /// All that was added, without the arrays.
    pub fn into_pending(mut self) -> PendingSums {
        for (group, mut array) in self.by_jackknife_group {
            array.move_out(Part::JackknifeGroup(group), &mut self.pending);
        }
        for (id, mut array) in self.by_context {
            array.move_out(Part::Context(id), &mut self.pending);
        }
        self.pending
    }
}

/// Most of a scan's time is spent here. Decoding goes on while the additions wait for memory.
fn add_to_each<const N: usize>(
    mut arrays: [&mut Weights; N],
    counts: &[u8],
    weight: u32,
) -> Result<()> {
    let add = |bucket: u16, count: u64| {
        for array in &mut arrays {
            let sum = &mut array[usize::from(bucket)];
            *sum = sum.wrapping_add((count as u32).wrapping_mul(weight));
        }
    };
    for_each_bucket(counts, add).context(DAMAGED)
}
