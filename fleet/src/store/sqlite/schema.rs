//! Opens the file, and brings its tables up to this version.

use super::reread;
use anyhow::{Result, ensure};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use std::path::Path;
use std::time::Duration;

/// "Loop", which tells our files from other SQLite databases.
const APPLICATION_ID: i32 = 0x4c6f_6f70;
/// Step `n` takes a store from schema version `n` to the next. Version 3 changes only labels.
const MIGRATIONS: [&str; 3] = [include_str!("v1.sql"), include_str!("v2.sql"), ""];
/// How long to wait for another process that is writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

pub fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// A connection that sees the store as it is at its first read, and never holds up a writer.
pub fn snapshot(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = connect(path, flags)?;
    connection.execute_batch("BEGIN")?;
    Ok(connection)
}

/// 0 for an empty file. Fails for a file that this program must not touch.
pub fn version(connection: &Connection) -> Result<usize> {
    let (id, version, tables): (i32, u32, u32) = connection.query_row(
        "SELECT *, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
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

/// All steps are one transaction, so a process that is killed leaves the version that it found.
pub fn migrate(connection: &mut Connection) -> Result<()> {
    if version(connection)? == MIGRATIONS.len() {
        return Ok(());
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got here first.
    let found = version(&transaction)?;
    for step in &MIGRATIONS[found..] {
        transaction.execute_batch(step)?;
    }
    if found < reread::SINCE_VERSION {
        reread::reread_user_agents(&transaction)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    Ok(transaction.commit()?)
}
