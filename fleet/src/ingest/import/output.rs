//! Carries records in batches from the thread that reads to the one that inserts.

use super::progress::{Place, Progress};
use crate::model::record::Record;
use crate::store::{Outcome, Store};
use anyhow::{Context, Result, ensure};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};

/// Each commit waits for the disk, so it must carry many records.
const BATCH_RECORDS: usize = 5000;
/// Ends a batch of unusually large summaries early.
const BATCH_BYTES: usize = 40 * 1024 * 1024;

#[derive(Default)]
struct Batch {
    records: Vec<Record>,
    /// How many summaries or raw samples each record counts as.
    counts: Vec<u64>,
    bytes: usize,
}

pub struct Output<'a> {
    pub progress: &'a Progress,
    /// The store has failed, so there is no point in reading on.
    pub is_closed: bool,
    /// How many records and events of ours have been read.
    pub taken: u64,
    sender: SyncSender<Batch>,
    inserted: Receiver<Batch>,
    batch: Batch,
}

/// The other end of an [`Output`].
pub struct Inserter<'a> {
    progress: &'a Progress,
    batches: Receiver<Batch>,
    /// Batches go back to be freed. That is much quicker on the thread that allocated them, and
    /// the reader has time to spare.
    inserted: Sender<Batch>,
}

impl<'a> Output<'a> {
    pub fn new(progress: &'a Progress) -> (Self, Inserter<'a>) {
        let ((sender, batches), (back, inserted)) = (mpsc::sync_channel(1), mpsc::channel());
        let batch = Batch::default();
        let output = Self { progress, is_closed: false, taken: 0, sender, inserted, batch };
        (output, Inserter { progress, batches, inserted: back })
    }

    pub fn store(&mut self, record: Record, counts_as: u64) -> Result<()> {
        self.taken += 1;
        self.batch.bytes += record.rough_bytes();
        self.batch.records.push(record);
        self.batch.counts.push(counts_as);
        if self.batch.records.len() >= BATCH_RECORDS || self.batch.bytes >= BATCH_BYTES {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn refuse(&self, place: Place, cause: impl std::fmt::Display) {
        self.progress.refuse(place, 1, cause);
        self.progress.show();
    }

    pub fn skip(&self) {
        self.progress.count(|counts| counts.skipped += 1);
        self.progress.show();
    }

    pub fn flush(&mut self) -> Result<()> {
        if !self.batch.records.is_empty() {
            self.is_closed = self.sender.send(std::mem::take(&mut self.batch)).is_err();
        }
        self.inserted.try_iter().for_each(drop);
        ensure!(!self.is_closed, "the store has failed");
        Ok(())
    }
}

impl Inserter<'_> {
    pub fn insert_all(self, store: &dyn Store) -> Result<()> {
        let Self { progress, batches, inserted } = self;
        for batch in batches {
            let outcomes = store
                .insert(&batch.records)
                .context("cannot write to the store; importing again is safe")?;
            for (outcome, how_many) in outcomes.into_iter().zip(&batch.counts) {
                match outcome {
                    Outcome::Stored | Outcome::Overflowed => {
                        progress.count(|counts| counts.stored += how_many)
                    }
                    Outcome::Repeat => progress.count(|counts| counts.repeats += how_many),
                }
            }
            progress.show();
            // The reader has gone once it has sent the last.
            let _ = inserted.send(batch);
        }
        Ok(())
    }
}
