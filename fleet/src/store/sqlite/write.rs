//! The one connection that writes.

use super::blocks::cache;
use super::label_sets::LabelSets;
use super::slices;
use crate::model::record::Record;
use crate::model::time::day_number;
use crate::store::admission::{Admission, mark_overflows};
use crate::store::interface::Outcome;
use anyhow::Result;
use rusqlite::{Connection, Params, TransactionBehavior::Immediate, params};
use std::collections::HashSet;

const DELETE_BATCH: u32 = 5000;

pub struct Writer {
    connection: Connection,
    known: Known,
}

/// What spares the writer from reading the labels for each summary.
#[derive(Default)]
struct Known {
    label_sets: LabelSets,
    admission: Admission,
    /// Changes when labels were dropped.
    prunings: i64,
    /// Changes when another process has written.
    data_version: i64,
}

impl Known {
    fn refresh(&mut self, db: &Connection) -> Result<()> {
        let (prunings, data_version) = db
            .prepare_cached("SELECT count, data_version FROM prunings, pragma_data_version")?
            .query_row([], |row| row.try_into())?;
        if prunings != self.prunings {
            *self = Self { prunings, ..Self::default() };
        }
        if std::mem::replace(&mut self.data_version, data_version) != data_version {
            self.admission.forget_counts();
        }
        Ok(())
    }
}

impl Writer {
    pub fn new(connection: Connection) -> Result<Self> {
        // FULL: a commit is on the disk before it returns. Session ids are random, so each insert
        // touches another page of their index; a large cache and rare checkpoints write such a page
        // back once for many changes.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;
             PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 134217728;",
        )?;
        Ok(Self { connection, known: Known::default() })
    }

    pub fn insert(&mut self, records: &[Record]) -> Result<Vec<Outcome>> {
        let mut insert_all = || {
            let db = self.connection.transaction_with_behavior(Immediate)?;
            self.known.refresh(&db)?;
            // Repeats are found first, since they must not use up places under the limits.
            let (mut outcomes, unseen) = find_repeats(&db, records)?;
            let admitted = self.known.admission.admit(&*db, &unseen)?;
            mark_overflows(&mut outcomes, &admitted);
            for record in admitted {
                insert(&db, &mut self.known.label_sets, &record)?;
            }
            db.commit()?;
            anyhow::Ok(outcomes)
        };
        let outcomes = insert_all().inspect_err(|_| self.known = Known::default())?;
        self.cache_new_rows();
        Ok(outcomes)
    }

    /// A failure here loses nothing: rows that are in no block are only slower to read.
    pub fn cache_new_rows(&mut self) {
        if let Err(error) = cache::add_new_rows(&mut self.connection) {
            tracing::warn!("cannot cache the newest summaries by column: {error:#}");
        }
    }

    /// Caches some rows whose block was dropped, and returns whether there were any.
    pub fn refill_cache(&mut self) -> Result<bool> {
        cache::fill_a_gap(&mut self.connection)
    }

    pub fn execute(&mut self, sql: &str, parameters: impl Params) -> Result<u64> {
        Ok(self.connection.execute(sql, parameters)? as u64)
    }

    pub fn delete_batch(&mut self, before_ms: i64) -> Result<u64> {
        let sql = "DELETE FROM summaries
                   WHERE rowid IN (SELECT rowid FROM summaries WHERE time_ms < ?1 LIMIT ?2)";
        self.execute(sql, (before_ms, DELETE_BATCH))
    }

    /// Drops the labels that were last used on an earlier day, which frees their places.
    pub fn drop_unused_labels(&mut self, before_ms: i64) -> Result<()> {
        let day = [day_number(before_ms)];
        self.prune(|db| {
            // An old summary may have arrived since the last batch. It must not outlive its labels.
            db.execute("DELETE FROM summaries WHERE time_ms < ?1", [before_ms])?;
            Ok(db.execute("DELETE FROM label_sets WHERE last_day < ?1", day)?
                + db.execute("DELETE FROM labels WHERE day < ?1", day)?
                + db.execute("DELETE FROM names WHERE day < ?1", day)?)
        })
    }

    pub fn clear_labels(&mut self, app: &str, names: &[String]) -> Result<()> {
        self.prune(|db| {
            let mut delete = db.prepare("DELETE FROM labels WHERE app = ?1 AND name = ?2")?;
            names.iter().map(|name| Ok(delete.execute((app, name))?)).sum()
        })
    }

    /// Tells every writer if `delete` has dropped any labels.
    fn prune(&mut self, delete: impl FnOnce(&Connection) -> Result<usize>) -> Result<()> {
        let db = self.connection.transaction_with_behavior(Immediate)?;
        if delete(&db)? > 0 {
            db.execute("UPDATE prunings SET count = count + 1", [])?;
        }
        Ok(db.commit()?)
    }
}

/// The outcome of each record, and those that are no repeats.
fn find_repeats<'r>(
    db: &Connection,
    records: &'r [Record],
) -> Result<(Vec<Outcome>, Vec<&'r Record>)> {
    let mut select = db.prepare_cached("SELECT 1 FROM summaries WHERE session = ? AND seq = ?")?;
    let mut in_batch = HashSet::with_capacity(records.len());
    let (mut outcomes, mut unseen) = (Vec::new(), Vec::new());
    for record in records {
        let identity = (&record.session, record.seq);
        if in_batch.insert(identity) && !select.exists(identity)? {
            outcomes.push(Outcome::Stored);
            unseen.push(record);
        } else {
            outcomes.push(Outcome::Repeat);
        }
    }
    Ok((outcomes, unseen))
}

fn insert(db: &Connection, label_sets: &mut LabelSets, record: &Record) -> Result<()> {
    let day = record.day();
    let mut blob = Vec::with_capacity(1024);
    for slice in &record.slices {
        slices::append(&mut blob, label_sets.id_of(db, &slice.context, day)?, slice);
    }
    // With `OR FAIL`, SQLite keeps no journal for the statement. The transaction is rolled back.
    let sql = "INSERT OR FAIL INTO summaries
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    db.prepare_cached(sql)?.execute(params![
        record.session,
        record.seq,
        record.time_ms,
        record.duration_ms as i64,
        label_sets.id_of(db, &record.labels, day)?,
        record.sample_interval_ms,
        record.sample_rate,
        record.clock_step_micros,
        record.is_sessionless,
        record.is_unclean,
        record.errors,
        record.dropped.hidden,
        record.dropped.gap,
        record.dropped.gap_ms,
        record.dropped.summaries,
        blob,
        record.evidence,
        record.cohort,
        record.age_ms.map(u64::cast_signed),
    ])?;
    Ok(())
}
