//! Reads all that a store of any version holds, and changes nothing in it.

use super::{records, schema, source_maps};
use crate::model::record::Record;
use crate::model::source_map::StoredMap;
use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use std::path::Path;

/// The store as it was when it was opened. An earlier release can go on writing to it.
pub struct Original {
    db: Connection,
    version: usize,
}

pub fn check_exists(path: &Path) -> Result<()> {
    ensure!(
        path.exists(),
        "there is no store at {}: name one with --store, or make one with `serve`, `import` or \
         `simulate`",
        path.display()
    );
    Ok(())
}

impl Original {
    pub fn open(path: &Path) -> Result<Self> {
        check_exists(path)?;
        let open = || {
            let db = schema::snapshot(&std::path::absolute(path)?)?;
            let version = schema::version(&db)?;
            ensure!(version > 0, "it is empty");
            Ok(Self { db, version })
        };
        open().with_context(|| format!("cannot open the store {}", path.display()))
    }

    pub fn for_each_record(&self, visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        records::for_each(&self.db, visit)
    }

    /// Each webhook with each insight that it has had.
    pub fn all_posted(&self) -> Result<Vec<(String, String)>> {
        let mut select = self.db.prepare("SELECT webhook, insight FROM posted_insights")?;
        Ok(select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn source_maps(&self) -> Result<Vec<StoredMap>> {
        if self.version == 1 { Ok(Vec::new()) } else { source_maps::list(&self.db) }
    }

    pub fn source_map_body(&self, map: &StoredMap) -> Result<Option<Vec<u8>>> {
        source_maps::body(&self.db, map)
    }
}
