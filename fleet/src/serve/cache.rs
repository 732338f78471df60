//! Serves slow answers from their last result, and works them out again in the background.
//!
//! A quick answer is never kept, so a small store is always read as it is now. Requests for the
//! same answer share one run, which is cancelled when the last of them has gone.

use super::reader::Reader;
use super::replies::Failure;
use crate::model::time::now_ms;
use crate::store::Store;
use anyhow::Result;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::{Semaphore, watch};

const MOST_KEPT: usize = 64;
/// A request starts a refresh once the result is this many times as old as it took, so an answer
/// that is polled works for a quarter of the time at the most.
const REST_FACTOR: u32 = 3;
/// An older result is not served, unless it took so long that a refresh is not even due.
const OLDEST_SERVED: Duration = Duration::from_secs(3600);

/// The longest that a program waits in order to read what it has just posted.
const SHORT_WAIT: Duration = Duration::from_secs(5);

/// Which results a request takes.
#[derive(Clone, Copy)]
pub enum Freshness {
    /// The last one. A reader of a page sees its time, and would rather not wait.
    Last,
    /// The last one, unless this collector has stored more since and a new one is a short wait.
    CaughtUp,
    /// Only one that began after the request.
    New,
}

/// A result, and when it is from.
pub struct Timed<T> {
    pub value: T,
    /// When the store began to be read, in epoch milliseconds.
    pub time_ms: i64,
    started: Instant,
    took: Duration,
    /// How many summaries this collector had stored by then.
    stored: u64,
}

impl<T> Timed<T> {
    fn is_due(&self) -> bool {
        self.started.elapsed() > self.took * (1 + REST_FACTOR)
    }
}

pub type Outcome<T> = Result<Arc<Timed<T>>, Failure>;
type Work<T> = Arc<dyn Fn(&dyn Store) -> Result<T> + Send + Sync>;

struct Kept<T> {
    result: Arc<Timed<T>>,
    asked: Instant,
    is_refreshing: bool,
}

struct Entries<T> {
    kept: HashMap<String, Kept<T>>,
    running: HashMap<String, watch::Sender<Option<Outcome<T>>>>,
}

pub struct Cache<T> {
    reader: Reader,
    quick: Duration,
    /// Has one permit for all caches, so that refreshes leave a turn at the store to requests.
    background: Arc<Semaphore>,
    entries: Mutex<Entries<T>>,
}

impl<T: Send + Sync + 'static> Cache<T> {
    pub fn new(reader: Reader, quick: Duration, background: Arc<Semaphore>) -> Arc<Self> {
        let entries = Mutex::new(Entries { kept: HashMap::new(), running: HashMap::new() });
        Arc::new(Self { reader, quick, background, entries })
    }

    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The last result of `work`, which `key` names, or a new one if that is not fresh enough.
    pub async fn get(
        self: &Arc<Self>,
        key: String,
        freshness: Freshness,
        work: impl Fn(&dyn Store) -> Result<T> + Send + Sync + 'static,
    ) -> Outcome<T> {
        let (asked, work): (_, Work<T>) = (Instant::now(), Arc::new(work));
        let stored = self.reader.stored_summaries();
        let will_do = |result: &Timed<T>| {
            result.took > self.quick
                && match freshness {
                    Freshness::Last => true,
                    Freshness::CaughtUp => result.stored >= stored || result.took > SHORT_WAIT,
                    Freshness::New => false,
                }
        };
        if let Some(last) = self.last(&key, &work, will_do) {
            return Ok(last);
        }
        // This is how pages are prepared for nobody in particular.
        let reader = match freshness {
            Freshness::New => self.reader.with_low_priority(),
            _ => self.reader.clone(),
        };
        loop {
            let result = self.share_run(&key, &work, &reader).await?;
            // A run that began earlier may lack what the asker has just stored.
            if result.started >= asked || will_do(&result) {
                return Ok(result);
            }
        }
    }

    fn last(
        self: &Arc<Self>,
        key: &str,
        work: &Work<T>,
        will_do: impl Fn(&Timed<T>) -> bool,
    ) -> Option<Arc<Timed<T>>> {
        let mut entries = self.entries();
        let kept = entries.kept.get_mut(key).filter(|kept| will_do(&kept.result))?;
        kept.asked = Instant::now();
        if kept.result.is_due() {
            if kept.result.started.elapsed() > OLDEST_SERVED {
                return None;
            } else if !std::mem::replace(&mut kept.is_refreshing, true) {
                let (cache, key, work) = (self.clone(), key.to_owned(), work.clone());
                tokio::spawn(async move {
                    let _turn = cache.background.acquire().await;
                    let _ = cache.share_run(&key, &work, &cache.reader.with_low_priority()).await;
                });
            }
        }
        Some(kept.result.clone())
    }

    /// Waits for the run of `work` that is under way, or for a new one.
    async fn share_run(self: &Arc<Self>, key: &str, work: &Work<T>, reader: &Reader) -> Outcome<T> {
        loop {
            let start = || {
                let sender = watch::Sender::new(None);
                tokio::spawn(self.clone().run(
                    key.into(),
                    work.clone(),
                    reader.clone(),
                    sender.clone(),
                ));
                sender
            };
            let mut run =
                self.entries().running.entry(key.into()).or_insert_with(start).subscribe();
            // It ends with nothing if it was cancelled just as this request came.
            if let Ok(outcome) = run.wait_for(Option::is_some).await
                && let Some(outcome) = outcome.clone()
            {
                return outcome;
            }
        }
    }

    async fn run(
        self: Arc<Self>,
        key: String,
        work: Work<T>,
        reader: Reader,
        sender: watch::Sender<Option<Outcome<T>>>,
    ) {
        // Whoever started this run subscribes to it while holding the lock.
        drop(self.entries());
        let stored = self.reader.stored_summaries();
        let timed = move |store: &dyn Store| {
            let (started, time_ms) = (Instant::now(), now_ms());
            let value = work(store)?;
            Ok(Arc::new(Timed { value, time_ms, started, took: started.elapsed(), stored }))
        };
        let outcome = tokio::select! {
            outcome = reader.read(timed) => Some(outcome),
            () = sender.closed() => None,
        };
        let mut entries = self.entries();
        entries.running.remove(&key);
        match &outcome {
            Some(Ok(result)) if result.took > self.quick => entries.keep(key, result.clone()),
            // While the store fails, the last result is better than none.
            Some(Err(Failure { status, .. })) if status.is_server_error() => {
                entries.kept.entry(key).and_modify(|kept| kept.is_refreshing = false);
            }
            Some(_) => _ = entries.kept.remove(&key),
            None => {}
        }
        sender.send_replace(outcome);
    }
}

impl<T> Entries<T> {
    fn keep(&mut self, key: String, result: Arc<Timed<T>>) {
        self.kept.insert(key, Kept { result, asked: Instant::now(), is_refreshing: false });
        let least_recent = self.kept.iter().min_by_key(|(_, kept)| kept.asked);
        if let Some((key, _)) = least_recent.filter(|_| self.kept.len() > MOST_KEPT) {
            self.kept.remove(&key.clone());
        }
    }
}
