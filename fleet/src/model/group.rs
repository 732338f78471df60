//! A store's answer to a query: the merged figures of each combination of values.

use crate::model::histogram::{Histogram, bucket_of};
use loopscope_summary::{BUSY_MICROS, Dropped, HANG_MICROS, Labels};

/// The most groups that a store returns at once.
pub const MAX_GROUPS: usize = 200_000;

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

/// The times, in milliseconds, that `lag` samples stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LagTimes {
    /// All samples.
    pub observed_ms: u64,
    /// Those over 50 ms.
    pub busy_ms: u64,
    /// Those over 250 ms.
    pub hang_ms: u64,
    /// `observed_ms` with each slice's divided by its sample rate and rounded: the time of all
    /// sessions, measured or not.
    pub represented_ms: u64,
}

impl LagTimes {
    /// Of one slice, from its unweighted counts in ascending buckets.
    pub fn of(lag: &[(u16, u64)], sample_interval_ms: u64, sample_rate: f64) -> Self {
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

    /// Adds `other` to these.
    pub fn add(&mut self, other: Self) {
        self.observed_ms += other.observed_ms;
        self.busy_ms += other.busy_ms;
        self.hang_ms += other.hang_ms;
        self.represented_ms = self.represented_ms.saturating_add(other.represented_ms);
    }
}

/// What devices left out of their summaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Losses {
    /// Silences too long to be a stall.
    pub gap: u64,
    /// Their total length, with each window's rounded.
    pub gap_ms: u64,
    /// Measurements that were pending when the page was hidden or paused.
    pub hidden: u64,
    /// Summaries that an outbox had to give up.
    pub summaries: u64,
}

impl Losses {
    /// Of one window.
    pub fn of(dropped: &Dropped) -> Self {
        Self {
            gap: dropped.gap.into(),
            gap_ms: (dropped.gap_ms + 0.5) as u64,
            hidden: dropped.hidden.into(),
            summaries: dropped.summaries.into(),
        }
    }

    /// Adds `other` to these.
    pub fn add(&mut self, other: Self) {
        self.gap += other.gap;
        self.gap_ms += other.gap_ms;
        self.hidden += other.hidden;
        self.summaries += other.summaries;
    }
}

/// The data that has one combination of values. All figures are whole numbers, so that every store
/// agrees exactly.
///
/// Errors, gaps and losses belong to a whole window, so they are 0 if contexts are asked about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    /// The value of each of the query's dimensions; empty where it is missing.
    pub key: Vec<String>,
    /// How many samples there are, unweighted.
    pub samples: u64,
    /// The weighted samples of each jackknife group that has any, by ascending group number.
    /// If the query asked for one histogram, all are in group 0.
    pub by_session_group: Vec<(u8, Histogram)>,
    /// The weighted samples of each context, in order, if the query asked for them.
    pub by_context: Vec<(Labels, Histogram)>,
    /// The steps of the clocks that took the samples, counted once for each sample. Empty if
    /// the query asked only for counts.
    pub clock_steps: Histogram,
    /// From `lag`, whichever signal was asked for.
    pub lag: LagTimes,
    /// Distinct sessions that have samples here, or that reported an unclean exit here. If contexts
    /// are asked about, the exit must name one.
    pub sessions: u64,
    /// Those of them with a hang here.
    pub sessions_with_hang: u64,
    /// Distinct sessions that were here at all, whichever signals they have.
    pub all_sessions: u64,
    /// Those of all sessions that ended uncleanly, however much later. If contexts are asked about,
    /// one that named the context in which it ended counts only there.
    pub unclean_sessions: u64,
    /// Those of all sessions whose report of an unclean exit lies here.
    pub unclean_exits: u64,
    /// Those of all sessions with a gap here.
    pub sessions_with_gap: u64,
    /// What was left out here.
    pub losses: Losses,
    /// The uncaught errors in the windows that count them.
    pub errors: u64,
    /// Their total length.
    pub error_time_ms: u64,
    /// Whether the sessions of some samples are unknown.
    pub has_sessionless: bool,
    /// Whether some samples have no cohort.
    pub has_cohortless: bool,
    /// Whether some samples or exits are made up.
    pub has_synthetic: bool,
}

impl Group {
    /// All its weighted samples.
    pub fn histogram(&self) -> Histogram {
        Histogram::merged(self.by_session_group.iter().map(|(_, histogram)| histogram))
    }
}
