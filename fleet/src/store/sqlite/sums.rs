//! Adds up the slices of each group, on several threads.

use super::blocks::columns::{Block, Samples, WindowRow, signal_column};
use super::blocks::reader::{Blocks, Snapshot};
use super::exits::unclean_everywhere;
use super::keys::{Found, SliceKeys};
use super::pending::PendingSums;
use crate::model::group::{Group, Losses};
use crate::model::histogram::bucket_of;
use crate::model::query::Query;
use crate::model::record::jackknife_group;
use crate::store::interface::GroupVisitor;
use crate::store::threads::{for_each_on_threads, on_threads};
use anyhow::Result;
use loopscope_summary::Labels;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// What a session did in a group, as bits.
type Facts = u8;
/// It is one of [`Group::sessions`].
const BELONGS: Facts = 1;
const HAS_HANG: Facts = 1 << 1;
const HAS_GAP: Facts = 1 << 2;
/// Its report of an unclean exit lies here.
const HAS_EXIT: Facts = 1 << 3;
/// And that names a context.
const HAS_EXIT_IN_CONTEXT: Facts = 1 << 4;

#[derive(Default)]
struct Sums {
    /// The figures that are plain sums.
    group: Group,
    histograms: PendingSums,
    /// Samples by the bucket of their clock's step.
    clock_steps: FxHashMap<u16, u64>,
    /// Windows by their jackknife group and the bucket of their errors.
    error_windows: FxHashMap<(u8, u16), u64>,
    /// A session can occur more than once.
    sessions: Vec<(u64, Facts)>,
}

pub fn for_each_group(snapshot: &Snapshot, query: &Query, visit: &GroupVisitor) -> Result<()> {
    let blocks =
        snapshot.blocks(&query.filter, &query.by)?.with_columns([signal_column(&query.signal)]);

    let (mut all, mut contexts) = (HashMap::<_, Box<Sums>>::new(), FxHashMap::default());
    for (keys, sums) in on_threads(blocks.count(), || add_blocks(snapshot, &blocks, query))? {
        for (key, sums) in keys.keys().into_iter().zip(sums) {
            match all.entry(key) {
                Entry::Occupied(earlier) => earlier.into_mut().merge(*sums),
                Entry::Vacant(place) => _ = place.insert(sums),
            }
        }
        contexts.extend(keys.into_contexts());
    }

    let unclean = unclean_everywhere(&snapshot.db(), query)?;
    for_each_on_threads(all.into_iter(), |(key, sums)| {
        snapshot.cancel.check()?;
        let group = Group { key, ..sums.finish(&contexts, &unclean)? };
        if group.samples > 0 || group.unclean_exits > 0 { visit(group) } else { Ok(()) }
    })
}

/// Takes blocks until there are no more.
#[allow(clippy::vec_box, reason = "the sums are large, and are moved into a map later")]
fn add_blocks<'q>(
    snapshot: &Snapshot,
    blocks: &Blocks,
    query: &'q Query,
) -> Result<(SliceKeys<'q>, Vec<Box<Sums>>)> {
    let mut keys = SliceKeys::new(&query.filter, &query.by);
    let mut all = Vec::<Box<Sums>>::new();
    let is_by_whole_windows = query.is_by_whole_windows();
    while let Some(block) = blocks.next()? {
        let samples = block.samples(&query.signal)?;
        keys.for_each_slice(snapshot, &block, |found| {
            if found.group == all.len() {
                all.push(Box::default());
            }
            let (sums, samples) = (&mut all[found.group], samples[found.slice]);
            sums.add_counts(&block, &found, samples.count > 0, is_by_whole_windows);
            sums.add_samples(&block, &found, samples, query)
        })?;
    }
    Ok((keys, all))
}

fn jackknife_group_of(window: &WindowRow) -> u8 {
    if window.is_sessionless { 0 } else { jackknife_group(window.cohort, window.session) }
}

impl Sums {
    /// Adds what does not depend on the signal.
    fn add_counts(&mut self, block: &Block, found: &Found, has_samples: bool, is_whole: bool) {
        let (window, lag) = (&block.windows[found.window], block.slices[found.slice].lag);
        self.group.lag.add(lag);
        // What belongs to the whole window is counted with its first slice.
        if is_whole && found.slice == window.slices.start {
            self.group.losses.add(Losses::of(&window.dropped));
            if let Some(errors) = window.errors.filter(|_| !window.is_unclean) {
                let cell = (jackknife_group_of(window), bucket_of(errors));
                *self.error_windows.entry(cell).or_default() += 1;
                self.group.errors += u64::from(errors);
                self.group.error_time_ms += window.duration_ms;
            }
        }
        self.group.has_synthetic |= window.is_synthetic && (has_samples || window.is_unclean);
        if window.is_sessionless {
            return;
        }
        let bit = |fact: Facts, holds: bool| if holds { fact } else { 0 };
        let facts =
            bit(BELONGS, has_samples || window.is_unclean && (is_whole || found.has_context))
                | bit(HAS_HANG, lag.hang_ms > 0)
                | bit(HAS_GAP, is_whole && window.dropped.gap > 0)
                | bit(HAS_EXIT, window.is_unclean)
                | bit(HAS_EXIT_IN_CONTEXT, window.is_unclean && found.has_context && !is_whole);
        match self.sessions.last_mut() {
            Some((last, earlier)) if *last == window.session => *earlier |= facts,
            _ => self.sessions.push((window.session, facts)),
        }
    }

    fn add_samples(
        &mut self,
        block: &Block,
        found: &Found,
        samples: Samples,
        query: &Query,
    ) -> Result<()> {
        if samples.count == 0 {
            return Ok(());
        }
        let window = &block.windows[found.window];
        self.group.samples += samples.count;
        self.group.has_cohortless |= window.cohort.is_none();
        self.group.has_sessionless |= window.is_sessionless;
        *self.clock_steps.entry(bucket_of(window.clock_step_micros)).or_default() += samples.count;
        let context = query.with_contexts.then_some(block.slices[found.slice].context);
        let weight = query.signal.sample_weight(window.sample_interval_ms) as u32;
        self.histograms.add(jackknife_group_of(window), context, weight, samples.counts)
    }

    fn merge(&mut self, other: Self) {
        let group = &mut self.group;
        group.samples += other.group.samples;
        group.lag.add(other.group.lag);
        group.losses.add(other.group.losses);
        group.errors += other.group.errors;
        group.error_time_ms += other.group.error_time_ms;
        group.has_sessionless |= other.group.has_sessionless;
        group.has_cohortless |= other.group.has_cohortless;
        group.has_synthetic |= other.group.has_synthetic;
        self.histograms.merge(other.histograms);
        for (step, samples) in other.clock_steps {
            *self.clock_steps.entry(step).or_default() += samples;
        }
        for (cell, windows) in other.error_windows {
            *self.error_windows.entry(cell).or_default() += windows;
        }
        self.sessions.extend(other.sessions);
    }

    fn finish(
        mut self,
        contexts: &FxHashMap<i64, Labels>,
        unclean: &FxHashSet<u64>,
    ) -> Result<Group> {
        let mut group = self.group;
        let by_context;
        (group.by_session_group, by_context) = self.histograms.sums()?;
        group.by_context =
            by_context.into_iter().map(|(id, sum)| (contexts[&id].clone(), sum)).collect();
        group.by_context.sort_by(|a, b| a.0.cmp(&b.0));
        group.clock_steps = self.clock_steps.into_iter().collect();

        let mut cells: Vec<_> = self.error_windows.into_iter().collect();
        cells.sort_unstable();
        for cells in cells.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let windows = cells.iter().map(|((_, errors), windows)| (*errors, *windows));
            let ((jackknife_group, _), _) = cells[0];
            group.error_windows.push((jackknife_group, windows.collect()));
        }

        self.sessions.sort_unstable();
        for sightings in self.sessions.chunk_by(|a, b| a.0 == b.0) {
            let facts = sightings.iter().fold(0, |all, (_, facts)| all | facts);
            let has = |wanted: Facts| facts & wanted == wanted;
            let is_unclean = has(HAS_EXIT_IN_CONTEXT) || unclean.contains(&sightings[0].0);
            group.all_sessions += 1;
            group.sessions += u64::from(has(BELONGS));
            group.sessions_with_hang += u64::from(has(BELONGS | HAS_HANG));
            group.sessions_with_gap += u64::from(has(HAS_GAP));
            group.unclean_sessions += u64::from(is_unclean);
            group.unclean_exits += u64::from(has(HAS_EXIT));
        }
        Ok(group)
    }
}
