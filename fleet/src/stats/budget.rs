//! Tests a population against a limit on a percentile.

use super::changes::Cell;
use super::interval::{quantile_interval, share_error};
use super::significance::LEAST_SESSIONS;
use crate::model::histogram::{Histogram, bucket_of};
use statrs::distribution::ContinuousCDF;

/// How a population stands against a budget.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// Its percentile.
    pub measured_ms: f64,
    /// The 95% interval of that.
    pub interval_ms: [f64; 2],
    /// The chance of so much over the limit if the budget is kept.
    pub p_value: f64,
    /// How many sessions it has.
    pub sessions: f64,
    /// The clock step to allow for.
    pub clock_step_ms: f64,
}

/// Tests whether the quantile `share` of `cells` is over `limit_ms`. `None` with too few sessions.
pub fn test(cells: &[&Cell], share: f64, limit_ms: f64) -> Option<Standing> {
    let sessions = cells.iter().map(|cell| cell.sessions).sum::<f64>().round();
    let parts = super::merge_session_groups(cells.iter().flat_map(|cell| &cell.parts));
    let parts: Vec<_> = parts.iter().collect();
    let whole = Histogram::merged(parts.iter().copied());
    let clock_step_ms = super::changes::clock_step_ms(cells.iter().copied());
    let interval_ms = quantile_interval(&whole, &parts, share, clock_step_ms)
        .filter(|_| sessions >= LEAST_SESSIONS)?;
    let first = bucket_of((limit_ms * 1000.0) as u32) + 1;
    let excess = whole.weight_from(first) as f64 / whole.total() as f64 - (1.0 - share);
    let (error, scores) = share_error(&parts, first);
    let p_value = scores.sf(excess / error.max(1e-9));
    Some(Standing {
        measured_ms: whole.ms_at(share),
        interval_ms,
        p_value,
        sessions,
        clock_step_ms,
    })
}
