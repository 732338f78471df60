//! Gives each distinct set of labels a number.

use super::slices::DAMAGED;
use anyhow::{Context, Result};
use loopscope_summary::Labels;
use rusqlite::Connection;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

const MAX_CACHED: usize = 200_000;

/// What a writer remembers. It must be replaced after a rollback, and after sets were dropped.
#[derive(Default)]
pub struct LabelSets {
    /// The id and `last_day` of each set, by its [`fingerprint`].
    cache: FxHashMap<u128, (i64, i32)>,
}

impl LabelSets {
    /// The id of `labels`, which a summary of `day` uses.
    pub fn id_of(&mut self, db: &Connection, labels: &Labels, day: i32) -> Result<i64> {
        let fingerprint = fingerprint(labels);
        let id = match self.cache.get(&fingerprint) {
            Some(&(id, last_day)) if last_day >= day => return Ok(id),
            Some(&(id, _)) => Some(id),
            None => None,
        };
        let id = id.map_or_else(|| find_or_add(db, labels, day), Ok)?;
        db.prepare_cached("UPDATE label_sets SET last_day = ?2 WHERE id = ?1 AND last_day < ?2")?
            .execute((id, day))?;
        if self.cache.len() >= MAX_CACHED {
            self.cache.clear();
        }
        self.cache.insert(fingerprint, (id, day));
        Ok(id)
    }
}

fn find_or_add(db: &Connection, labels: &Labels, day: i32) -> Result<i64> {
    let json = serde_json::to_string(labels)?;
    let mut select = db.prepare_cached("SELECT id FROM label_sets WHERE json = ?1")?;
    if let Some(row) = select.query([&json])?.next()? {
        return Ok(row.get(0)?);
    }
    let insert = "INSERT OR IGNORE INTO label_sets (json, last_day) VALUES (?1, ?2)";
    Ok(db.prepare_cached(insert)?.insert((&json, day))?)
}

/// Quicker to make than the JSON.
fn fingerprint(labels: &Labels) -> u128 {
    let mut bytes = Vec::with_capacity(1024);
    for text in labels.iter().flat_map(|(name, value)| [name, value]) {
        bytes.extend(text.as_bytes());
        // No text has this byte.
        bytes.push(0xff);
    }
    xxh3_128(&bytes)
}

/// The set with this id.
pub fn label_set(db: &Connection, id: i64) -> Result<Labels> {
    let mut select = db.prepare_cached("SELECT json FROM label_sets WHERE id = ?1")?;
    let mut rows = select.query([id])?;
    let row = rows.next()?.context(DAMAGED)?;
    serde_json::from_str(row.get_ref(0)?.as_str()?).context(DAMAGED)
}
