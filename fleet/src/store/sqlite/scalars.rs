//! Reduces each session's samples in each group to one figure.

use super::scan::{DAMAGED, scan};
use crate::model::group::{SessionGroup, SessionScalar};
use crate::model::query::Query;
use crate::model::record::is_sampled;
use anyhow::{Context, Result};
use rusqlite::Connection;
use std::collections::BTreeMap;

pub fn sessions(db: &Connection, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>> {
    let mut all: Vec<BTreeMap<u64, SessionScalar>> = Vec::new();
    let mut buckets = Vec::new();
    let keys = scan(db, &query.filter, &query.by, |group, row, slice| {
        all.resize_with(all.len().max(group + 1), BTreeMap::new);
        let Some(session) = row.session.filter(|session| is_sampled(*session, one_in)) else {
            return Ok(());
        };
        slice.read(query.signal, &mut buckets).context(DAMAGED)?;
        if !buckets.is_empty() {
            let scalar = all[group].entry(session).or_insert(SessionScalar {
                session,
                samples: 0,
                bucket_sum: 0,
            });
            for (bucket, count) in &buckets {
                scalar.samples += count;
                scalar.bucket_sum += u64::from(*bucket) * count;
            }
        }
        Ok(())
    })?;
    let groups = keys.into_iter().zip(all).filter(|(_, sessions)| !sessions.is_empty());
    let mut groups: Vec<_> = groups
        .map(|(key, sessions)| SessionGroup { key, sessions: sessions.into_values().collect() })
        .collect();
    groups.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(groups)
}
