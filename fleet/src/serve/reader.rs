//! Runs work that reads the store: off the server's threads, and only so much at a time.

use super::metrics::Metrics;
use super::replies::Failure;
use super::semaphore::Semaphore;
use super::settings::Capacity;
use crate::model::cancel::Cancel;
use crate::model::group::TooManyGroups;
use crate::model::query::{BadRequest, NotFound};
use crate::store::{Store, Unavailable};
use crate::system::priority::at_low_priority;
use anyhow::Result;
use axum::http::StatusCode;
use std::sync::Arc;
use std::time::Duration;

/// A query takes a core and up to hundreds of megabytes. Further ones wait, so that the collector
/// keeps its share.
const MAX_RUNNING: usize = 2;

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[derive(Clone)]
pub struct Reader {
    store: Arc<dyn Store>,
    /// The turns of the reads at the usual priority, and of those at a low one.
    running: [Arc<tokio::sync::Semaphore>; 2],
    is_low_priority: bool,
    /// For the queries that run and those that wait.
    queue: Semaphore,
    timeout: Duration,
    metrics: Arc<Metrics>,
}

impl Reader {
    pub fn new(store: Arc<dyn Store>, capacity: Capacity, metrics: Arc<Metrics>) -> Self {
        Self {
            store,
            running: [(); 2].map(|()| Arc::new(tokio::sync::Semaphore::new(MAX_RUNNING))),
            is_low_priority: false,
            queue: Semaphore::new(capacity.queries, &metrics.queries),
            timeout: capacity.query_wait,
            metrics,
        }
    }

    /// The same reader, for work that must not hold up a page or the collector.
    pub fn with_low_priority(&self) -> Self {
        Self { is_low_priority: true, ..self.clone() }
    }

    /// Runs `work` when its turn comes. Dropping the future, as the server does when a client has
    /// gone, cancels it in the store too.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Store) -> Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let Some(queued) = self.queue.try_acquire(1) else {
            self.metrics.busy_queries.inc();
            return Err(Failure::come_back("too many queries are waiting"));
        };
        let cancel = CancelOnDrop(Cancel::default());
        let answered = async {
            let (store, running) = (
                self.store.with_cancel(cancel.0.clone()),
                self.running[usize::from(self.is_low_priority)].clone().acquire_owned().await,
            );
            let is_low_priority = self.is_low_priority;
            let work = move || {
                let _permits = (queued, running);
                if is_low_priority { at_low_priority(|| work(&*store))? } else { work(&*store) }
            };
            tokio::task::spawn_blocking(work).await
        };
        let Ok(answered) = tokio::time::timeout(self.timeout, answered).await else {
            self.metrics.timed_out_queries.inc();
            tracing::warn!(seconds = self.timeout.as_secs(), "a query was not answered in time");
            return Err(Failure::come_back(
                "the store did not answer in time; a shorter span of time is quicker",
            ));
        };
        answered.map_err(anyhow::Error::from).flatten().map_err(|error| self.failure(error))
    }

    /// Whether the store says that it has any data. This takes no turn, and counts as no query.
    pub async fn has_data(&self) -> bool {
        let store = self.store.clone();
        let names = tokio::task::spawn_blocking(move || store.label_names());
        matches!(names.await, Ok(Ok(names)) if !names.is_empty())
    }

    /// How many summaries this server has stored since it started.
    pub fn stored_summaries(&self) -> u64 {
        self.metrics.stored.get()
    }

    /// The details of a fault in the store go only to the log.
    fn failure(&self, error: anyhow::Error) -> Failure {
        if error.is::<TooManyGroups>() || error.is::<BadRequest>() {
            return error.into();
        } else if error.is::<NotFound>() {
            return Failure::new(StatusCode::NOT_FOUND, error.to_string());
        }
        self.metrics.failed_queries.inc();
        tracing::error!(error = crate::system::log::causes(&error), "a query failed");
        if error.is::<Unavailable>() {
            Failure::come_back("the store is down")
        } else {
            Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "the store could not be read")
        }
    }
}
