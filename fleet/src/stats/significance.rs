//! False-discovery control, and the least effect worth telling.

use super::table::Measure;
use crate::model::signal::Signal;

/// The expected share of findings that are false. It is low because a team runs the same tests every
/// day, and each day is a new chance to be wrong.
const FALSE_DISCOVERY_RATE: f64 = 0.005;
/// Fewer sessions than this, on either side, are too little for a verdict about the field.
pub const LEAST_SESSIONS: f64 = 50.0;
/// Likewise fewer groups of sets: many sessions of a few sets say little about the others.
pub const LEAST_GROUPS: usize = 8;

/// The greatest p-value that counts as a discovery among all these tests (Benjamini and Hochberg),
/// or -1 if none does.
pub fn discovery_limit(mut p_values: Vec<f64>) -> f64 {
    p_values.sort_by(f64::total_cmp);
    let limit_at = |rank: u32| FALSE_DISCOVERY_RATE * f64::from(rank) / p_values.len() as f64;
    let passing = p_values.iter().zip(1..).filter(|(p, rank)| **p <= limit_at(*rank));
    passing.last().map_or(-1.0, |(p, _)| *p)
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
