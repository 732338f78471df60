//! Reads one plugin's evidence.

use super::scan::label_set;
use crate::model::attachment::{Attachment, Attachments, MAX_ATTACHMENT_BYTES};
use crate::model::query::{Condition, Filter};
use crate::model::record::{is_sampled, session_hash};
use crate::model::time;
use anyhow::Result;
use rusqlite::Connection;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

pub fn read(db: &Connection, filter: &Filter, plugin: &str) -> Result<Attachments> {
    let mut statement = db.prepare(
        "SELECT session, seq, time_ms, duration_ms, label_set, sample_rate, evidence -> ?3 AS json FROM summaries
         WHERE evidence IS NOT NULL AND time_ms >= ?1 AND time_ms < ?2 AND json IS NOT NULL",
    )?;
    let mut rows = statement.query((
        filter.since_ms.unwrap_or(i64::MIN),
        filter.until_ms.unwrap_or(i64::MAX),
        plugin,
    ))?;
    let mut label_sets = HashMap::new();
    let mut found = Attachments { items: Vec::new(), one_in: 1 };
    let size = |item: &Attachment| item.json.len() + Attachment::OVERHEAD_BYTES;
    let mut bytes = 0;
    while let Some(row) = rows.next()? {
        let (session, time_ms): (String, i64) = (row.get(0)?, row.get(2)?);
        let labels = match label_sets.entry(row.get::<_, i64>(4)?) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let labels = Arc::new(label_set(db, *entry.key())?);
                entry.insert(labels)
            }
        };
        let holds = |condition: &Condition| match condition.dimension.0.as_str() {
            "session" => condition.accepts(&session),
            "day" => condition.accepts(&time::day(time_ms)),
            "hour" => condition.accepts(&time::hour(time_ms)),
            name => {
                condition.dimension.is_context()
                    || condition.accepts(labels.get(name).map_or("", String::as_str))
            }
        };
        if !is_sampled(session_hash(&session), found.one_in) || !filter.conditions.iter().all(holds)
        {
            continue;
        }
        let (seq, duration_ms, sample_rate, json) =
            (row.get(1)?, row.get::<_, i64>(3)? as u64, row.get(5)?, row.get(6)?);
        let item = Attachment {
            session,
            seq,
            time_ms,
            duration_ms,
            labels: labels.clone(),
            sample_rate,
            json,
            ..Attachment::default()
        };
        bytes += size(&item);
        found.items.push(item);
        while bytes > MAX_ATTACHMENT_BYTES && found.one_in <= u32::MAX.into() {
            found.one_in *= 2;
            found.items.retain(|item| is_sampled(session_hash(&item.session), found.one_in));
            bytes = found.items.iter().map(size).sum();
        }
    }
    found.items.sort_by(|a, b| (&a.session, a.seq).cmp(&(&b.session, b.seq)));
    Ok(found)
}
