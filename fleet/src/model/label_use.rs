//! The limits on each app's distinct labels, and how near an app is to them.

use crate::model::record::SYNTHETIC_LABEL;
use loopscope_summary::TIMING_PREFIX;

/// The most values of one label in one app, and the most apps.
pub const MAX_DIMENSION_VALUES: u64 = 10_000;
/// Likewise for `device.userAgent`, which varies with all the others.
pub const MAX_USER_AGENTS: u64 = 100_000;
/// The most labels that one app can name itself.
pub const MAX_DIMENSIONS: u64 = 500;
/// The most timings of one app.
pub const MAX_TIMINGS: u64 = 200;

/// The value of a label that had no place for its own.
pub const OVERFLOW: &str = "(overflow)";
/// The signal of timings that had no place for their names.
pub const OVERFLOW_TIMING: &str = "timing.overflow";

/// A limit on one app.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// On the values of one label.
    Values(u64),
    /// On the names of its labels.
    Names,
    /// On the names of its timings.
    Timings,
}

impl Limit {
    /// How many are allowed.
    pub fn most(self) -> u64 {
        match self {
            Self::Values(most) => most,
            Self::Names => MAX_DIMENSIONS,
            Self::Timings => MAX_TIMINGS,
        }
    }
}

impl std::fmt::Display for Limit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let what = match self {
            Self::Values(_) => "values",
            Self::Names => "label names",
            Self::Timings => "timings",
        };
        write!(formatter, "{} {what}", self.most())
    }
}

/// The limit on the values of the label `name`.
pub fn limit_on_values(name: &str) -> Limit {
    Limit::Values(if name == "device.userAgent" { MAX_USER_AGENTS } else { MAX_DIMENSION_VALUES })
}

/// The limit that `name` itself counts against. Loopscope's own names always have a place.
pub fn limit_on_name(name: &str) -> Option<Limit> {
    let own = ["tags.overflow", "context.overflow", OVERFLOW_TIMING, SYNTHETIC_LABEL];
    if !name.contains('.') || name.starts_with("probe.") || own.contains(&name) {
        None
    } else if name.starts_with(TIMING_PREFIX) {
        Some(Limit::Timings)
    } else {
        Some(Limit::Names)
    }
}

/// One label or timing of one app.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelUse {
    /// Empty for the label `app` itself, and for raw samples that name no app.
    pub app: String,
    /// A dimension's full name, or a timing's.
    pub name: String,
    /// How many values count against its limit. A timing has one.
    pub values: u64,
}
