//! Reduces each session's samples in each group to one figure.

use super::blocks::columns::signal_column;
use super::blocks::reader::Snapshot;
use super::keys::SliceKeys;
use super::slices::{DAMAGED, for_each_bucket};
use crate::model::group::{SessionGroup, SessionScalar};
use crate::model::query::Query;
use crate::model::record::is_sampled;
use anyhow::{Context, Result};
use std::collections::BTreeMap;

pub fn sessions(snapshot: &Snapshot, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>> {
    let blocks =
        snapshot.blocks(&query.filter, &query.by)?.with_columns([signal_column(&query.signal)]);
    let mut keys = SliceKeys::new(&query.filter, &query.by);
    let mut all: Vec<BTreeMap<u64, SessionScalar>> = Vec::new();
    while let Some(block) = blocks.next()? {
        let samples = block.samples(&query.signal)?;
        keys.for_each_slice(snapshot, &block, |found| {
            all.resize_with(all.len().max(found.group + 1), BTreeMap::new);
            let (window, samples) = (&block.windows[found.window], samples[found.slice]);
            let session = window.session;
            if samples.count == 0 || window.is_sessionless || !is_sampled(session, one_in) {
                return Ok(());
            }
            let empty = SessionScalar { session, samples: 0, bucket_sum: 0 };
            let scalar = all[found.group].entry(session).or_insert(empty);
            scalar.samples += samples.count;
            let add = |bucket, count| scalar.bucket_sum += u64::from(bucket) * count;
            for_each_bucket(samples.counts, add).context(DAMAGED)
        })?;
    }
    let groups = keys.keys().into_iter().zip(all).filter(|(_, sessions)| !sessions.is_empty());
    let mut groups: Vec<_> = groups
        .map(|(key, sessions)| SessionGroup { key, sessions: sessions.into_values().collect() })
        .collect();
    groups.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(groups)
}
