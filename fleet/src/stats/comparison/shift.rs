//! How large the change of a figure is, and whether that matters.

use super::estimate::Estimate;
use super::figure::Figure;
use crate::model::histogram::Histogram;
use crate::stats::interval::quantile_bounds;
use crate::stats::significance::LeastEffect;
use crate::stats::table::Measure;

/// The longest waits are this share of those that met a stall.
const LONGEST_SHARE: f64 = 0.25;

/// A figure on both sides, in its unit.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    /// Which.
    pub figure: Figure,
    /// On the earlier side.
    pub before: f64,
    /// On the later side.
    pub after: f64,
    /// The 95% interval of `after`, with the uncertainty of both sides in it.
    pub interval: [f64; 2],
    /// Whether the change, in either direction, is large enough to matter.
    pub is_large: bool,
    /// The test, in which a long session counts for less than its time.
    pub test: Estimate,
    /// The same with every moment weighed alike, as the figure is.
    pub by_time: Estimate,
}

impl Shift {
    /// Whether it is large and goes in `direction` (1 for worse, -1 for better), with a p-value
    /// within `limit`.
    pub fn is_found(&self, direction: f64, limit: f64) -> bool {
        let changes = [self.after - self.before, self.test.difference(), self.by_time.difference()];
        let agree = changes.iter().all(|change| change * direction > 0.0);
        self.is_large && agree && self.test.p_value() <= limit
    }
}

/// The two sides of a comparison, under the mix of strata that both share.
pub(super) struct Distributions {
    pub measure: Measure,
    pub sides: [Histogram; 2],
    pub clock_step_ms: f64,
    /// The samples, windows or sessions of the later side.
    pub later_count: f64,
    pub least: LeastEffect,
}

/// Figures from two stores must not differ in digits that only the order of adding decides.
fn rounded(value: f64, digits: i32) -> f64 {
    (value * 10f64.powi(digits)).round() / 10f64.powi(digits)
}

impl Distributions {
    /// The size of the change in `figure`, of which these are the estimates.
    pub fn shift(&self, figure: Figure, test: Estimate, by_time: Estimate) -> Option<Shift> {
        let ([before, after], interval) = self.values(figure, by_time)?;
        let is_large = self.is_large(figure, [before, after], by_time);
        Some(Shift { figure, before, after, interval, is_large, test, by_time })
    }

    /// Before and after, and the interval of the latter.
    fn values(&self, figure: Figure, by_time: Estimate) -> Option<([f64; 2], [f64; 2])> {
        if let Figure::Percentile(share) = figure {
            let interval =
                quantile_bounds(&self.sides[1], share, by_time.margin(), self.clock_step_ms)?;
            return Some((self.percentiles(share), interval));
        }
        let in_unit = |rate: f64| match figure {
            Figure::TypicalWait => rounded(rate.exp(), 2),
            _ => rounded(rate.clamp(0.0, 1.0) * figure.scale(), 6),
        };
        let [before, after] = [by_time.before, by_time.after].map(in_unit);
        // What happened in none of so many trials may still happen in about three of them.
        let margin = by_time.margin().max(if after == 0.0 { 3.0 / self.later_count } else { 0.0 });
        Some(([before, after], [-1.0, 1.0].map(|sign| in_unit(by_time.after + sign * margin))))
    }

    fn percentiles(&self, share: f64) -> [f64; 2] {
        self.sides.each_ref().map(|side| side.ms_at(share))
    }

    fn matters(&self, [before_ms, after_ms]: [f64; 2]) -> bool {
        self.least.is_met(before_ms, after_ms, self.clock_step_ms)
    }

    fn is_large(&self, figure: Figure, [before, after]: [f64; 2], by_time: Estimate) -> bool {
        let least_change = figure.least_change(self.measure).max(self.least.share * before);
        let is_large = (after - before).abs() >= least_change;
        match figure {
            Figure::Percentile(_) => self.matters([before, after]),
            Figure::Share | Figure::Rate => is_large,
            // A slight slowdown can move much time across a limit, so the waits themselves must
            // have moved as far as a percentile must.
            Figure::BusyShare | Figure::HangRate => {
                let shares =
                    [by_time.before, by_time.after, (by_time.before + by_time.after) / 2.0];
                is_large && shares.iter().any(|share| self.matters(self.percentiles(1.0 - share)))
            }
            // A release that removes only short stalls leaves the typical one longer, so the
            // longest waits must have gone the same way.
            Figure::TypicalWait => {
                let earlier = &self.sides[0];
                let stalled = earlier.weight_from(figure.first_bucket(earlier)) as f64;
                let longest =
                    self.percentiles(1.0 - LONGEST_SHARE * stalled / earlier.total() as f64);
                let agree = (longest[1] > longest[0]) == (after > before);
                agree && self.matters([before, after]) && self.matters(longest)
            }
        }
    }
}
