//! What some windows of one session add up to.

use crate::model::group::Losses;
use crate::model::histogram::Histogram;
use crate::model::record::{Record, RecordSlice};
use crate::model::signal::Signal;
use loopscope_summary::Labels;

/// A session, or one of its windows.
pub struct Outline {
    /// Those of its last window.
    pub labels: Labels,
    /// When its first window opened.
    pub first_ms: i64,
    /// When its last window closed.
    pub last_ms: i64,
    /// The number of its last window, from 0.
    pub last_seq: i64,
    /// How many windows arrived.
    pub windows: u64,
    /// How long they were open.
    pub measured_ms: u64,
    /// Its weighted `lag` samples.
    pub lag: Histogram,
    /// Its uncaught errors, if the device counts them.
    pub errors: Option<u64>,
    /// What the device left out.
    pub losses: Losses,
    /// Whether it reported an unclean exit.
    pub is_unclean: bool,
}

/// The samples of `signal` in one slice of `record`, each with its weight.
pub fn weighted(
    record: &Record,
    slice: &RecordSlice,
    signal: Signal,
) -> impl Iterator<Item = (u16, u64)> {
    let weight = signal.sample_weight(record.sample_interval_ms);
    let own = slice.signals.iter().filter(move |(each, _)| *each == signal);
    own.flat_map(|(_, counts)| counts.buckets())
        .map(move |(bucket, count)| (bucket, count * weight))
}

impl Outline {
    /// Of these summaries, in any order. `None` if there are none.
    pub(super) fn of<'a>(records: impl IntoIterator<Item = &'a Record>) -> Option<Self> {
        let records: Vec<_> = records.into_iter().collect();
        let all = || records.iter().copied();
        let last = all().max_by_key(|record| record.seq)?;
        let mut losses = Losses::default();
        all().for_each(|record| losses.add(Losses::of(&record.dropped)));
        let lag = |record: &'a Record| {
            record.slices.iter().flat_map(move |slice| weighted(record, slice, Signal::Lag))
        };
        Some(Self {
            labels: last.labels.clone(),
            first_ms: all().map(|record| record.time_ms).min()?,
            last_ms: all().map(|record| record.time_ms + record.duration_ms as i64).max()?,
            last_seq: last.seq,
            windows: records.len() as u64,
            measured_ms: all().map(|record| record.duration_ms).sum(),
            lag: all().flat_map(lag).collect(),
            errors: all().filter_map(|record| record.errors).map(u64::from).reduce(|a, b| a + b),
            losses,
            is_unclean: all().any(|record| record.is_unclean),
        })
    }

    /// The value of one label; empty where it is missing.
    pub fn label(&self, name: &str) -> &str {
        self.labels.get(name).map_or("", String::as_str)
    }
}
