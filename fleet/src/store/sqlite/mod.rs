//! The embedded store: one SQLite file.

mod attachments;
mod label_sets;
mod records;
mod scalars;
mod scan;
mod slices;
mod sums;
mod write;

use crate::model::attachment::Attachments;
use crate::model::group::{Group, SessionGroup};
use crate::model::query::{Filter, Query};
use crate::model::record::Record;
use crate::store::interface::{IfMissing, Outcome, Store};
use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use write::Writer;

/// "Loop", which tells our files from other SQLite databases.
const APPLICATION_ID: i32 = 0x4c6f_6f70;
/// Step `n` takes a store from schema version `n` to the next.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
/// How long to wait for another process that is writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Sqlite {
    path: PathBuf,
    writer: Mutex<Writer>,
}

impl Sqlite {
    pub fn open(path: &Path, if_missing: IfMissing) -> Result<Self> {
        let name = path.display();
        ensure!(
            if_missing == IfMissing::Create || path.exists(),
            "there is no store at {name}: name one with --store, or make one with `serve`, `import` or `simulate`"
        );
        let open = || {
            // An absolute path is never taken for a URI or for one of SQLite's temporary databases.
            let path = std::path::absolute(path)?;
            let mut connection = connect(&path, OpenFlags::default())?;
            migrate(&mut connection)?;
            anyhow::Ok(Self { path, writer: Mutex::new(Writer::new(connection)?) })
        };
        open().with_context(|| format!("cannot open the store {name}"))
    }

    pub fn for_each_record(&self, visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        records::for_each(&*self.reader()?.transaction()?, visit)
    }

    /// Each webhook with each insight that it has had.
    pub fn all_posted(&self) -> Result<Vec<(String, String)>> {
        let reader = self.reader()?;
        let mut select = reader.prepare("SELECT webhook, insight FROM posted_insights")?;
        Ok(select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// Readers have connections of their own, and so never hold up the writer.
    fn reader(&self) -> Result<Connection> {
        connect(&self.path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
    }

    fn writer(&self) -> MutexGuard<'_, Writer> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

fn schema_version(connection: &Connection) -> Result<usize> {
    let (id, version, tables): (i32, u32, u32) = connection.query_row(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    ensure!(id == APPLICATION_ID || tables == 0, "it is another program's database");
    let known = MIGRATIONS.len();
    ensure!(
        version as usize <= known,
        "it has schema version {version}, and this loopscope knows up to {known}: upgrade it"
    );
    Ok(version as usize)
}

fn migrate(connection: &mut Connection) -> Result<()> {
    if schema_version(connection)? == MIGRATIONS.len() {
        return Ok(());
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got here first.
    for step in &MIGRATIONS[schema_version(&transaction)?..] {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}

impl Store for Sqlite {
    fn insert(&self, records: &[Record]) -> Result<Vec<Outcome>> {
        self.writer().insert(records)
    }

    fn label_names(&self) -> Result<BTreeSet<String>> {
        let reader = self.reader()?;
        let names = reader
            .prepare("SELECT name FROM dimensions")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>();
        Ok(names?)
    }

    fn groups(&self, query: &Query) -> Result<Vec<Group>> {
        sums::groups(&*self.reader()?.transaction()?, query)
    }

    fn sessions(&self, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>> {
        scalars::sessions(&*self.reader()?.transaction()?, query, one_in)
    }

    fn attachments(&self, filter: &Filter, plugin: &str) -> Result<Attachments> {
        attachments::read(&*self.reader()?.transaction()?, filter, plugin)
    }

    fn posted(&self, webhook: &str) -> Result<BTreeSet<String>> {
        let reader = self.reader()?;
        let mut select =
            reader.prepare("SELECT insight FROM posted_insights WHERE webhook = ?1")?;
        Ok(select.query_map([webhook], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn mark_posted(&self, webhook: &str, insight: &str) -> Result<()> {
        self.writer().mark_posted(webhook, insight)
    }

    fn delete_before(&self, time_ms: i64) -> Result<u64> {
        let mut deleted = 0;
        loop {
            // The lock is let go between batches, so that a collector goes on answering.
            let batch = self.writer().delete_batch(time_ms)?;
            if batch == 0 {
                self.writer().drop_unused_labels(time_ms)?;
                return Ok(deleted);
            }
            deleted += batch;
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
