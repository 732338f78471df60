//! Reads rows back as the records that they were made from.

use super::label_sets::label_set;
use super::slices::{self, DAMAGED};
use super::{reread, schema};
use crate::model::record::{Record, RecordSlice};
use crate::model::user_agent;
use anyhow::{Context, Result};
use loopscope_summary::{Dropped, Labels};
use rusqlite::{Connection, Params, Row};
use std::collections::HashMap;

const MAX_CACHED: usize = 50_000;
/// In a row of `SELECT * FROM summaries`.
pub const LABEL_SET: usize = 4;
pub const SLICES: usize = 15;

/// All of a row of `SELECT * FROM summaries` but its labels and slices.
pub fn outline(row: &Row) -> Result<Record> {
    Ok(Record {
        session: row.get(0)?,
        seq: row.get(1)?,
        time_ms: row.get(2)?,
        duration_ms: row.get::<_, i64>(3)? as u64,
        sample_interval_ms: row.get(5)?,
        sample_rate: row.get(6)?,
        clock_step_micros: row.get(7)?,
        is_sessionless: row.get(8)?,
        is_unclean: row.get(9)?,
        errors: row.get(10)?,
        dropped: Dropped {
            hidden: row.get(11)?,
            gap: row.get(12)?,
            gap_ms: row.get(13)?,
            summaries: row.get(14)?,
        },
        evidence: row.get(16)?,
        cohort: row.get(17)?,
        age_ms: row.get::<_, Option<i64>>(18)?.map(i64::cast_unsigned),
        labels: Labels::new(),
        slices: Vec::new(),
    })
}

/// In the order of their times, which suits a store that keeps each day apart. The store can be of
/// any version.
pub fn for_each(db: &Connection, visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
    read(db, "ORDER BY time_ms", [], visit)
}

pub fn of_sessions(db: &Connection, sessions: &[String]) -> Result<Vec<Record>> {
    let (mut records, ids) = (Vec::new(), serde_json::to_string(sessions)?);
    read(db, "WHERE session IN (SELECT value FROM json_each(?))", [ids], |record| {
        records.push(record);
        Ok(())
    })?;
    Ok(records)
}

fn read(
    db: &Connection,
    clause: &str,
    parameters: impl Params,
    mut visit: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    let version = schema::version(db)?;
    let mut cache = HashMap::<i64, Labels>::new();
    let mut labels = |id| {
        if !cache.contains_key(&id) {
            if cache.len() > MAX_CACHED {
                cache.clear();
            }
            let mut labels = label_set(db, id)?;
            if version < reread::SINCE_VERSION {
                user_agent::reread(&mut labels);
            }
            cache.insert(id, labels);
        }
        anyhow::Ok(cache[&id].clone())
    };
    let columns = if version == 1 { "*, NULL, NULL" } else { "*" };
    let mut statement = db.prepare(&format!("SELECT {columns} FROM summaries {clause}"))?;
    let mut rows = statement.query(parameters)?;
    while let Some(row) = rows.next()? {
        let mut record = Record { labels: labels(row.get(LABEL_SET)?)?, ..outline(row)? };
        let mut blob = row.get_ref(SLICES)?.as_blob()?;
        while !blob.is_empty() {
            let mut slice = slices::take(&mut blob).context(DAMAGED)?;
            let mut signals = Vec::new();
            while !slice.signals.is_empty() {
                let (signal, counts) = slices::take_signal(&mut slice.signals).context(DAMAGED)?;
                let mut buckets = Vec::new();
                slices::for_each_bucket(counts, |bucket, count| buckets.push((bucket, count)))
                    .context(DAMAGED)?;
                signals.push((signal, buckets.into_iter().collect()));
            }
            let context = labels(slice.context)?;
            record.slices.push(RecordSlice { context, active_ms: slice.active_ms, signals });
        }
        visit(record)?;
    }
    Ok(())
}
