//! Reads one plugin's evidence. The blocks say where it is and how large, and the rows have it.

use super::blocks::columns::evidence_column;
use super::blocks::reader::Snapshot;
use super::keys::WindowKeys;
use super::label_sets::label_set;
use crate::model::attachment::{Attachment, Attachments};
use crate::model::dimensions::Families;
use crate::model::query::{Dimension, Filter};
use crate::model::record::is_sampled;
use crate::store::sampling::{EvidenceSize, evidence_rates};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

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
    let (candidates, sizes) = find(snapshot, filter, plugin, by)?;
    let rates = evidence_rates(&sizes);
    let db = snapshot.db();
    let mut select = db.prepare(
        "SELECT session, seq, cohort, time_ms, duration_ms, age_ms, label_set, sample_rate,
                evidence -> ?2
         FROM summaries WHERE rowid = ?1",
    )?;
    let (mut items, mut label_sets, mut families) =
        (Vec::new(), FxHashMap::default(), Families::default());
    for Candidate { rowid, session, group } in candidates {
        if !is_sampled(session, rates[group]) {
            continue;
        }
        snapshot.cancel.check()?;
        let mut rows = select.query((rowid, plugin))?;
        let Some(row) = rows.next()? else { continue };
        let labels = match label_sets.entry(row.get::<_, i64>(6)?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut labels = label_set(&db, *unknown.key())?;
                families.add_to(&mut labels);
                unknown.insert(Arc::new(labels))
            }
        };
        items.push(Attachment {
            session: row.get(0)?,
            seq: row.get(1)?,
            cohort: row.get(2)?,
            time_ms: row.get(3)?,
            duration_ms: row.get::<_, i64>(4)? as u64,
            age_ms: row.get::<_, Option<i64>>(5)?.map(i64::cast_unsigned),
            labels: Arc::clone(labels),
            sample_rate: row.get(7)?,
            one_in: rates[group],
            json: row.get(8)?,
        });
    }
    Ok(Attachments::new(items, &rates))
}

/// The summaries that have evidence, and how much each group has.
fn find(
    snapshot: &Snapshot,
    filter: &Filter,
    plugin: &str,
    by: &[Dimension],
) -> Result<(Vec<Candidate>, Vec<EvidenceSize>)> {
    let blocks = snapshot.blocks(filter, by)?.with_columns([evidence_column(plugin)]);
    let mut keys = WindowKeys::new(filter, by);
    let (mut candidates, mut sizes) = (Vec::new(), Vec::<EvidenceSize>::new());
    // Only the groups that have evidence are numbered here.
    let mut numbers = FxHashMap::default();
    while let Some(block) = blocks.next()? {
        let groups = keys.groups_in(&block)?;
        for (position, length) in block.evidence_lengths(plugin)? {
            let (row, Some(group)) = (&block.windows[position], groups[position]) else { continue };
            let group = *numbers.entry(group).or_insert(sizes.len());
            sizes.resize(numbers.len(), EvidenceSize::default());
            sizes[group].add(row.session >> 32, length + Attachment::OVERHEAD_BYTES as u64);
            candidates.push(Candidate { rowid: row.rowid, session: row.session, group });
        }
    }
    Ok((candidates, sizes))
}
