//! Group commit: the requests that arrive during one write to the store share the next.

use super::metrics::{Metrics, Reason};
use super::room::{Room, Taken};
use super::vitals::Vitals;
use crate::record::Record;
use crate::store::{Outcome, Store};
use loopscope_summary::Labels;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{mpsc, oneshot};

/// Past this many waiting requests, the collector asks devices to come back later.
const MAX_WAITING: usize = 1024;
const MAX_BATCH_RECORDS: usize = 10_000;

struct Job {
    records: Vec<Record>,
    /// Held until the write ends, also if the request has given up by then.
    room: Taken,
    done: oneshot::Sender<Vec<Outcome>>,
}

pub struct Committer {
    jobs: mpsc::Sender<Job>,
    room: Room,
    patience: Duration,
    vitals: Arc<Vitals>,
}

impl Committer {
    /// Up to `most_bytes` of records wait for `store`, and a request waits no longer than `patience`.
    pub fn start(
        store: Arc<dyn Store>,
        most_bytes: usize,
        patience: Duration,
        vitals: Arc<Vitals>,
        metrics: Arc<Metrics>,
    ) -> Self {
        let (jobs, queue) = mpsc::channel(MAX_WAITING);
        let committer = Self { jobs, room: Room::new(most_bytes, &metrics.queued_bytes), patience, vitals };
        let vitals = committer.vitals.clone();
        std::thread::spawn(move || write_batches(&*store, queue, &vitals, &metrics));
        committer
    }

    /// Whether the thread that writes is still there.
    pub fn is_alive(&self) -> bool {
        !self.jobs.is_closed()
    }

    /// Resolves when `records` are durably stored, or to the reason why they must be sent again.
    pub async fn commit(&self, records: Vec<Record>) -> Result<Vec<Outcome>, Reason> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let room = self.room.take(records.iter().map(bytes_in_memory).sum()).ok_or(Reason::QueueFull)?;
        let (done, outcomes) = oneshot::channel();
        self.jobs.try_send(Job { records, room, done }).map_err(|_| Reason::QueueFull)?;
        // The write may yet succeed. The device's next attempt is then a repeat, which counts once.
        let Ok(written) = tokio::time::timeout(self.patience, outcomes).await else {
            self.vitals.note_write(Err(format!("no answer within {:?}", self.patience)), Instant::now());
            return Err(Reason::StoreTimeout);
        };
        written.map_err(|_| Reason::StoreError)
    }
}

/// An estimate. The body's length would not do: a histogram can inflate to hundreds of times its size on the wire.
fn bytes_in_memory(record: &Record) -> usize {
    const ENTRY_BYTES: usize = 96;
    let of_labels = |labels: &Labels| labels.iter().map(|(key, value)| ENTRY_BYTES + key.len() + value.len()).sum();
    let of_slices = record.slices.iter().map(|slice| {
        let buckets: usize = slice.signals.iter().map(|(_, histogram)| histogram.buckets().len()).sum();
        let context: usize = of_labels(&slice.context);
        context + ENTRY_BYTES * (1 + slice.signals.len()) + buckets * size_of::<(u16, u64)>()
    });
    let evidence = record.evidence.as_ref().map_or(0, String::len);
    size_of::<Record>() + of_labels(&record.labels) + evidence + of_slices.sum::<usize>()
}

fn write_batches(store: &dyn Store, mut jobs: mpsc::Receiver<Job>, vitals: &Vitals, metrics: &Metrics) {
    while let Some(first) = jobs.blocking_recv() {
        let (mut records, mut waiting) = (Vec::new(), Vec::new());
        let mut next = Some(first);
        while let Some(job) = next {
            waiting.push((job.records.len(), job.room, job.done));
            records.extend(job.records);
            next = if records.len() < MAX_BATCH_RECORDS { jobs.try_recv().ok() } else { None };
        }
        let start = Instant::now();
        let result = store.insert(&records);
        metrics.commit_seconds.observe(start.elapsed().as_secs_f64());
        vitals.note_write(result.as_ref().map(drop).map_err(crate::log::causes), Instant::now());
        // After an error the senders are dropped, which tells every request.
        if let Ok(outcomes) = result {
            metrics.count_outcomes(&outcomes);
            let mut outcomes = outcomes.into_iter();
            for (count, room, done) in waiting {
                drop(room);
                let _ = done.send(outcomes.by_ref().take(count).collect());
            }
        }
    }
}
