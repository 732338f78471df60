//! Keeps the table of distinct labels, and holds it to the limits. Collectors that add values at the same moment can
//! each pass a limit by one batch.

use super::binary::Encode;
use super::client::Client;
use super::schema::insert_target;
use super::sql::id_lists;
use crate::model::record::Record;
use crate::store::limits::limit_passed;
use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const MAX_CACHED: usize = 500_000;

/// The last day on which each label is known to be in the table, by its id.
pub type KnownLabels = FxHashMap<u64, i32>;

/// The id and name of each label. Stores keep the ids, so they never change.
fn labels_of(record: &Record) -> impl Iterator<Item = (u64, &str)> {
    let all = record.slices.iter().flat_map(|slice| &slice.context).chain(&record.labels);
    all.map(|(name, value)| {
        (xxh3_64_with_seed(value.as_bytes(), xxh3_64(name.as_bytes())), name.as_str())
    })
}

/// Decides on one batch. Unless it is committed, the cache must be cleared.
pub struct Admission<'a> {
    known: &'a mut KnownLabels,
    /// How many values each dimension has. Read only if the batch has a new one.
    counts: HashMap<String, u64>,
    rows: Vec<u8>,
}

impl<'a> Admission<'a> {
    pub fn begin<'r>(
        client: &Client,
        known: &'a mut KnownLabels,
        records: impl Iterator<Item = &'r Record>,
    ) -> Result<Self> {
        if known.len() > MAX_CACHED {
            known.clear();
        }
        let ids = records.flat_map(labels_of).map(|(id, _)| id);
        let unknown: FxHashSet<_> = ids.filter(|id| !known.contains_key(id)).collect();
        for ids in id_lists(unknown.iter().copied().collect()) {
            let sql = format!("SELECT id, max(day) FROM labels WHERE id IN ({ids}) GROUP BY id");
            known.extend(client.select::<(u64, i32)>(&sql)?);
        }
        let mut counts = HashMap::new();
        if unknown.iter().any(|id| !known.contains_key(id)) {
            counts.extend(
                client.select::<(String, u64)>(
                    "SELECT name, uniqExact(id) FROM labels GROUP BY name",
                )?,
            );
        }
        Ok(Self { known, counts, rows: Vec::new() })
    }

    /// Adds the labels of `record`, or adds none and returns the limit that one would pass.
    pub fn admit(&mut self, record: &Record) -> Option<String> {
        let day = record.day();
        let mut due: Vec<_> = labels_of(record)
            .filter(|(id, _)| self.known.get(id).is_none_or(|last| *last < day))
            .collect();
        due.sort_by_key(|(id, name)| (*name, *id));
        due.dedup();
        let mut grown = HashMap::new();
        let mut dimensions = self.counts.len() as u64;
        for (_, name) in due.iter().filter(|(id, _)| !self.known.contains_key(id)) {
            let values = grown.entry(*name).or_insert(self.counts.get(*name).copied().unwrap_or(0));
            *values += 1;
            dimensions += u64::from(*values == 1);
            if let Some(limit) = limit_passed(name, *values, dimensions) {
                return Some(limit);
            }
        }
        self.counts.extend(grown.into_iter().map(|(name, values)| (name.into(), values)));
        for (id, name) in due {
            self.known.insert(id, day);
            (id, name, day).encode(&mut self.rows);
        }
        None
    }

    pub fn commit(self, client: &Client) -> Result<()> {
        client.insert(&insert_target("labels"), &self.rows)
    }
}
