//! Group commit: the requests that arrive during one write to the disk share the next.

use crate::record::Record;
use crate::store::{Outcome, Store};
use std::sync::Arc;
use tokio::sync::{mpsc, oneshot};

/// Past this many waiting requests, the collector asks devices to come back later.
const MAX_WAITING: usize = 1024;
const MAX_BATCH_RECORDS: usize = 10_000;

struct Job {
    records: Vec<Record>,
    done: oneshot::Sender<Vec<Outcome>>,
}

pub struct Committer(mpsc::Sender<Job>);

impl Committer {
    pub fn start(store: Arc<dyn Store>) -> Self {
        let (sender, jobs) = mpsc::channel(MAX_WAITING);
        std::thread::spawn(move || write_batches(&*store, jobs));
        Self(sender)
    }

    /// Resolves when `records` are durably stored, or to the reason why they must be sent again.
    pub async fn commit(&self, records: Vec<Record>) -> Result<Vec<Outcome>, &'static str> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let (done, outcomes) = oneshot::channel();
        self.0.try_send(Job { records, done }).map_err(|_| "the collector is overloaded")?;
        outcomes.await.map_err(|_| "the store cannot be written")
    }
}

fn write_batches(store: &dyn Store, mut jobs: mpsc::Receiver<Job>) {
    let mut is_failing = false;
    while let Some(first) = jobs.blocking_recv() {
        let (mut records, mut waiting) = (Vec::new(), Vec::new());
        let mut next = Some(first);
        while let Some(job) = next {
            waiting.push((job.records.len(), job.done));
            records.extend(job.records);
            next = if records.len() < MAX_BATCH_RECORDS { jobs.try_recv().ok() } else { None };
        }
        let result = store.insert(&records);
        match (&result, std::mem::replace(&mut is_failing, result.is_err())) {
            (Err(error), false) => eprintln!("the store cannot be written, so devices are told to retry: {error:#}"),
            (Ok(_), true) => eprintln!("the store can be written again"),
            _ => {}
        }
        // After an error the senders are dropped, which tells every request.
        if let Ok(outcomes) = result {
            let mut outcomes = outcomes.into_iter();
            for (count, done) in waiting {
                let _ = done.send(outcomes.by_ref().take(count).collect());
            }
        }
    }
}
