//! Group commit: the requests that arrive during one write to the store share the next.

use super::readiness::Readiness;
use crate::model::record::Record;
use crate::serve::metrics::{Metrics, Reason};
use crate::serve::semaphore::{Permit, Semaphore};
use crate::store::{Outcome, Store};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{mpsc, oneshot};

/// Past this many waiting requests, the collector asks devices to come back later.
const MAX_WAITING: usize = 1024;
const MAX_BATCH_RECORDS: usize = 10_000;
/// So many records are written at once, whatever spacing the store would like.
const AMPLE_BATCH_RECORDS: usize = 500;
const GATHER_STEP: Duration = Duration::from_millis(5);

struct Job {
    records: Vec<Record>,
    /// Held until the write ends, also if the request has given up by then.
    permit: Permit,
    done: oneshot::Sender<Vec<Outcome>>,
}

pub struct Committer {
    jobs: mpsc::Sender<Job>,
    memory: Semaphore,
    timeout: Duration,
    readiness: Arc<Readiness>,
}

impl Committer {
    /// Up to `most_bytes` of records wait for `store`, and a request waits no longer than
    /// `timeout`.
    pub fn start(
        store: Arc<dyn Store>,
        most_bytes: usize,
        timeout: Duration,
        readiness: Arc<Readiness>,
        metrics: Arc<Metrics>,
    ) -> Self {
        let (jobs, queue) = mpsc::channel(MAX_WAITING);
        let committer = Self {
            jobs,
            memory: Semaphore::new(most_bytes, &metrics.queued_bytes),
            timeout,
            readiness,
        };
        let readiness = committer.readiness.clone();
        std::thread::spawn(move || write_batches(&*store, queue, &readiness, &metrics));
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
        let permit = self
            .memory
            .try_acquire(records.iter().map(Record::rough_bytes).sum())
            .ok_or(Reason::QueueFull)?;
        let (done, outcomes) = oneshot::channel();
        self.jobs.try_send(Job { records, permit, done }).map_err(|_| Reason::QueueFull)?;
        // The write may yet succeed. The device's next attempt is then a repeat, which counts once.
        let Ok(written) = tokio::time::timeout(self.timeout, outcomes).await else {
            self.readiness
                .note_write(Err(format!("no answer within {:?}", self.timeout)), Instant::now());
            return Err(Reason::StoreTimeout);
        };
        written.map_err(|_| Reason::StoreError)
    }
}

/// The jobs for one write. While they are few, it waits until `due` for more.
fn gather(first: Job, jobs: &mut mpsc::Receiver<Job>, due: Instant) -> Vec<Job> {
    let mut records = first.records.len();
    let mut batch = vec![first];
    while records < MAX_BATCH_RECORDS {
        match jobs.try_recv() {
            Ok(job) => {
                records += job.records.len();
                batch.push(job);
            }
            Err(_) if records >= AMPLE_BATCH_RECORDS || Instant::now() >= due => break,
            Err(_) => std::thread::sleep(GATHER_STEP),
        }
    }
    batch
}

fn write_batches(
    store: &dyn Store,
    mut jobs: mpsc::Receiver<Job>,
    readiness: &Readiness,
    metrics: &Metrics,
) {
    let mut next_due = Instant::now();
    while let Some(first) = jobs.blocking_recv() {
        let mut batch = gather(first, &mut jobs, next_due);
        let counts: Vec<usize> = batch.iter().map(|job| job.records.len()).collect();
        let records: Vec<Record> =
            batch.iter_mut().flat_map(|job| std::mem::take(&mut job.records)).collect();
        let start = Instant::now();
        next_due = start + store.insert_spacing();
        let result = store.insert(&records);
        metrics.commit_seconds.observe(start.elapsed().as_secs_f64());
        readiness.note_write(
            result.as_ref().map(drop).map_err(crate::system::log::causes),
            Instant::now(),
        );
        // After an error the senders are dropped, which tells every request.
        if let Ok(outcomes) = result {
            metrics.count_outcomes(&outcomes);
            let mut outcomes = outcomes.into_iter();
            for (Job { permit, done, .. }, count) in batch.into_iter().zip(counts) {
                drop(permit);
                let _ = done.send(outcomes.by_ref().take(count).collect());
            }
        }
    }
}
