//! Measures what arrives after its interval was exported, so that `--settle` can be chosen from
//! facts.

use super::figures;
use super::health::Health;
use super::plan::Plan;
use crate::model::signal::Signal;
use crate::model::time::{HOUR_MS, moment};
use crate::store::Store;
use std::collections::VecDeque;

/// The start of each interval that has yet to be looked at again, and the observed time that it
/// had.
#[derive(Default)]
pub struct Lateness(VecDeque<(i64, u64)>);

impl Lateness {
    /// Notes the interval that was just read, and reads again those that were an hour before it.
    pub fn note(
        &mut self,
        start_ms: i64,
        observed_ms: u64,
        store: &dyn Store,
        plan: &Plan,
        health: &Health,
    ) {
        self.0.push_back((start_ms, observed_ms));
        while let Some((earlier_ms, exported_ms)) =
            self.0.pop_front_if(|(at, _)| *at + HOUR_MS <= start_ms)
        {
            // A store that is down is reported by the next interval, and this one goes unmeasured.
            let stored_ms = figures::weight(store, plan, Signal::Lag, earlier_ms).unwrap_or(0);
            let late_ms = stored_ms.saturating_sub(exported_ms);
            if late_ms > 0 {
                health.late_ms.inc_by(late_ms);
                tracing::info!(
                    since = moment(earlier_ms),
                    late_ms,
                    exported_ms,
                    "summaries came too late for export"
                );
            }
        }
    }
}
