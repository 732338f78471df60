//! Reads one plugin's evidence. The blocks say where it is and how large, and the rows have it.

use super::blocks::reader::Snapshot;
use super::keys::WindowKeys;
use super::label_sets::label_set;
use super::slices::DAMAGED;
use crate::model::attachment::{Attachment, Attachments};
use crate::model::dimensions::Families;
use crate::model::query::{Dimension, Filter};
use crate::model::record::{evidence_by_plugin, is_sampled};
use crate::store::interface::lock;
use crate::store::sampling::{EvidenceSize, evidence_rates};
use crate::store::threads::on_threads;
use anyhow::{Context, Result};
use loopscope_summary::Labels;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

/// How many rows a thread fetches before it lets another use the connection.
const ROWS_IN_A_TURN: usize = 128;

/// A summary that has evidence.
struct Candidate {
    rowid: i64,
    session: u64,
    group: usize,
}

pub fn read(
    snapshot: &Snapshot,
    filter: &Filter,
    plugin: &str,
    by: &[Dimension],
) -> Result<Attachments> {
    let (mut candidates, sizes) = find(snapshot, filter, plugin, by)?;
    let rates = evidence_rates(&sizes);
    candidates.retain(|each| is_sampled(each.session, rates[each.group]));
    let turns = candidates.chunks(ROWS_IN_A_TURN);
    let (count, turns) = (turns.len(), Mutex::new(turns));
    let found = on_threads(count, || {
        let (mut items, mut label_sets) = (Vec::new(), LabelSets::default());
        for candidates in std::iter::from_fn(|| lock(&turns).next()) {
            snapshot.cancel.check()?;
            for (label_set, mut item) in fetch(snapshot, candidates, &rates)? {
                let plugins = evidence_by_plugin(&item.json).unwrap_or_default();
                item.json = plugins.get(plugin).context(DAMAGED)?.get().into();
                item.labels = label_sets.get(snapshot, label_set)?;
                items.push(item);
            }
        }
        Ok(items)
    })?;
    Ok(Attachments::new(found.into_iter().flatten().collect(), &rates))
}

/// Each with the evidence of all plugins, and with the id of its labels in place of them.
fn fetch(
    snapshot: &Snapshot,
    candidates: &[Candidate],
    rates: &[u64],
) -> Result<Vec<(i64, Attachment)>> {
    let (db, no_labels) = (snapshot.db(), Arc::default());
    let mut select = db.prepare_cached(
        "SELECT label_set, session, seq, cohort, time_ms, duration_ms, age_ms, sample_rate, evidence
         FROM summaries WHERE rowid = ?",
    )?;
    let read = |candidate: &Candidate| {
        select.query_row([candidate.rowid], |row| {
            let item = Attachment {
                session: row.get(1)?,
                seq: row.get(2)?,
                cohort: row.get(3)?,
                time_ms: row.get(4)?,
                duration_ms: row.get::<_, i64>(5)? as u64,
                age_ms: row.get::<_, Option<i64>>(6)?.map(i64::cast_unsigned),
                labels: Arc::clone(&no_labels),
                sample_rate: row.get(7)?,
                one_in: rates[candidate.group],
                json: row.get(8)?,
            };
            Ok((row.get(0)?, item))
        })
    };
    Ok(candidates.iter().map(read).collect::<Result<_, _>>()?)
}

/// The sets of labels that were read so far, with their families.
#[derive(Default)]
struct LabelSets {
    by_id: FxHashMap<i64, Arc<Labels>>,
    families: Families,
}

impl LabelSets {
    fn get(&mut self, snapshot: &Snapshot, id: i64) -> Result<Arc<Labels>> {
        Ok(Arc::clone(match self.by_id.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut labels = label_set(&snapshot.db(), id)?;
                self.families.add_to(&mut labels);
                unknown.insert(Arc::new(labels))
            }
        }))
    }
}

/// The summaries that have evidence, and how much each group has.
fn find(
    snapshot: &Snapshot,
    filter: &Filter,
    plugin: &str,
    by: &[Dimension],
) -> Result<(Vec<Candidate>, Vec<EvidenceSize>)> {
    let blocks = snapshot.blocks([(filter, by)])?.with_evidence(plugin)?;
    let mut keys = WindowKeys::new(filter, by);
    let (mut candidates, mut sizes) = (Vec::new(), Vec::<EvidenceSize>::new());
    // Only the groups that have evidence are numbered here.
    let mut numbers = FxHashMap::default();
    blocks.for_each(|block| {
        let groups = keys.groups_in(&block)?;
        for (position, length) in block.evidence_lengths(plugin)? {
            let (row, Some(group)) = (&block.windows[position], groups[position]) else { continue };
            let group = *numbers.entry(group).or_insert(sizes.len());
            sizes.resize(numbers.len(), EvidenceSize::default());
            sizes[group].add(row.session >> 32, length + Attachment::OVERHEAD_BYTES as u64);
            candidates.push(Candidate { rowid: row.rowid, session: row.session, group });
        }
        Ok(())
    })?;
    Ok((candidates, sizes))
}
