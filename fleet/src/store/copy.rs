//! Copies all of a SQLite store into another store.

use super::sqlite::Original;
use crate::model::record::Record;
use crate::model::source_map::StoredMap;
use crate::store::interface::{Outcome, Store};
use anyhow::{Context, Result};
use std::path::Path;

const BATCH_RECORDS: usize = 10_000;
const BATCH_BYTES: usize = 80 * 1024 * 1024;

/// What became of the summaries.
#[derive(Debug, Default, serde::Serialize)]
pub struct Copied {
    /// New to the destination.
    pub stored: u64,
    /// There already.
    pub repeats: u64,
    /// Always 0, since a store refuses nothing that is valid. Scripts may still read it.
    pub refused: u64,
}

/// A SQLite store to copy from. It stays as it is, and can be in use.
pub struct Source(Original);

impl Source {
    /// Refuses a path that has no store.
    pub fn open(path: &Path) -> Result<Self> {
        Original::open(path).map(Self)
    }

    /// Copies its summaries, its source maps and the webhooks' records. `progress` hears the size
    /// of each batch.
    pub fn copy_to(
        &self,
        destination: &dyn Store,
        mut progress: impl FnMut(u64),
    ) -> Result<Copied> {
        let mut copied = Copied::default();
        let mut send = |records: Vec<Record>| {
            for outcome in destination
                .insert(&records)
                .context("cannot write to the store; copying again is safe")?
            {
                match outcome {
                    Outcome::Stored | Outcome::Overflowed => copied.stored += 1,
                    Outcome::Repeat => copied.repeats += 1,
                }
            }
            progress(records.len() as u64);
            anyhow::Ok(())
        };
        let (mut batch, mut bytes) = (Vec::new(), 0);
        self.0.for_each_record(|record| {
            bytes += record.rough_bytes();
            batch.push(record);
            if batch.len() >= BATCH_RECORDS || bytes >= BATCH_BYTES {
                bytes = 0;
                send(std::mem::take(&mut batch))?;
            }
            Ok(())
        })?;
        send(batch)?;
        for (webhook, insight) in self.0.all_posted()? {
            destination.mark_posted(&webhook, &insight)?;
        }
        let theirs = destination.source_maps()?;
        for map in self.0.source_maps()? {
            let is_there = |other: &StoredMap| {
                let as_old = StoredMap { uploaded_ms: map.uploaded_ms, ..other.clone() };
                as_old == map && other.uploaded_ms >= map.uploaded_ms
            };
            if !theirs.iter().any(is_there)
                && let Some(body) = self.0.source_map_body(&map)?
            {
                destination.put_source_map(&map, &body)?;
            }
        }
        Ok(copied)
    }
}
