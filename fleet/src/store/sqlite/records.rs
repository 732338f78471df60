//! Reads rows back as the records that they were made from.

use super::scan::{DAMAGED, label_set};
use super::slices;
use crate::model::record::{Record, RecordSlice};
use crate::model::signal::Signal;
use anyhow::{Context, Result};
use loopscope_summary::{Dropped, Labels};
use rusqlite::Connection;
use std::collections::HashMap;

const MAX_CACHED: usize = 50_000;

/// In the order of their times, which suits a store that keeps each day apart.
pub fn for_each(db: &Connection, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
    let mut cache = HashMap::<i64, Labels>::new();
    let mut labels = |id| {
        if !cache.contains_key(&id) {
            if cache.len() > MAX_CACHED {
                cache.clear();
            }
            cache.insert(id, label_set(db, id)?);
        }
        anyhow::Ok(cache[&id].clone())
    };
    let mut statement = db.prepare("SELECT * FROM summaries ORDER BY time_ms")?;
    let mut rows = statement.query([])?;
    let mut buckets = Vec::new();
    while let Some(row) = rows.next()? {
        let mut record = Record {
            session: row.get("session")?,
            seq: row.get("seq")?,
            is_sessionless: row.get("is_sessionless")?,
            time_ms: row.get("time_ms")?,
            duration_ms: row.get::<_, i64>("duration_ms")? as u64,
            labels: labels(row.get("label_set")?)?,
            sample_interval_ms: row.get("sample_interval_ms")?,
            sample_rate: row.get("sample_rate")?,
            clock_step_micros: row.get("clock_step_micros")?,
            is_unclean: row.get("is_unclean")?,
            errors: row.get("errors")?,
            dropped: Dropped {
                hidden: row.get("dropped_hidden")?,
                gap: row.get("dropped_gaps")?,
                gap_ms: row.get("dropped_gap_ms")?,
                summaries: row.get("dropped_summaries")?,
            },
            evidence: row.get("evidence")?,
            ..Record::default()
        };
        let mut blob = row.get_ref("slices")?.as_blob()?;
        while !blob.is_empty() {
            let slice = slices::take(&mut blob).context(DAMAGED)?;
            let mut signals = Vec::new();
            for signal in Signal::ALL {
                slice.read(signal, &mut buckets).context(DAMAGED)?;
                if !buckets.is_empty() {
                    signals.push((signal, buckets.iter().copied().collect()));
                }
            }
            record.slices.push(RecordSlice {
                context: labels(slice.context)?,
                active_ms: slice.active_ms,
                signals,
            });
        }
        visit(record)?;
    }
    Ok(())
}
