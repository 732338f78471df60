//! A scan of a store's windows, one at a time, for answers that build a table of their own.

use crate::model::query::{Dimension, Filter};
use crate::model::record::jackknife_group;
use crate::model::signal::Signal;
use loopscope_summary::{Dropped, Labels};

/// Asks for every window.
#[derive(Clone, Debug, Default)]
pub struct WindowQuery {
    /// Its conditions on contexts choose slices. A window is visited even if none is left.
    pub filter: Filter,
    /// The names of the labels that are wanted. `family` is one.
    pub labels: Vec<String>,
    /// Whose buckets are wanted.
    pub signals: Vec<Signal>,
    /// Without it, every session is visited.
    pub sampling: Option<Sampling>,
}

/// Leaves out whole sessions of large groups, and none of a small one.
#[derive(Clone, Debug)]
pub struct Sampling {
    /// The groups. Dimensions of contexts are ignored, since a session has many.
    pub by: Vec<Dimension>,
    /// At most about so many sessions of each group are visited.
    pub most_sessions: u64,
}

impl Sampling {
    /// The rate for a group of so many sessions. It is a power of two, so that a session which is
    /// in a thin sample is also in every fuller one.
    pub fn one_in(&self, sessions: u64) -> u64 {
        sessions.div_ceil(self.most_sessions.max(1)).next_power_of_two()
    }
}

/// One summary. The fields that are not described are as in [`crate::model::record::Record`].
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "as in Record")]
pub struct Window<'a> {
    /// See [`crate::model::record::session_hash`].
    pub session: u64,
    pub seq: i64,
    pub cohort: Option<u8>,
    pub time_ms: i64,
    pub duration_ms: u64,
    pub age_ms: Option<u64>,
    /// The value of each of the query's labels; empty where it is missing.
    pub labels: &'a [&'a str],
    pub sample_interval_ms: u32,
    pub sample_rate: f64,
    pub clock_step_micros: u32,
    pub is_sessionless: bool,
    pub is_unclean: bool,
    pub errors: Option<u32>,
    pub dropped: Dropped,
    /// One session in so many of its group is visited, so it stands for that many. Windows without
    /// sessions are never left out.
    pub one_in: u64,
    /// Those that pass the filter.
    pub slices: &'a Slices,
}

impl Window<'_> {
    /// See [`jackknife_group`]. Windows without sessions are all in one.
    pub fn jackknife_group(&self) -> u8 {
        if self.is_sessionless { 0 } else { jackknife_group(self.cohort, self.session) }
    }
}

/// The slices of one window. A store fills the same one for each window, so nothing is allocated.
#[derive(Debug)]
pub struct Slices {
    /// Every context that the scan has met, by its id.
    contexts: Vec<Labels>,
    /// The context's id and the active time of each slice.
    slices: Vec<(u32, u64)>,
    signal_count: usize,
    buckets: Vec<(u16, u64)>,
    /// Where in `buckets` each signal of each slice starts, and then where the last one ends.
    bounds: Vec<usize>,
}

/// The samples of one context in one window.
#[derive(Clone, Copy)]
pub struct WindowSlice<'a> {
    /// Counts the distinct contexts from 0, in the order in which this scan meets them.
    pub context_id: u32,
    /// By dimension name: `context.screen`.
    pub context: &'a Labels,
    /// How long the context was current.
    pub active_ms: u64,
    buckets: &'a [(u16, u64)],
    bounds: &'a [usize],
}

impl<'a> WindowSlice<'a> {
    /// The unweighted counts, in ascending buckets, of the query's signal at this position.
    pub fn buckets(&self, signal: usize) -> &'a [(u16, u64)] {
        &self.buckets[self.bounds[signal]..self.bounds[signal + 1]]
    }
}

impl Slices {
    /// For a scan that wants so many signals.
    pub fn new(signal_count: usize) -> Self {
        let (contexts, slices, buckets) = Default::default();
        Self { contexts, slices, signal_count, buckets, bounds: vec![0] }
    }

    /// In the summary's order. A launch is a slice of its own, with no context and no active time.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = WindowSlice<'_>> {
        self.slices.iter().enumerate().map(|(index, &(context_id, active_ms))| WindowSlice {
            context_id,
            context: &self.contexts[context_id as usize],
            active_ms,
            buckets: &self.buckets,
            bounds: &self.bounds[index * self.signal_count..][..=self.signal_count],
        })
    }

    /// Gives a context that the scan has not met its id.
    pub fn add_context(&mut self, context: Labels) -> u32 {
        self.contexts.push(context);
        self.contexts.len() as u32 - 1
    }

    /// Starts the next window.
    pub fn clear(&mut self) {
        self.slices.clear();
        self.buckets.clear();
        self.bounds.truncate(1);
    }

    /// Starts the next slice, to which each of the query's signals must then be added.
    pub fn push_slice(&mut self, context_id: u32, active_ms: u64) {
        self.slices.push((context_id, active_ms));
    }

    /// Adds the buckets that `append` appends, as the last slice's next signal.
    pub fn push_signal<T>(&mut self, append: impl FnOnce(&mut Vec<(u16, u64)>) -> T) -> T {
        let outcome = append(&mut self.buckets);
        self.bounds.push(self.buckets.len());
        outcome
    }
}
