//! Gives each distinct set of labels a number, within the limits on distinct values.

use crate::store::limits::limit_passed;
use anyhow::Result;
use loopscope_summary::Labels;
use rusqlite::{Connection, OptionalExtension};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

const MAX_CACHED: usize = 50_000;

#[derive(Default)]
pub struct LabelSets {
    /// The id and `last_day` of each set, by its [`fingerprint`].
    cache: FxHashMap<u128, (i64, i64)>,
    prunings: i64,
}

impl LabelSets {
    /// Call at the start of each transaction.
    pub fn refresh(&mut self, db: &Connection) -> Result<()> {
        let prunings =
            db.prepare_cached("SELECT count FROM prunings")?.query_row([], |row| row.get(0))?;
        if std::mem::replace(&mut self.prunings, prunings) != prunings
            || self.cache.len() > MAX_CACHED
        {
            self.forget();
        }
        Ok(())
    }

    /// Call after a rollback.
    pub fn forget(&mut self) {
        self.cache.clear();
    }

    /// The id of the set, if it is cached and needs no write.
    pub fn cached(&self, labels: &Labels, day: i64) -> Option<i64> {
        self.cache
            .get(&fingerprint(labels))
            .filter(|(_, last_day)| *last_day >= day)
            .map(|(id, _)| *id)
    }

    /// The ids of all `sets`, or the limit that one would pass. Then nothing is added.
    pub fn add(
        &mut self,
        db: &Connection,
        sets: &[&Labels],
        day: i64,
    ) -> Result<Result<Vec<i64>, String>> {
        db.prepare_cached("SAVEPOINT labels")?.execute([])?;
        let mut found = Vec::new();
        for labels in sets {
            let json = &serde_json::to_string(labels)?;
            let mut update = db.prepare_cached(
                "UPDATE label_sets SET last_day = max(last_day, ?2) WHERE json = ?1 RETURNING id",
            )?;
            if let Some(id) = update.query_row((json, day), |row| row.get(0)).optional()? {
                found.push(id);
                continue;
            }
            if let Some(refusal) = add_values(db, labels)? {
                db.execute_batch("ROLLBACK TO labels; RELEASE labels")?;
                return Ok(Err(refusal));
            }
            found.push(
                db.prepare_cached("INSERT INTO label_sets (json, last_day) VALUES (?1, ?2)")?
                    .insert((json, day))?,
            );
        }
        db.prepare_cached("RELEASE labels")?.execute([])?;
        for (labels, id) in sets.iter().zip(&found) {
            let cached = self.cache.entry(fingerprint(labels)).or_insert((*id, day));
            cached.1 = cached.1.max(day);
        }
        Ok(Ok(found))
    }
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

/// Counts the values that are new, and returns the limit that one passes.
fn add_values(db: &Connection, labels: &Labels) -> Result<Option<String>> {
    for (dimension, value) in labels {
        if db
            .prepare_cached("INSERT OR IGNORE INTO dimension_values VALUES (?1, ?2)")?
            .execute((dimension, value))?
            == 0
        {
            continue;
        }
        let values: i64 = db
            .prepare_cached(
                "INSERT INTO dimensions VALUES (?1, 1)
                 ON CONFLICT DO UPDATE SET value_count = value_count + 1 RETURNING value_count",
            )?
            .query_row([dimension], |row| row.get(0))?;
        let dimensions: i64 = if values == 1 {
            db.query_row("SELECT count(*) FROM dimensions", [], |row| row.get(0))?
        } else {
            0
        };
        if let Some(limit) = limit_passed(dimension, values as u64, dimensions as u64) {
            return Ok(Some(limit));
        }
    }
    Ok(None)
}

/// Drops the sets last used before `day`, which frees their values' places under the limits.
pub fn drop_before(db: &Connection, day: i64) -> Result<()> {
    if db.execute("DELETE FROM label_sets WHERE last_day < ?1", [day])? > 0 {
        db.execute_batch(
            "DELETE FROM dimension_values;
             INSERT OR IGNORE INTO dimension_values SELECT label.key, label.value FROM label_sets, json_each(label_sets.json) AS label;
             DELETE FROM dimensions;
             INSERT INTO dimensions SELECT dimension, count(*) FROM dimension_values GROUP BY dimension;
             UPDATE prunings SET count = count + 1;",
        )?;
    }
    Ok(())
}
