//! Adds up the slices of each group: for any number of queries in one pass, on several threads.

use super::blocks::columns::{Block, Samples, WindowRow};
use super::blocks::reader::{Blocks, Snapshot};
use super::exits::Exits;
use super::histograms::{ArrayBudget, Histograms, SliceCounts};
use super::keys::SliceKeys;
use super::pending::PendingSums;
use super::tally::Tally;
use crate::model::group::Group;
use crate::model::query::{Detail, Query};
use crate::model::record::jackknife_group;
use crate::model::signal::Signal;
use crate::store::interface::SharedVisitor;
use crate::store::threads::{for_each_on_threads, on_threads};
use anyhow::Result;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

/// The position of a query, and the key of one of its groups.
type GroupId = (usize, Vec<String>);

/// What one thread, or all, found of one group.
struct Sums {
    tally: Tally,
    histograms: PendingSums,
}

pub fn for_each_group(snapshot: &Snapshot, queries: &[Query], visit: &SharedVisitor) -> Result<()> {
    let signals = queries.iter().filter(|query| reads_samples(query)).map(|query| &query.signal);
    let selections = queries.iter().map(|query| (&query.filter, &query.by[..]));
    let blocks = snapshot.blocks(selections)?.with_slices(signals);

    let mut all = HashMap::<GroupId, Box<Sums>>::new();
    let found = on_threads(blocks.count(), || add_blocks(snapshot, &blocks, queries))?;
    for (id, sums) in found.into_iter().flatten() {
        match all.entry(id) {
            Entry::Occupied(earlier) => earlier.into_mut().merge(*sums),
            Entry::Vacant(place) => _ = place.insert(sums),
        }
    }

    let exits = Exits::read(&snapshot.db(), queries)?;
    let unclean: Vec<_> = queries.iter().map(|query| exits.unclean_everywhere(query)).collect();
    for_each_on_threads(all.into_iter(), |((at, key), sums)| {
        snapshot.cancel.check()?;
        let Sums { tally, mut histograms } = *sums;
        let mut group = Group { key, ..tally.finish(&unclean[at]) };
        let by_context;
        (group.by_session_group, by_context) = histograms.sums()?;
        for (id, sum) in by_context {
            group.by_context.push((snapshot.context(id)?, sum));
        }
        group.by_context.sort_by(|a, b| a.0.cmp(&b.0));
        if group.samples > 0 || group.unclean_exits > 0 { visit(at, group) } else { Ok(()) }
    })
}

impl Sums {
    fn merge(&mut self, other: Self) {
        self.tally.merge(other.tally);
        self.histograms.merge(other.histograms);
    }
}

/// The column of `lag` is by far the largest, and the slices' times already tell its counts.
fn reads_samples(query: &Query) -> bool {
    query.detail > Detail::Counts || query.signal != Signal::Lag
}

/// Takes blocks until there are no more.
fn add_blocks(
    snapshot: &Snapshot,
    blocks: &Blocks,
    queries: &[Query],
) -> Result<Vec<(GroupId, Box<Sums>)>> {
    let mut by_signal = BTreeMap::<Signal, Vec<Scan>>::new();
    for (at, query) in queries.iter().enumerate() {
        by_signal.entry(query.signal).or_default().push(Scan::new(at, query));
    }
    let mut budget = ArrayBudget::default();
    while let Some(block) = blocks.next()? {
        for (signal, scans) in &mut by_signal {
            let samples = block.samples(signal)?;
            scans.iter_mut().try_for_each(|scan| scan.add_counts(snapshot, &block, &samples))?;
            if scans.iter().any(|scan| scan.query.detail > Detail::Counts) {
                add_histograms(&block, signal, &samples, scans, &mut budget)?;
            }
        }
    }
    Ok(by_signal.into_values().flatten().flat_map(Scan::into_sums).collect())
}

/// Slice by slice, so that all queries of the signal share the decoding.
fn add_histograms(
    block: &Block,
    signal: &Signal,
    samples: &[Samples],
    scans: &mut [Scan],
    budget: &mut ArrayBudget,
) -> Result<()> {
    let mut counts = SliceCounts::new();
    for window in &block.windows {
        let weight = signal.sample_weight(window.sample_interval_ms) as u32;
        for slice in window.slices.clone().filter(|slice| samples[*slice].count > 0) {
            counts.set(samples[slice].counts, samples[slice].count, weight);
            let parts = (jackknife_group_of(window), block.slices[slice].context);
            for scan in scans.iter_mut() {
                if let Some(group) = scan.slice_groups[slice] {
                    let histograms = &mut scan.histograms[group as usize];
                    histograms.add(scan.query.detail, parts, &mut counts, budget)?;
                }
            }
        }
    }
    Ok(())
}

fn jackknife_group_of(window: &WindowRow) -> u8 {
    if window.is_sessionless { 0 } else { jackknife_group(window.cohort, window.session) }
}

/// One thread's work on one query.
struct Scan<'q> {
    position: usize,
    query: &'q Query,
    keys: SliceKeys<'q>,
    /// These two by group.
    tallies: Vec<Tally>,
    histograms: Vec<Histograms>,
    /// For each slice of the current block, the group whose histograms it is added to.
    slice_groups: Vec<Option<u32>>,
}

impl<'q> Scan<'q> {
    fn new(position: usize, query: &'q Query) -> Self {
        let (tallies, histograms, slice_groups) = Default::default();
        Self { position, query, keys: SliceKeys::new(query), tallies, histograms, slice_groups }
    }

    fn add_counts(&mut self, snapshot: &Snapshot, block: &Block, all: &[Samples]) -> Result<()> {
        let runs = self.keys.runs_in(snapshot, block)?;
        self.tallies.resize_with(self.keys.keys.len(), Tally::default);
        self.histograms.resize_with(self.keys.keys.len(), Histograms::default);
        self.slice_groups.clear();
        self.slice_groups.resize(block.slices.len(), None);
        let (is_whole, has_column) = (self.query.is_by_whole_windows(), reads_samples(self.query));
        for run in runs {
            let (tally, window) = (&mut self.tallies[run.group], &block.windows[run.window]);
            let samples = if has_column {
                all[run.slices.clone()].iter().map(|samples| samples.count).sum()
            } else {
                let times_ms = block.slices[run.slices.clone()].iter().map(|s| s.lag.observed_ms);
                times_ms.sum::<u64>() / u64::from(window.sample_interval_ms.max(1))
            };
            tally.add(block, &run, samples, is_whole);
            if self.query.detail > Detail::Counts {
                tally.add_clock_step(window, samples);
                self.slice_groups[run.slices].fill(Some(run.group as u32));
            }
        }
        Ok(())
    }

    fn into_sums(self) -> impl Iterator<Item = (GroupId, Box<Sums>)> {
        let sums = self.tallies.into_iter().zip(self.histograms).map(|(tally, histograms)| {
            Box::new(Sums { tally, histograms: histograms.into_pending() })
        });
        self.keys.keys.into_iter().map(move |key| (self.position, key)).zip(sums)
    }
}
