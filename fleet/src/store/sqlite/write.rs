//! The one connection that writes.

use super::label_sets::{self, LabelSets};
use super::slices;
use crate::model::record::Record;
use crate::model::time::day_number;
use crate::store::interface::Outcome;
use anyhow::Result;
use rusqlite::{Connection, TransactionBehavior::Immediate, params};

const DELETE_BATCH: u32 = 5000;

pub struct Writer {
    connection: Connection,
    label_sets: LabelSets,
}

impl Writer {
    pub fn new(connection: Connection) -> Result<Self> {
        // FULL: a commit is on the disk before it returns. Session ids are random, so each insert touches another page
        // of their index; a large cache and rare checkpoints write such a page back once for many changes.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;
             PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 134217728;",
        )?;
        Ok(Self { connection, label_sets: LabelSets::default() })
    }

    pub fn insert(&mut self, records: &[Record]) -> Result<Vec<Outcome>> {
        let mut insert_all = || {
            let transaction = self.connection.transaction_with_behavior(Immediate)?;
            self.label_sets.refresh(&transaction)?;
            let insert_one = |record| insert(&transaction, &mut self.label_sets, record);
            let outcomes = records.iter().map(insert_one).collect::<Result<_>>()?;
            transaction.commit()?;
            Ok(outcomes)
        };
        insert_all().inspect_err(|_| self.label_sets.forget())
    }

    pub fn mark_posted(&mut self, webhook: &str, insight: &str) -> Result<()> {
        self.connection
            .execute("INSERT OR IGNORE INTO posted_insights VALUES (?1, ?2)", (webhook, insight))?;
        Ok(())
    }

    pub fn delete_batch(&mut self, before_ms: i64) -> Result<u64> {
        let sql = "DELETE FROM summaries WHERE rowid IN (SELECT rowid FROM summaries WHERE time_ms < ?1 LIMIT ?2)";
        Ok(self.connection.execute(sql, (before_ms, DELETE_BATCH))? as u64)
    }

    pub fn drop_unused_labels(&mut self, before_ms: i64) -> Result<()> {
        let transaction = self.connection.transaction_with_behavior(Immediate)?;
        // An old summary may have arrived since the last batch, and it must not outlive its labels.
        transaction.execute("DELETE FROM summaries WHERE time_ms < ?1", [before_ms])?;
        label_sets::drop_before(&transaction, day_number(before_ms).into())?;
        Ok(transaction.commit()?)
    }
}

fn insert(db: &Connection, label_sets: &mut LabelSets, record: &Record) -> Result<Outcome> {
    let day = record.day().into();
    let sets =
        std::iter::once(&record.labels).chain(record.slices.iter().map(|slice| &slice.context));
    let sets: Vec<_> = sets.collect();
    let ids = match sets.iter().map(|labels| label_sets.cached(labels, day)).collect() {
        Some(ids) => ids,
        // A repeat must not use up places under the limits, nor be refused for them.
        None if db
            .prepare_cached("SELECT 1 FROM summaries WHERE session = ?1 AND seq = ?2")?
            .exists((&record.session, record.seq))? =>
        {
            return Ok(Outcome::Repeat);
        }
        None => match label_sets.add(db, &sets, day)? {
            Ok(ids) => ids,
            Err(limit) => return Ok(Outcome::Refused(limit)),
        },
    };
    let mut blob = Vec::with_capacity(1024);
    for (slice, context) in record.slices.iter().zip(&ids[1..]) {
        slices::append(&mut blob, *context, slice);
    }
    let sql = "INSERT OR IGNORE INTO summaries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let inserted = db.prepare_cached(sql)?.execute(params![
        record.session,
        record.seq,
        record.time_ms,
        record.duration_ms as i64,
        ids[0],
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
    ])?;
    Ok(if inserted == 0 { Outcome::Repeat } else { Outcome::Stored })
}
