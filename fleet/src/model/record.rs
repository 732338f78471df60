//! A summary after validation: what every store keeps.

use crate::model::histogram::Histogram;
use crate::model::signal::Signal;
use loopscope_summary::{Dropped, Labels};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// How many jackknife groups there are, over which uncertainty is estimated.
pub const SESSION_GROUPS: usize = 32;

/// The label that marks made-up data, with the value `true`.
pub const SYNTHETIC_LABEL: &str = "tags.synthetic";

/// Whether `labels` mark their summary as made up.
pub fn is_synthetic(labels: &Labels) -> bool {
    labels.get(SYNTHETIC_LABEL).is_some_and(|value| value == "true")
}

/// The label that lists the plugins whose evidence a window has, as in `hangs,memory`. A store that
/// lacks it need not be searched for evidence.
pub const PLUGINS_LABEL: &str = "probe.plugins";

/// One window of one session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// With `seq`, the identity by which a repeat is known.
    pub session: String,
    /// See `session`. Not negative.
    pub seq: i64,
    /// Raw samples whose sessions are unknown: `session` is only an identity, and they give no
    /// intervals.
    pub is_sessionless: bool,
    /// Which 32nd of the fleet its set belongs to, if the set keeps that.
    pub cohort: Option<u8>,
    /// When the window opened, in epoch milliseconds, corrected for the device's clock.
    pub time_ms: i64,
    /// How long it was open.
    pub duration_ms: u64,
    /// How long the page had been open when the window opened, if the device says.
    pub age_ms: Option<u64>,
    /// By dimension name: `version`, `model`, `tags.partner`. No value is empty.
    pub labels: Labels,
    /// The milliseconds that each `lag` sample stands for.
    pub sample_interval_ms: u32,
    /// The share of sessions that measure: above 0, and at most 1.
    pub sample_rate: f64,
    /// The step of the device's clock, or 0 if it is unknown.
    pub clock_step_micros: u32,
    /// This reports that the session ended with no hide or stop.
    pub is_unclean: bool,
    /// The uncaught errors in the window, if the device counts them.
    pub errors: Option<u32>,
    /// What the device left out.
    pub dropped: Dropped,
    /// The plugins' evidence, as JSON.
    pub evidence: Option<String>,
    /// The samples, by context.
    pub slices: Vec<RecordSlice>,
}

impl Record {
    /// The day on which the window opened, as [`crate::model::time::day_number`] counts.
    pub fn day(&self) -> i32 {
        crate::model::time::day_number(self.time_ms)
    }

    /// Its memory. The length of its JSON would not do: a histogram can inflate to hundreds of
    /// times that.
    pub fn rough_bytes(&self) -> usize {
        const ENTRY_BYTES: usize = 96;
        let labels = self.slices.iter().flat_map(|slice| &slice.context).chain(&self.labels);
        let histograms = self.slices.iter().flat_map(|slice| &slice.signals);
        size_of::<Self>()
            + self.slices.len() * ENTRY_BYTES
            + labels.map(|(name, value)| ENTRY_BYTES + name.len() + value.len()).sum::<usize>()
            + histograms
                .map(|(_, histogram)| ENTRY_BYTES + size_of_val(histogram.as_slice()))
                .sum::<usize>()
            + self.evidence.as_ref().map_or(0, String::len)
    }
}

/// The samples of one context.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordSlice {
    /// By dimension name: `context.screen`. No value is empty.
    pub context: Labels,
    /// How long the context was current.
    pub active_ms: u64,
    /// Unweighted counts. None is empty.
    pub signals: Vec<(Signal, Histogram)>,
}

/// Each plugin's part of [`Record::evidence`]. Evidence that is not an object is no plugin's.
pub fn evidence_by_plugin(json: &str) -> Option<BTreeMap<String, &RawValue>> {
    serde_json::from_str(json).ok()
}

/// A hash of a session's id that never changes, since stores keep it.
pub fn session_hash(session: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(session.as_bytes())
}

/// The group, below [`SESSION_GROUPS`], with which a window is left out when uncertainty is
/// estimated. The sessions of one set are alike, so the cohort keeps them together. Without a
/// cohort, each session is taken for another set.
pub fn jackknife_group(cohort: Option<u8>, session_hash: u64) -> u8 {
    (cohort.map_or(session_hash, u64::from) % SESSION_GROUPS as u64) as u8
}

/// Whether the session with this hash is in a sample of one in `one_in`. It does not depend on the
/// session's group.
pub fn is_sampled(session_hash: u64, one_in: u64) -> bool {
    (session_hash >> 32).is_multiple_of(one_in)
}
