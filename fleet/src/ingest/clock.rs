//! Finds when a window really opened, though a TV's clock can be years off.

use crate::model::time::DAY_MS;
use loopscope_summary::Summary;

/// 2015-01-01. A set that has not yet reached a time server counts from 1970 or from its firmware's
/// birthday.
const EARLIEST_PLAUSIBLE_MS: f64 = 1_420_070_400_000.0;
/// 2200-01-01.
const LATEST_MS: f64 = 7_258_118_400_000.0;
/// No summary waits longer in an outbox. A greater age means that the clock was set in between.
const LONGEST_WAIT_MS: f64 = 90.0 * DAY_MS as f64;

pub fn true_start(summary: &Summary, received_ms: Option<i64>) -> i64 {
    let Some(received) = received_ms.map(|ms| ms as f64) else {
        return summary.start.clamp(0.0, LATEST_MS) as i64;
    };
    let start = match summary.sent {
        // Both stamps have the clock's error, so their difference is true.
        Some(sent) => Some(sent - summary.start)
            .filter(|age| (0.0..=LONGEST_WAIT_MS).contains(age))
            .map(|age| received - age),
        None => {
            Some(summary.start).filter(|start| (EARLIEST_PLAUSIBLE_MS..=received).contains(start))
        }
    };
    start.unwrap_or(received - summary.duration_ms) as i64
}
