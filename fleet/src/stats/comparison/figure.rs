//! The figures that are compared.

use super::estimate::Estimate;
use crate::model::histogram::{Histogram, bucket_of};
use crate::model::signal::Signal;
use crate::stats::table::{Measure, PART_BUCKET};
use loopscope_summary::{BUSY_MICROS, HANG_MICROS};

const SECONDS_PER_HOUR: f64 = 3600.0;

/// One number that sums up a series. More is always worse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// The latency, in milliseconds, under which this share of the samples lies.
    Percentile(f64),
    /// The share of the time in which work waits over 50 ms.
    BusyShare,
    /// The seconds in an hour in which it waits over 250 ms.
    HangRate,
    /// The share of sessions or windows that have something.
    Share,
    /// The seconds in an hour for which a function blocks.
    Rate,
}

impl Figure {
    /// Those that are tested unless one is asked for, in the order in which they are told.
    pub fn tested(measure: Measure) -> Vec<Self> {
        let percentiles = [0.9, 0.5, 0.99].map(Self::Percentile);
        match measure {
            Measure::Latency(Signal::Lag) => {
                [&percentiles[..], &[Self::BusyShare, Self::HangRate]].concat()
            }
            Measure::Latency(_) => percentiles.into(),
            Measure::Blocked => vec![Self::Rate],
            Measure::Unclean | Measure::Gaps | Measure::Errors => vec![Self::Share],
        }
    }

    /// What insights and the gate call it, in `stat`.
    pub fn name(self) -> String {
        match self {
            Self::Percentile(share) => format!("p{}", (share * 1e8).round() / 1e6),
            Self::BusyShare => "busyShare".into(),
            Self::HangRate => "hangRate".into(),
            Self::Share => "share".into(),
            Self::Rate => "rate".into(),
        }
    }

    /// Its unit, unless that is milliseconds.
    pub fn unit(self) -> Option<&'static str> {
        match self {
            Self::Percentile(_) => None,
            Self::BusyShare | Self::Share => Some("share"),
            Self::HangRate | Self::Rate => Some("s/h"),
        }
    }

    /// Its value where all of the time or all sessions count.
    pub fn scale(self) -> f64 {
        if matches!(self, Self::HangRate | Self::Rate) { SECONDS_PER_HOUR } else { 1.0 }
    }

    /// Whether it is a share of the time in which work waits over a limit.
    pub(super) fn is_time_over_limit(self) -> bool {
        matches!(self, Self::BusyShare | Self::HangRate)
    }

    /// The first bucket of the samples that count in its test. A percentile jumps on a coarse clock
    /// and between modes, so what is tested is the share of samples above that of `pooled`.
    pub fn first_bucket(self, pooled: &Histogram) -> u16 {
        match self {
            Self::Percentile(share) => best_edge(pooled, share),
            Self::BusyShare => bucket_of(BUSY_MICROS + 1),
            Self::HangRate => bucket_of(HANG_MICROS + 1),
            Self::Share | Self::Rate => PART_BUCKET,
        }
    }

    /// Its value, from the [`Row::weights`](crate::stats::table::Row::weights) of some rows.
    pub fn of(self, weights: &Histogram) -> f64 {
        match self {
            Self::Percentile(share) => weights.ms_at(share),
            _ => {
                let counted = weights.weight_from(self.first_bucket(weights));
                self.scale() * counted as f64 / weights.total() as f64
            }
        }
    }

    /// The least change that matters whatever the earlier value, in its unit.
    pub(super) fn least_change(self, measure: Measure) -> f64 {
        match (self, measure) {
            (Self::Percentile(_), _) => 0.0,
            (Self::BusyShare, _) => 0.001,
            (Self::HangRate | Self::Rate, _) => 0.5,
            (Self::Share, Measure::Unclean | Measure::Gaps) => 0.002,
            (Self::Share, _) => 0.01,
        }
    }
}

/// The edge of the quantile's bucket that divides the samples most nearly at `share`.
fn best_edge(pooled: &Histogram, share: f64) -> u16 {
    let bucket = pooled.bucket_at(share).unwrap_or(0);
    let miss = |first: u16| match pooled.weight_from(first) as f64 / pooled.total() as f64 {
        0.0 | 1.0 => f64::INFINITY,
        above => (above - (1.0 - share)).abs(),
    };
    if miss(bucket) <= miss(bucket + 1) { bucket } else { bucket + 1 }
}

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
