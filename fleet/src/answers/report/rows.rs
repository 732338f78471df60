//! A report's rows, and the figures of each.

use crate::answers::hangs::groups::Blocked;
use crate::answers::memory::Usage;
use crate::model::group::{Group, Losses};
use crate::model::histogram::{Histogram, top_ms};
use crate::model::signal::Signal;
use crate::stats::interval::{quantile_interval, share_interval};
use crate::stats::{clock_step_ms, modes};
use loopscope_summary::{BUSY_MICROS, HANG_MICROS};
use serde::Serialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// The percentiles of a report, by name.
pub const PERCENTILES: [(&str, f64); 4] =
    [("p50", 0.5), ("p75", 0.75), ("p90", 0.9), ("p99", 0.99)];

/// A frame that takes longer has missed its turn, at 50 Hz as at 60.
const LATE_FRAME_MS: f64 = 25.0;

/// Reads one figure of a row, if it has it.
pub type Statistic = fn(&Row) -> Option<f64>;
/// The figures of a row, by their names in JSON.
pub const STATISTICS: [(&str, Statistic); 14] = [
    ("sessions", |row| Some(row.sessions as f64)),
    ("count", |row| Some(row.count as f64)),
    ("p50", |row| (row.count > 0).then_some(row.p50)),
    ("p75", |row| (row.count > 0).then_some(row.p75)),
    ("p90", |row| (row.count > 0).then_some(row.p90)),
    ("p99", |row| (row.count > 0).then_some(row.p99)),
    ("max", |row| (row.count > 0).then_some(row.max)),
    ("busyShare", |row| row.busy_share),
    ("hangRate", |row| row.hang_rate),
    ("hangSessionShare", |row| row.hang_session_share),
    ("uncleanShare", |row| row.unclean_share),
    ("errorRate", |row| row.error_rate),
    ("gapSessionShare", |row| row.gap_session_share),
    ("lateShare", |row| row.late_share),
];

/// Those of them that counts alone do not give.
pub(super) const OF_HISTOGRAMS: [&str; 6] = ["p50", "p75", "p90", "p99", "max", "lateShare"];

/// The percentiles of a row without samples are not numbers.
fn is_unknown(ms: &f64) -> bool {
    ms.is_nan()
}

/// The answer, in the shape of its JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of the JSON's shape.
    pub v: u32,
    /// The signal's name.
    pub signal: Signal,
    /// Whether any of the data is made up.
    pub synthetic: bool,
    /// The dimensions, as the user wrote them.
    pub by: Vec<String>,
    /// Groups left out for too few sessions, or past the limit.
    pub omitted_groups: usize,
    /// Sessions that died in a group which has no samples at all.
    pub unclean_sessions_without_samples: u64,
    /// What devices left out, in all groups. It belongs to whole windows, so not to a context.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped: Option<Losses>,
    /// If there was too much evidence from plugins, only one session in so many was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_one_in: Option<u64>,
    /// The rows.
    pub groups: Vec<Row>,
}

/// One group. Times are milliseconds and shares run from 0 to 1. What cannot be known is absent.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/report.md defines each figure")]
pub struct Row {
    /// The value of each dimension, or null.
    pub key: Map<String, Value>,
    pub sessions: u64,
    pub all_sessions: u64,
    pub count: u64,
    #[serde(skip_serializing_if = "is_unknown")]
    pub p50: f64,
    #[serde(skip_serializing_if = "is_unknown")]
    pub p75: f64,
    #[serde(skip_serializing_if = "is_unknown")]
    pub p90: f64,
    #[serde(skip_serializing_if = "is_unknown")]
    pub p99: f64,
    #[serde(skip_serializing_if = "is_unknown")]
    pub max: f64,
    pub intervals: BTreeMap<&'static str, [f64; 2]>,
    /// Whether `intervals` had to take some sessions for sets of their own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_cohorts: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_share: Option<f64>,
    /// Seconds an hour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hang_rate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hang_session_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unclean_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap_session_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped: Option<Losses>,
    /// Uncaught errors an hour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_rate: Option<f64>,
    pub observed_ms: u64,
    pub clock_step_ms: f64,
    pub synthetic: bool,
    pub modes: Vec<modes::Mode>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hangs: Option<Blocked>,
    /// Weighted.
    #[serde(skip)]
    pub histogram: Histogram,
}

impl Row {
    /// The key's values; empty where one is missing.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.key.values().map(|value| value.as_str().unwrap_or_default())
    }

    /// Whether `group` has a row. One in which every session crashed has no samples, and does.
    pub(super) fn is_made_of(group: &Group) -> bool {
        group.samples > 0 || group.sessions > 0
    }

    /// The figures that rows are sorted by. `is_whole` says that no context is asked about.
    pub(super) fn outline(by: &[String], signal: Signal, group: &Group, is_whole: bool) -> Self {
        let histogram = group.histogram();
        let [p50, p75, p90, p99] = PERCENTILES.map(|(_, share)| histogram.ms_at(share));
        let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let values = group
            .key
            .iter()
            .map(|value| if value.is_empty() { Value::Null } else { value.as_str().into() });
        let lag = group.lag;
        // Raw samples do not say how their sessions ended, nor what was left out.
        let is_from_probe = lag.observed_ms > 0 || group.unclean_sessions > 0;
        let knows_losses = is_whole && (lag.observed_ms > 0 || group.losses != Losses::default());
        let late = histogram.buckets().filter(|(bucket, _)| top_ms(*bucket) > LATE_FRAME_MS);
        let late_frames = signal.times_frames().then(|| late.map(|(_, count)| count).sum());
        Self {
            key: by.iter().cloned().zip(values).collect(),
            sessions: group.sessions,
            all_sessions: group.all_sessions,
            count: group.samples,
            p50,
            p75,
            p90,
            p99,
            max: histogram.ms_at(1.0),
            busy_share: ratio(lag.busy_ms, lag.observed_ms),
            late_share: late_frames.and_then(|late| ratio(late, histogram.total())),
            hang_rate: ratio(lag.hang_ms, lag.observed_ms).map(|share| share * 3600.0),
            hang_session_share: ratio(group.sessions_with_hang, group.sessions)
                .filter(|_| lag.observed_ms > 0),
            unclean_share: ratio(group.unclean_sessions, group.all_sessions)
                .filter(|_| is_from_probe),
            gap_session_share: ratio(group.sessions_with_gap, group.all_sessions)
                .filter(|_| knows_losses),
            dropped: knows_losses.then_some(group.losses),
            error_rate: ratio(group.errors, group.error_time_ms)
                .map(|rate| rate * crate::model::time::HOUR_MS as f64),
            observed_ms: lag.observed_ms,
            clock_step_ms: clock_step_ms(&group.clock_steps),
            synthetic: group.has_synthetic,
            histogram,
            ..Self::default()
        }
    }

    /// With the costly figures, which only the rows that are shown need.
    pub(super) fn completed(mut self, group: &Group, signal: Signal) -> Self {
        let parts: Vec<_> = group.by_session_group.iter().map(|(_, histogram)| histogram).collect();
        if !group.has_sessionless {
            let interval = |(name, share)| {
                Some((name, quantile_interval(&self.histogram, &parts, share, self.clock_step_ms)?))
            };
            self.intervals = PERCENTILES.into_iter().filter_map(interval).collect();
            let shares = [("busyShare", BUSY_MICROS, 1.0), ("hangRate", HANG_MICROS, 3600.0)];
            for (name, limit_micros, scale) in shares.into_iter().filter(|_| signal == Signal::Lag)
            {
                let interval = share_interval(&parts, limit_micros);
                self.intervals.extend(interval.map(|both| (name, both.map(|end| end * scale))));
            }
            self.lacks_cohorts = group.has_cohortless && !self.intervals.is_empty();
        }
        self.modes =
            modes::find(&self.histogram, self.count, self.clock_step_ms, &group.by_context);
        self
    }
}
