//! What became of one summary that was posted to a collector, for whoever is watching.

use crate::model::record::Record;
use crate::model::signal::Signal;
use loopscope_summary::Labels;
use serde::{Deserialize, Serialize};

/// What the collector did with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It is in the store.
    #[default]
    Stored,
    /// It already was.
    Repeat,
    /// It, or the whole request, was turned away.
    Refused,
}

/// A summary, or a refusal.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Arrival {
    /// By the collector's clock.
    pub received_ms: i64,
    /// What became of it.
    pub outcome: Fate,
    /// Nothing is known of one that was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Heard>,
    /// Why it was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Of the request that was refused, which is all that tells who sent it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<String>,
}

/// Enough of a summary to recognise it by.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
#[allow(missing_docs, reason = "as in Record")]
pub struct Heard {
    pub session: String,
    pub seq: i64,
    pub duration_ms: u64,
    pub labels: Labels,
    pub unclean: bool,
    /// Its longest `lag` sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_lag_ms: Option<f64>,
}

/// A collector's latest arrivals.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Arrivals {
    /// When the collector started. Its count starts again with it.
    pub started_ms: i64,
    /// How many it has had, which is where the next request goes on from.
    pub count: u64,
    /// How many that were asked for are no longer kept.
    pub missed: u64,
    /// The oldest first.
    pub arrivals: Vec<Arrival>,
}

impl From<&Record> for Heard {
    fn from(record: &Record) -> Self {
        let signals = record.slices.iter().flat_map(|slice| &slice.signals);
        let lags = signals.filter(|(signal, _)| *signal == Signal::Lag);
        let last_buckets = lags.filter_map(|(_, lag)| Some(lag.buckets().next_back()?.0));
        Self {
            session: record.session.clone(),
            seq: record.seq,
            duration_ms: record.duration_ms,
            labels: record.labels.clone(),
            unclean: record.is_unclean,
            longest_lag_ms: last_buckets.max().map(crate::model::histogram::top_ms),
        }
    }
}
