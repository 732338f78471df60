//! Whether the collector should be sent traffic, from what it last saw of its store.

use crate::store::Store;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const CHECK_PERIOD: Duration = Duration::from_secs(2);
/// A store that has not answered a check for so long is hanging.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);
/// A collector that is not ready gets no writes that could clear its name, so a failed one counts
/// only for so long.
const FAILED_WRITE_COUNTS_FOR: Duration = Duration::from_secs(15);

struct Seen {
    is_stopping: bool,
    /// `None` if the last check failed.
    read_at: Option<Instant>,
    /// `None` if the last write succeeded.
    write_failed_at: Option<Instant>,
}

pub struct Readiness(Mutex<Seen>);

impl Readiness {
    /// For a store that last answered at `read_at`, if it has.
    pub fn new(read_at: Option<Instant>) -> Self {
        Self(Mutex::new(Seen { is_stopping: false, read_at, write_failed_at: None }))
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks for ever. Probes only read the result, so that strangers cannot load the store
    /// through them.
    pub fn watch(&self, store: &dyn Store) {
        loop {
            std::thread::sleep(CHECK_PERIOD);
            let result =
                store.label_names().map(drop).map_err(|error| crate::system::log::causes(&error));
            self.note_read(result, Instant::now());
        }
    }

    fn note_read(&self, result: Result<(), String>, now: Instant) {
        let before = std::mem::replace(&mut self.seen().read_at, result.is_ok().then_some(now));
        match (result, before) {
            (Err(error), Some(_)) => tracing::error!(error, "the store cannot be read"),
            (Ok(()), None) => tracing::info!("the store can be read again"),
            _ => {}
        }
    }

    pub fn note_write(&self, result: Result<(), String>, now: Instant) {
        let before =
            std::mem::replace(&mut self.seen().write_failed_at, result.is_err().then_some(now));
        match (result, before) {
            (Err(error), None) => {
                tracing::error!(error, "the store cannot be written, so devices are told to retry")
            }
            (Ok(()), Some(_)) => tracing::info!("the store can be written again"),
            _ => {}
        }
    }

    pub fn note_stopping(&self) {
        self.seen().is_stopping = true;
    }

    /// The reason why it is not ready, if there is one. Anyone may read it.
    pub fn problem(&self, now: Instant) -> Option<&'static str> {
        let seen = self.seen();
        if seen.is_stopping {
            Some("shutting down")
        } else if seen.read_at.is_none_or(|at| now - at > LONGEST_SILENCE) {
            Some("the store cannot be read")
        } else if seen.write_failed_at.is_some_and(|at| now - at < FAILED_WRITE_COUNTS_FOR) {
            Some("the store cannot be written")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hanging_store_ends_readiness_and_a_failed_write_does_so_only_for_a_while() {
        let start = Instant::now();
        let (readiness, at) =
            (Readiness::new(Some(start)), |seconds| start + Duration::from_secs(seconds));
        assert_eq!(
            [15, 16].map(|second| readiness.problem(at(second))),
            [None, Some("the store cannot be read")]
        );
        readiness.note_write(Err("disk full".into()), at(20));
        readiness.note_read(Ok(()), at(30));
        assert_eq!(
            [34, 35].map(|second| readiness.problem(at(second))),
            [Some("the store cannot be written"), None]
        );
        readiness.note_write(Err("disk full".into()), at(36));
        readiness.note_write(Ok(()), at(37));
        assert_eq!(readiness.problem(at(37)), None);
    }
}
