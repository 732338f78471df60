//! Keeps records and answers with merged distributions, never with rows, so that a database can do the merging.

mod attachment;
mod clickhouse;
mod copy;
mod sqlite;

use crate::model::histogram::{Histogram, bucket_of};
use crate::model::query::{Filter, Query};
use crate::model::record::Record;
use crate::model::text::excerpt;
use anyhow::{Result, ensure};
use loopscope_summary::{BUSY_MICROS, HANG_MICROS, Labels};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub use clickhouse::{DEFAULT_DATABASE, Layout};
pub use copy::{Copied, Source};

/// The most values of one dimension in a store. Without a limit, a stranger or an id in a label would swamp it.
pub const MAX_DIMENSION_VALUES: u64 = 10_000;
/// Likewise for `device.userAgent`, which varies with all the others.
pub const MAX_USER_AGENTS: u64 = 100_000;
/// The most dimensions in a store.
pub const MAX_DIMENSIONS: u64 = 500;
/// The most groups in one answer.
pub const MAX_GROUPS: usize = 200_000;

/// The most evidence in one answer.
pub const MAX_ATTACHMENT_BYTES: usize = 32_000_000;

/// The limit that a store would pass with so many `values` of `dimension`, among so many `dimensions`.
fn limit_passed(dimension: &str, values: u64, dimensions: u64) -> Option<String> {
    let most_values =
        if dimension == "device.userAgent" { MAX_USER_AGENTS } else { MAX_DIMENSION_VALUES };
    let limit = match values {
        1 if dimensions > MAX_DIMENSIONS => format!("{MAX_DIMENSIONS} dimensions"),
        _ if values > most_values => format!("{most_values} distinct values"),
        _ => return None,
    };
    Some(format!("{} would pass the limit of {limit}", excerpt(dimension)))
}

/// A session ends after its windows open, so older exits need not be searched. The spare day is for corrected clocks.
fn first_day_of_exits(filter: &Filter) -> i32 {
    crate::model::time::day_number(filter.since_ms.unwrap_or(i64::MIN)).saturating_sub(1)
}

/// The error of a store that is down or failing, and may be back later.
#[derive(Debug)]
pub struct Unavailable(String);

impl std::fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The error of a query that would pass [`MAX_GROUPS`].
#[derive(Debug)]
pub struct TooManyGroups;

impl std::fmt::Display for TooManyGroups {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "the answer is past the limit of {MAX_GROUPS} groups: filter, or use fewer dimensions"
        )
    }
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

/// The times, in milliseconds, that `lag` samples stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LagTimes {
    /// All samples.
    pub observed_ms: u64,
    /// Those over 50 ms.
    pub busy_ms: u64,
    /// Those over 250 ms.
    pub hang_ms: u64,
    /// `observed_ms` with each slice's divided by its sample rate and rounded: the time of all sessions, measured or not.
    pub represented_ms: u64,
}

impl LagTimes {
    /// Of one slice, from its unweighted counts in ascending buckets.
    fn of(lag: &[(u16, u64)], sample_interval_ms: u64, sample_rate: f64) -> Self {
        // A sample is over a limit if the top of its bucket is.
        let [observed_ms, busy_ms, hang_ms] =
            [0, bucket_of(BUSY_MICROS + 1), bucket_of(HANG_MICROS + 1)].map(|first| {
                let over = lag.iter().rev().take_while(|(bucket, _)| *bucket >= first);
                over.map(|(_, count)| count).sum::<u64>() * sample_interval_ms
            });
        Self {
            observed_ms,
            busy_ms,
            hang_ms,
            represented_ms: (observed_ms as f64 / sample_rate).round() as u64,
        }
    }

    fn add(&mut self, other: Self) {
        self.observed_ms += other.observed_ms;
        self.busy_ms += other.busy_ms;
        self.hang_ms += other.hang_ms;
        self.represented_ms = self.represented_ms.saturating_add(other.represented_ms);
    }
}

/// The data that has one combination of values. All figures are whole numbers, so that every store agrees exactly.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// The value of each of the query's dimensions; empty where it is missing.
    pub key: Vec<String>,
    /// How many samples there are, unweighted.
    pub samples: u64,
    /// The weighted samples of each session group that has any, by ascending group number.
    pub by_session_group: Vec<(u8, Histogram)>,
    /// The weighted samples of each context, in order, if the query asked for them.
    pub by_context: Vec<(Labels, Histogram)>,
    /// The steps of the clocks that took the samples, counted once for each sample.
    pub clock_steps: Histogram,
    /// From `lag`, whichever signal was asked for.
    pub lag: LagTimes,
    /// Distinct sessions that have samples here or, unless contexts are asked about, that reported an unclean exit here.
    pub sessions: u64,
    /// Those of them with a hang here.
    pub sessions_with_hang: u64,
    /// Those of them that ended uncleanly, wherever and however much later.
    pub unclean_sessions: u64,
    /// For each session group that counts errors, its windows by their number of errors, as if that were microseconds.
    /// Empty if contexts are asked about, since errors belong to the whole window.
    pub error_windows: Vec<(u8, Histogram)>,
    /// The uncaught errors in those windows.
    pub errors: u64,
    /// Their total length.
    pub error_time_ms: u64,
    /// Whether the sessions of some samples are unknown.
    pub has_sessionless: bool,
    /// Whether some samples are made up.
    pub has_synthetic: bool,
}

impl Group {
    /// All its weighted samples.
    pub fn histogram(&self) -> Histogram {
        Histogram::merged(self.by_session_group.iter().map(|(_, histogram)| histogram))
    }
}

/// What one session has in one group, as a single figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SessionScalar {
    /// See [`crate::model::record::session_hash`].
    pub session: u64,
    /// How many samples it has here.
    pub samples: u64,
    /// The sum of their buckets' numbers. A bucket's number grows by 128 with each doubling of the latency.
    pub bucket_sum: u64,
}

/// The sessions that have one combination of values.
#[derive(Clone, Debug, PartialEq)]
pub struct SessionGroup {
    /// As in [`Group`].
    pub key: Vec<String>,
    /// In the order of their hashes.
    pub sessions: Vec<SessionScalar>,
}

/// One plugin's evidence in one summary.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "as in Record")]
pub struct Attachment {
    pub session: String,
    pub seq: i64,
    pub time_ms: i64,
    pub duration_ms: u64,
    pub labels: Arc<Labels>,
    pub sample_rate: f64,
    /// As the device sent it: valid JSON, and nothing more is known.
    pub json: String,
}

impl Attachment {
    /// What one counts for against [`MAX_ATTACHMENT_BYTES`], beside its JSON.
    const OVERHEAD_BYTES: usize = 88;
}

/// The evidence of whole sessions, bounded in size.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachments {
    /// In the order of session and `seq`.
    pub items: Vec<Attachment>,
    /// The sessions are sampled, as by [`Store::sessions`], at the least power of two that fits.
    pub one_in: u64,
}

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

/// Whether `location` is meant as a server's address rather than a file's path.
pub fn is_url(location: &str) -> bool {
    location.contains("://")
}

/// Opens the store at `location`: a file's path, or a ClickHouse URL. A server is first contacted when it is used.
pub fn open(location: &str, if_missing: IfMissing) -> Result<Arc<dyn Store>> {
    Ok(if is_url(location) {
        Arc::new(clickhouse::ClickHouse::new(location, if_missing)?)
    } else {
        let port = location
            .split('/')
            .next()
            .and_then(|first| first.rsplit_once(':'))
            .map(|(_, port)| port);
        ensure!(
            port.is_none_or(|port| port.parse::<u16>().is_err())
                || std::path::Path::new(location).exists(),
            "the store looks like a server's address: start it with http:// or https://, or a file's path with ./"
        );
        Arc::new(sqlite::Sqlite::open(location.as_ref(), if_missing)?)
    })
}
