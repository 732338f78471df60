//! Adds up one group's histograms, by jackknife group and by context, in little memory.
//!
//! It collects the slices' encoded counts, at about two bytes a bucket, and from time to time adds
//! them up in one array that stays in the processor's cache.

use super::slices::{DAMAGED, append_counts, for_each_bucket};
use crate::model::histogram::{BUCKETS, Histogram};
use anyhow::{Context, Result};

/// Counts are added up when they take this much, and three times what the last sums take.
const LEAST_BYTES_TO_ADD: usize = 48 * 1024;

#[derive(Clone, Copy)]
struct Part {
    /// A sum of several slices belongs to a jackknife group or to a context, and not to both.
    jackknife_group: Option<u8>,
    context: Option<std::num::NonZeroI64>,
    weight: u32,
    /// Where its counts are in `bytes`.
    start: u32,
    length: u32,
}

#[derive(Default)]
pub struct PendingSums {
    parts: Vec<Part>,
    bytes: Vec<u8>,
    summed_bytes: usize,
}

/// The histogram of what `array` holds, which is left empty.
pub fn take_histogram<T: Copy + Default + Into<u64>>(array: &mut [T; BUCKETS]) -> Histogram {
    const STRIDE: usize = 16;
    let mut buckets = Vec::with_capacity(256);
    for (index, sums) in array.as_chunks_mut::<STRIDE>().0.iter_mut().enumerate() {
        if sums.iter().fold(0, |any, sum| any | (*sum).into()) != 0 {
            // Which buckets are empty cannot be predicted, so this does without a branch.
            let (mut found, mut count) = ([(0, 0); STRIDE], 0);
            for (bucket, sum) in ((index * STRIDE) as u16..).zip(std::mem::take(sums).map(T::into))
            {
                found[count % STRIDE] = (bucket, sum);
                count += usize::from(sum > 0);
            }
            buckets.extend_from_slice(&found[..count]);
        }
    }
    Histogram::from_ascending(buckets)
}

/// Thousands of groups hold most of a query's memory, and doubling would waste a third of it.
fn reserve_sparingly<T>(items: &mut Vec<T>, more: usize) {
    if items.capacity() - items.len() < more {
        items.reserve_exact(more + items.len() / 4);
    }
}

type Sums<K> = Vec<(K, Histogram)>;

impl PendingSums {
    /// Adds a slice's encoded `counts`, each times `weight`. `context` is the id of its labels.
    pub fn add(
        &mut self,
        jackknife_group: Option<u8>,
        context: Option<i64>,
        weight: u32,
        counts: &[u8],
    ) -> Result<()> {
        reserve_sparingly(&mut self.parts, 1);
        reserve_sparingly(&mut self.bytes, counts.len());
        self.push(jackknife_group, context, weight, |bytes| bytes.extend_from_slice(counts));
        let size = self.bytes.len() + size_of_val(self.parts.as_slice());
        if size > LEAST_BYTES_TO_ADD + 3 * self.summed_bytes {
            self.shrink()?;
        }
        Ok(())
    }

    /// The same for a sum that was made elsewhere.
    pub fn add_sum(&mut self, jackknife_group: Option<u8>, context: Option<i64>, sum: &Histogram) {
        self.push(jackknife_group, context, 1, |bytes| append_counts(bytes, sum.buckets()));
    }

    pub fn merge(&mut self, other: Self) {
        let offset = self.bytes.len() as u32;
        self.parts.reserve_exact(other.parts.len());
        self.bytes.reserve_exact(other.bytes.len());
        self.parts
            .extend(other.parts.iter().map(|part| Part { start: part.start + offset, ..*part }));
        self.bytes.extend(other.bytes);
    }

    /// The sums by jackknife group and by context, each in order.
    pub fn sums(&mut self) -> Result<(Sums<u8>, Sums<i64>)> {
        let by_jackknife_group = self.sums_by(|part| part.jackknife_group)?;
        Ok((by_jackknife_group, self.sums_by(|part| part.context.map(i64::from))?))
    }

    fn sums_by<K: Ord + Copy>(&mut self, key_of: impl Fn(&Part) -> Option<K>) -> Result<Sums<K>> {
        self.parts.sort_unstable_by_key(&key_of);
        let (mut sums, mut array) = (Vec::new(), [0u64; BUCKETS]);
        for parts in self.parts.chunk_by(|a, b| key_of(a) == key_of(b)) {
            let Some(key) = key_of(&parts[0]) else { continue };
            for part in parts {
                let counts = &self.bytes[part.start as usize..][..part.length as usize];
                // The limits of a summary keep a slice's weight under 2^32, far from overflow.
                let add = |bucket: u16, count: u64| {
                    let sum = &mut array[usize::from(bucket)];
                    *sum = sum.wrapping_add(count.wrapping_mul(part.weight.into()));
                };
                for_each_bucket(counts, add).context(DAMAGED)?;
            }
            sums.push((key, take_histogram(&mut array)));
        }
        Ok(sums)
    }

    /// Replaces the parts by their sums.
    fn shrink(&mut self) -> Result<()> {
        let (by_jackknife_group, by_context) = self.sums()?;
        self.parts.clear();
        self.bytes.clear();
        for (group, sum) in by_jackknife_group {
            self.add_sum(Some(group), None, &sum);
        }
        for (context, sum) in by_context {
            self.add_sum(None, Some(context), &sum);
        }
        self.summed_bytes = self.bytes.len() + size_of_val(self.parts.as_slice());
        Ok(())
    }

    fn push(
        &mut self,
        jackknife_group: Option<u8>,
        context: Option<i64>,
        weight: u32,
        append: impl FnOnce(&mut Vec<u8>),
    ) {
        let (start, context) = (self.bytes.len(), context.and_then(std::num::NonZeroI64::new));
        append(&mut self.bytes);
        let length = (self.bytes.len() - start) as u32;
        self.parts.push(Part { jackknife_group, context, weight, start: start as u32, length });
    }
}
