//! Visits windows one at a time.

use super::blocks::columns::{Block, NO_SLICES, SampleColumn, WindowRow};
use super::blocks::reader::Snapshot;
use super::keys::WindowKeys;
use super::slices::{DAMAGED, for_each_bucket};
use crate::model::query::Filter;
use crate::model::record::is_sampled;
use crate::model::window::{Sampling, Slices, Window, WindowQuery};
use crate::store::contexts::accepts_context;
use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

pub fn for_each(
    snapshot: &Snapshot,
    query: &WindowQuery,
    visit: &mut dyn FnMut(&Window),
) -> Result<()> {
    let by = query.sampling.as_ref().map_or(&[][..], |sampling| &sampling.by);
    let mut keys = WindowKeys::new(&query.filter, by);
    let rates = match &query.sampling {
        Some(sampling) => sampling_rates(snapshot, &query.filter, sampling, &mut keys)?,
        None => Vec::new(),
    };
    let blocks = snapshot.blocks([(&query.filter, by)])?;
    let slices = Slices::new(query.signals.len());
    let mut reader = SliceReader { snapshot, query, slices, context_ids: FxHashMap::default() };
    blocks.with_slices(&query.signals).with_labels(&query.labels).for_each(|block| {
        let samples: Vec<_> = query.signals.iter().map(|signal| &block.samples[signal]).collect();
        let dictionaries = query.labels.iter().map(|name| block.label(name));
        let dictionaries = dictionaries.collect::<Result<Vec<_>>>()?;
        let (mut values, mut label_set) = (Vec::new(), None);
        for (position, group) in keys.groups_in(&block)?.into_iter().enumerate() {
            let (row, Some(group)) = (&block.windows[position], group) else { continue };
            let rate = rates.get(group as usize).filter(|_| !row.is_sessionless);
            let one_in = rate.copied().unwrap_or(1);
            if !is_sampled(row.session, one_in) {
                continue;
            }
            if label_set.replace(row.label_set) != Some(row.label_set) {
                values.clear();
                values.extend(dictionaries.iter().map(|dictionary| dictionary.value(position)));
            }
            visit(&window(row, &values, one_in, reader.read(&block, row, &samples)?));
        }
        Ok(())
    })
}

/// The rate of each of the groups that `keys` numbers.
fn sampling_rates(
    snapshot: &Snapshot,
    filter: &Filter,
    sampling: &Sampling,
    keys: &mut WindowKeys,
) -> Result<Vec<u64>> {
    let blocks = snapshot.blocks([(filter, &sampling.by[..])])?;
    let (mut seen, mut last, mut sessions) = (FxHashSet::default(), None, Vec::new());
    blocks.for_each(|block| {
        for (row, group) in block.windows.iter().zip(keys.groups_in(&block)?) {
            let Some(group) = group.filter(|_| !row.is_sessionless) else { continue };
            let session = (group, row.session);
            if last.replace(session) != Some(session) && seen.insert(session) {
                sessions.resize(sessions.len().max(group as usize + 1), 0);
                sessions[group as usize] += 1;
            }
        }
        Ok(())
    })?;
    Ok(sessions.into_iter().map(|sessions| sampling.one_in(sessions)).collect())
}

struct SliceReader<'a> {
    snapshot: &'a Snapshot,
    query: &'a WindowQuery,
    slices: Slices,
    /// By the id of the set of labels. `None` where the filter rejects the context.
    context_ids: FxHashMap<i64, Option<u32>>,
}

impl SliceReader<'_> {
    /// `samples` has each of the query's signals in each of the block's slices.
    fn read(
        &mut self,
        block: &Block,
        row: &WindowRow,
        samples: &[&SampleColumn],
    ) -> Result<&Slices> {
        self.slices.clear();
        for position in row.slices.clone() {
            let slice = &block.slices[position];
            let Some(context_id) = self.context_id(slice.context)? else { continue };
            self.slices.push_slice(context_id, slice.active_ms);
            for signal in samples {
                let counts = signal.get(position).counts;
                let append = |buckets: &mut Vec<_>| {
                    for_each_bucket(counts, |bucket, count| buckets.push((bucket, count)))
                };
                self.slices.push_signal(append).context(DAMAGED)?;
            }
        }
        Ok(&self.slices)
    }

    fn context_id(&mut self, label_set: i64) -> Result<Option<u32>> {
        Ok(match self.context_ids.entry(label_set) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let context = self.snapshot.context(label_set)?;
                let is_kept =
                    label_set != NO_SLICES && accepts_context(&self.query.filter, &context);
                *unknown.insert(is_kept.then(|| self.slices.add_context(context)))
            }
        })
    }
}

fn window<'a>(
    row: &WindowRow,
    labels: &'a [&'a str],
    one_in: u64,
    slices: &'a Slices,
) -> Window<'a> {
    Window {
        session: row.session,
        seq: row.seq,
        cohort: row.cohort,
        time_ms: row.time_ms,
        duration_ms: row.duration_ms,
        age_ms: row.age_ms,
        labels,
        sample_interval_ms: row.sample_interval_ms,
        sample_rate: row.sample_rate,
        clock_step_micros: row.clock_step_micros,
        is_sessionless: row.is_sessionless,
        is_unclean: row.is_unclean,
        errors: row.errors,
        dropped: row.dropped,
        one_in,
        slices,
    }
}
