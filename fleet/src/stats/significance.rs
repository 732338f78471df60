//! Control of false alarms, and the least effect worth telling.

use super::table::Measure;
use crate::model::signal::Signal;

/// The chance that any test of one app is a false discovery. Not all of those are large enough
/// to be told, which leaves room for running the same tests every day.
pub const FALSE_ALARM_RATE: f64 = 0.025;
/// Fewer sessions than this, on either side, are too little for a verdict about the field.
pub const LEAST_SESSIONS: f64 = 50.0;
/// Likewise fewer groups of sets: many sessions of a few sets say little about the others.
pub const LEAST_GROUPS: usize = 8;

/// A measure's part of the chance of a false alarm. Most of it goes where changes are likeliest and
/// matter most.
pub fn weight_of(measure: Measure) -> f64 {
    match measure {
        Measure::Latency(Signal::Lag) => 8.0,
        Measure::Unclean => 6.0,
        Measure::Blocked | Measure::Memory => 1.0,
        Measure::Latency(Signal::Timing(_)) => 0.25,
        _ => 0.5,
    }
}

/// How large a difference must be to matter.
#[derive(Clone, Copy, Debug)]
pub struct LeastEffect {
    /// As a share of the earlier value.
    pub share: f64,
    /// In milliseconds.
    pub ms: f64,
}

impl LeastEffect {
    /// 10%, and for `lag` 5 ms, which is the noise of an idle page.
    pub fn of(measure: Measure) -> Self {
        Self { share: 0.1, ms: if measure == Measure::Latency(Signal::Lag) { 5.0 } else { 0.0 } }
    }

    /// Whether the step from `before` to `after`, in either direction, matters and is more than a
    /// tick of the clock.
    pub fn is_met(self, before_ms: f64, after_ms: f64, clock_step_ms: f64) -> bool {
        let difference = (after_ms - before_ms).abs();
        difference >= (self.share * before_ms).max(self.ms) && difference > 1.5 * clock_step_ms
    }
}
