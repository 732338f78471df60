//! What every store does.

use crate::model::attachment::Attachments;
use crate::model::group::{Group, SessionGroup};
use crate::model::query::{Filter, Query};
use crate::model::record::Record;
use anyhow::Result;
use std::collections::BTreeSet;
use std::time::Duration;

/// A fleet's data. Any number of threads and processes can use one at the same time.
pub trait Store: Send + Sync {
    /// Stores `records` durably, and says what became of each. After an error, any of them may need to be sent again.
    fn insert(&self, records: &[Record]) -> Result<Vec<Outcome>>;

    /// How long a collector should gather summaries from the start of one small insert to the start of the next.
    fn insert_spacing(&self) -> Duration {
        Duration::ZERO
    }

    /// The names of the labels that occur. Empty only if the store is.
    fn label_names(&self) -> Result<BTreeSet<String>>;

    /// The groups that have samples or sessions, in the order of their keys.
    fn groups(&self, query: &Query) -> Result<Vec<Group>>;

    /// A figure for each session of each group, in the order of their keys. To bound the answer, it has only the
    /// sessions that [`crate::model::record::is_sampled`] takes.
    fn sessions(&self, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>>;

    /// The evidence of `plugin`, up to [`MAX_ATTACHMENT_BYTES`] of it. Evidence belongs to a whole summary, so the
    /// filter's conditions on contexts are left to the caller.
    fn attachments(&self, filter: &Filter, plugin: &str) -> Result<Attachments>;

    /// The ids of the insights that were posted to `webhook`, which is a hash and never the URL.
    fn posted(&self, webhook: &str) -> Result<BTreeSet<String>>;

    /// Durably adds `insight` to [`Store::posted`]. Retention leaves it, or a lasting insight would be posted again.
    fn mark_posted(&self, webhook: &str, insight: &str) -> Result<()>;

    /// Deletes the windows that opened before `time_ms`, and returns how many. A server may finish it a moment later.
    fn delete_before(&self, time_ms: i64) -> Result<u64>;
}

/// Whether a store that does not exist is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    /// For commands that write.
    Create,
    /// For commands that read: a mistyped path must not look like an empty fleet.
    Refuse,
}

/// What became of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is durably stored.
    Stored,
    /// Its `session` and `seq` already were, and the earlier copy stands.
    Repeat,
    /// It would pass the limit that the message names.
    Refused(String),
}

/// The error of a store that is down or failing, and may be back later.
#[derive(Debug)]
pub struct Unavailable(pub(super) String);

impl std::fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A session ends after its windows open, so older exits need not be searched. The spare day is for corrected clocks.
pub fn first_day_of_exits(filter: &Filter) -> i32 {
    crate::model::time::day_number(filter.since_ms.unwrap_or(i64::MIN)).saturating_sub(1)
}
