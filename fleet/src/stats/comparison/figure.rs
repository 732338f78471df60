//! The figures that are compared.

use crate::model::histogram::{BUCKETS, Histogram, bucket_of, top_ms};
use crate::model::signal::Signal;
use crate::stats::table::{Measure, PART_BUCKET};
use loopscope_summary::{BUSY_MICROS, HANG_MICROS};
use std::sync::LazyLock;

const SECONDS_PER_HOUR: f64 = 3600.0;
/// A wait over this met a stall. Shorter ones are the noise of an idle page.
const STALL_MICROS: u32 = 5000;

/// The logarithm of each bucket's milliseconds.
pub(super) static LOG_MS: LazyLock<[f32; BUCKETS]> =
    LazyLock::new(|| std::array::from_fn(|bucket| top_ms(bucket as u16).ln() as f32));

/// One number that sums up a series. More is always worse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// The latency, in milliseconds, under which this share of the samples lies.
    Percentile(f64),
    /// The share of the time in which work waits over 50 ms.
    BusyShare,
    /// The seconds in an hour in which it waits over 250 ms.
    HangRate,
    /// The geometric mean, in milliseconds, of the waits over 5 ms. It does not depend on how often
    /// a viewer happened to meet a stall, so it shows slower code in far fewer sessions.
    TypicalWait,
    /// The share of sessions or windows that have something.
    Share,
    /// The seconds in an hour for which a function blocks, or the MB by which memory grows.
    Rate,
}

impl Figure {
    /// Those that are tested unless one is asked for, in the order in which they are told.
    pub fn tested(measure: Measure) -> Vec<Self> {
        let percentiles = [0.9, 0.5, 0.99].map(Self::Percentile);
        match measure {
            Measure::Latency(Signal::Lag) => {
                [&percentiles[..], &[Self::BusyShare, Self::HangRate, Self::TypicalWait]].concat()
            }
            Measure::Latency(_) => percentiles.into(),
            Measure::Blocked | Measure::Memory => vec![Self::Rate],
            Measure::Unclean | Measure::Gaps | Measure::Errors => vec![Self::Share],
        }
    }

    /// What insights and the gate call it, in `stat`.
    pub fn name(self) -> String {
        match self {
            Self::Percentile(share) => format!("p{}", (share * 1e8).round() / 1e6),
            Self::BusyShare => "busyShare".into(),
            Self::HangRate => "hangRate".into(),
            Self::TypicalWait => "typicalWait".into(),
            Self::Share => "share".into(),
            Self::Rate => "rate".into(),
        }
    }

    /// Its unit, unless that is milliseconds.
    pub fn unit(self) -> Option<&'static str> {
        match self {
            Self::Percentile(_) | Self::TypicalWait => None,
            Self::BusyShare | Self::Share => Some("share"),
            Self::HangRate | Self::Rate => Some("s/h"),
        }
    }

    /// Its part of its measure's chance of a false alarm. Most goes to the keenest test.
    pub fn weight(self) -> f64 {
        if self == Self::TypicalWait { 4.0 } else { 1.0 }
    }

    /// Its value where all of the time or all sessions count.
    pub fn scale(self) -> f64 {
        if matches!(self, Self::HangRate | Self::Rate) { SECONDS_PER_HOUR } else { 1.0 }
    }

    /// The first bucket of the samples that count in its test. A percentile jumps on a coarse clock
    /// and between modes, so what is tested is the share of samples above that of `pooled`.
    pub fn first_bucket(self, pooled: &Histogram) -> u16 {
        match self {
            Self::Percentile(share) => best_edge(pooled, share),
            Self::BusyShare => bucket_of(BUSY_MICROS + 1),
            Self::HangRate => bucket_of(HANG_MICROS + 1),
            Self::TypicalWait => bucket_of(STALL_MICROS + 1),
            Self::Share | Self::Rate => PART_BUCKET,
        }
    }

    /// Its value, from the [`Row::weights`](crate::stats::table::Row::weights) of some rows.
    pub fn of(self, weights: &Histogram) -> f64 {
        match self {
            Self::Percentile(share) => weights.ms_at(share),
            Self::TypicalWait => {
                let first = self.first_bucket(weights);
                let stalled = weights.buckets().filter(|(bucket, _)| *bucket >= first);
                let log = |(bucket, weight)| f64::from(LOG_MS[usize::from(bucket)]) * weight as f64;
                (stalled.map(log).sum::<f64>() / weights.weight_from(first).max(1) as f64).exp()
            }
            _ => {
                let counted = weights.weight_from(self.first_bucket(weights));
                self.scale() * counted as f64 / weights.total() as f64
            }
        }
    }

    /// The least change that matters whatever the earlier value, in its unit.
    pub(super) fn least_change(self, measure: Measure) -> f64 {
        match (self, measure) {
            (Self::Percentile(_) | Self::TypicalWait, _) => 0.0,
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
