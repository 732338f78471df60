//! The sums of `lag` for each day of each app in a block.
//!
//! Most pages show the whole and its days. Where a query puts all windows of such a day into one
//! group, it adds these in place of ten times as many counts.
//!
//! ```text
//! total = sized(window's position*), sized(sum* by jackknife group), sized(sum* by context)
//! sum   = the group's number or the context's id, sized(weighted counts)
//! ```

use crate::model::histogram::Histogram;
use crate::model::histogram::wire::{read_varint, write_varint};
use crate::model::query::Detail;
use crate::store::sqlite::histograms::{ArrayBudget, Histograms, SliceCounts};
use crate::store::sqlite::slices::{append_counts, append_sized, take_sized};
use anyhow::Result;
use std::collections::BTreeMap;

/// The dimensions that no total spans.
pub const DIMENSIONS: [&str; 2] = ["app", "day"];
/// The sums of fewer windows would be no smaller than their counts.
const LEAST_WINDOWS: usize = 256;

/// One app's day.
pub struct Total<'a> {
    /// Their positions in the block.
    pub windows: Vec<usize>,
    /// Each with its encoded counts.
    pub by_jackknife_group: Vec<(u64, &'a [u8])>,
    pub by_context: Vec<(u64, &'a [u8])>,
}

/// `None` if the column is damaged.
pub fn decode(mut column: &[u8]) -> Option<Vec<Total<'_>>> {
    let mut totals = Vec::new();
    while !column.is_empty() {
        let (mut positions, mut windows) = (take_sized(&mut column)?, Vec::new());
        while !positions.is_empty() {
            windows.push(read_varint(&mut positions)? as usize);
        }
        let (by_jackknife_group, by_context) = (take_sums(&mut column)?, take_sums(&mut column)?);
        totals.push(Total { windows, by_jackknife_group, by_context });
    }
    Some(totals)
}

fn take_sums<'a>(column: &mut &'a [u8]) -> Option<Vec<(u64, &'a [u8])>> {
    let (mut bytes, mut sums) = (take_sized(column)?, Vec::new());
    while !bytes.is_empty() {
        sums.push((read_varint(&mut bytes)?, take_sized(&mut bytes)?));
    }
    Some(sums)
}

fn append_sums(column: &mut Vec<u8>, sums: impl Iterator<Item = (u64, Histogram)>) {
    let (mut bytes, mut counts) = (Vec::new(), Vec::new());
    for (number, sum) in sums {
        counts.clear();
        append_counts(&mut counts, sum.buckets());
        write_varint(&mut bytes, number);
        append_sized(&mut bytes, &counts);
    }
    append_sized(column, &bytes);
}

/// The codes of a window's values of [`DIMENSIONS`].
pub type Key = [u16; DIMENSIONS.len()];

#[derive(Default)]
pub struct TotalsBuilder {
    all: BTreeMap<Key, (Vec<usize>, Histograms)>,
    budget: ArrayBudget,
}

impl TotalsBuilder {
    pub fn add_window(&mut self, key: Key, position: usize) {
        self.all.entry(key).or_default().0.push(position);
    }

    pub fn add_slice(&mut self, key: Key, slice: &SliceCounts) -> Result<()> {
        self.all.entry(key).or_default().1.add(Detail::Contexts, slice, &mut self.budget)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        let mut column = Vec::new();
        for (windows, histograms) in self.all.into_values() {
            if windows.len() < LEAST_WINDOWS {
                continue;
            }
            let mut positions = Vec::new();
            windows.into_iter().for_each(|window| write_varint(&mut positions, window as u64));
            append_sized(&mut column, &positions);
            let (by_group, by_context) = histograms.into_pending().sums()?;
            append_sums(&mut column, by_group.into_iter().map(|(group, sum)| (group.into(), sum)));
            append_sums(&mut column, by_context.into_iter().map(|(id, sum)| (id as u64, sum)));
        }
        Ok(column)
    }
}
