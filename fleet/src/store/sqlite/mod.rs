//! The embedded store: one SQLite file.

mod attachments;
mod blocks;
mod exits;
mod histograms;
mod keys;
mod label_sets;
mod original;
mod pending;
mod records;
mod register;
mod reread;
mod scan;
mod schema;
mod sessions;
mod slices;
mod source_maps;
mod sums;
mod tally;
mod windows;
mod write;

use crate::model::attachment::Attachments;
use crate::model::cancel::Cancel;
use crate::model::label_use::LabelUse;
use crate::model::query::{Dimension, Filter, Query};
use crate::model::record::Record;
use crate::model::source_map::StoredMap;
use crate::model::window::{Window, WindowQuery};
use crate::store::expired_maps::expired_maps;
use crate::store::interface::{GroupVisitor, IfMissing, Outcome, SharedVisitor, Store, lock};
use crate::store::records::in_common_form;
use anyhow::{Context, Result};
use blocks::reader::Snapshot;
use rusqlite::{Connection, OpenFlags};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use write::Writer;

pub use original::Original;

/// Between the steps of long work, in which a collector can take the writer's lock.
const PAUSE: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct Sqlite {
    path: PathBuf,
    writer: Arc<Mutex<Writer>>,
    cancel: Cancel,
}

impl Sqlite {
    pub fn open(path: &Path, if_missing: IfMissing) -> Result<Self> {
        if if_missing == IfMissing::Refuse {
            original::check_exists(path)?;
        }
        let open = || {
            // An absolute path is never taken for a URI or for one of SQLite's temporary databases.
            let path = std::path::absolute(path)?;
            let mut connection = schema::connect(&path, OpenFlags::default())?;
            schema::migrate(&mut connection)?;
            let mut writer = Writer::new(connection)?;
            writer.cache_new_rows();
            let writer = Arc::new(Mutex::new(writer));
            anyhow::Ok(Self { path, writer, cancel: Cancel::default() })
        };
        open().with_context(|| format!("cannot open the store {}", path.display()))
    }

    fn reader(&self) -> Result<Connection> {
        schema::snapshot(&self.path)
    }

    fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot::new(self.reader()?, self.cancel.clone()))
    }

    fn texts(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<BTreeSet<String>> {
        let reader = self.reader()?;
        let mut select = reader.prepare(sql)?;
        Ok(select.query_map(parameters, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}

impl Store for Sqlite {
    fn insert(&self, records: &[Record]) -> Result<Vec<Outcome>> {
        lock(&self.writer).insert(records)
    }

    fn with_cancel(&self, cancel: Cancel) -> Arc<dyn Store> {
        Arc::new(Self { cancel, ..self.clone() })
    }

    fn names(&self) -> Result<BTreeSet<String>> {
        self.texts("SELECT name FROM names", [])
    }

    fn label_use(&self) -> Result<Vec<LabelUse>> {
        register::label_use(&self.reader()?)
    }

    fn clear_labels(&self, app: &str, names: &[String]) -> Result<()> {
        lock(&self.writer).clear_labels(app, names)
    }

    fn for_each_group(&self, query: &Query, visit: &GroupVisitor) -> Result<()> {
        self.for_each_group_of_all(std::slice::from_ref(query), &|_, group| visit(group))
    }

    fn for_each_group_of_all(&self, queries: &[Query], visit: &SharedVisitor) -> Result<()> {
        sums::for_each_group(&self.snapshot()?, queries, visit)
    }

    fn windows(&self, query: &WindowQuery, visit: &mut dyn FnMut(&Window)) -> Result<()> {
        windows::for_each(&self.snapshot()?, query, visit)
    }

    fn newest_sessions(&self, filter: &Filter, most: usize) -> Result<Vec<String>> {
        sessions::newest(&self.snapshot()?, filter, most)
    }

    fn records_of(&self, sessions: &[String]) -> Result<Vec<Record>> {
        self.cancel.check()?;
        records::of_sessions(&self.reader()?, sessions).map(in_common_form)
    }

    fn attachments_by(
        &self,
        filter: &Filter,
        plugin: &str,
        by: &[Dimension],
    ) -> Result<Attachments> {
        attachments::read(&self.snapshot()?, filter, plugin, by)
    }

    fn posted(&self, webhook: &str) -> Result<BTreeSet<String>> {
        self.texts("SELECT insight FROM posted_insights WHERE webhook = ?1", [webhook])
    }

    fn mark_posted(&self, webhook: &str, insight: &str) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO posted_insights VALUES (?1, ?2)";
        lock(&self.writer).execute(sql, (webhook, insight)).map(drop)
    }

    fn put_source_map(&self, map: &StoredMap, body: &[u8]) -> Result<()> {
        source_maps::put(&mut lock(&self.writer), map, body)
    }

    fn source_maps(&self) -> Result<Vec<StoredMap>> {
        source_maps::list(&self.reader()?)
    }

    fn source_map_body(&self, map: &StoredMap) -> Result<Option<Vec<u8>>> {
        source_maps::body(&self.reader()?, map)
    }

    fn delete_before(&self, time_ms: i64) -> Result<u64> {
        let mut deleted = 0;
        loop {
            let batch = lock(&self.writer).delete_batch(time_ms)?;
            if batch == 0 {
                break;
            }
            deleted += batch;
            std::thread::sleep(PAUSE);
        }
        lock(&self.writer).drop_unused_labels(time_ms)?;
        while lock(&self.writer).refill_cache()? {
            std::thread::sleep(PAUSE);
        }
        for map in expired_maps(self, time_ms)? {
            source_maps::delete(&mut lock(&self.writer), &map)?;
        }
        Ok(deleted)
    }
}
