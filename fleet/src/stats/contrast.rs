//! Compares two sides like with like.
//!
//! The data is divided into strata, such as one model on one screen. Only strata that both sides have count, each with
//! the same weight on both sides (Mantel and Haenszel's), so a shift in the mix is no difference. The test is on the share
//! of samples above a threshold, with a jackknife over each side's session groups.

use super::interval::{jackknife_error, quantile_bounds, student};
use crate::model::histogram::{BUCKETS, Histogram};
use crate::model::record::SESSION_GROUPS;
use rustc_hash::FxHashMap;
use statrs::distribution::ContinuousCDF;

/// The weighted samples of each session group that has any.
pub type Parts = [(u8, Histogram)];

/// Where some data stands in a comparison.
#[derive(Clone, Copy)]
pub struct Place {
    /// Names its stratum.
    pub stratum: [u32; 4],
    /// Whether it is on the later, or candidate, side.
    pub is_after: bool,
}

/// One session group's weight at and above a threshold, and in all.
#[derive(Clone, Copy)]
pub struct Tally {
    group: u8,
    above: f64,
    total: f64,
}

impl Tally {
    /// For a share that is not read off a histogram: `above` out of `total`.
    pub fn new(group: u8, above: f64, total: f64) -> Self {
        Self { group, above, total }
    }

    /// With the square root of its weight. Sessions differ so much in length that a few marathons would otherwise
    /// decide a test. Sizes and intervals are still by time.
    pub fn tempered(self) -> Self {
        let root = self.total.sqrt();
        Self { above: self.above / root, total: root, ..self }
    }
}

/// Counts `parts` against the threshold at the bottom of bucket `first`.
pub fn tallies(parts: &Parts, first: u16) -> impl Iterator<Item = Tally> {
    parts.iter().map(move |(group, part)| Tally {
        group: *group,
        above: part.weight_from(first) as f64,
        total: part.total() as f64,
    })
}

/// The bucket at which to test the quantile `share` of `pooled`: the edge of its bucket that divides the samples best.
pub fn threshold(pooled: &Histogram, share: f64) -> u16 {
    let bucket = pooled.bucket_at(share).unwrap_or(0);
    let miss = |first: &u16| match pooled.weight_from(*first) as f64 / pooled.total() as f64 {
        0.0 | 1.0 => f64::INFINITY,
        above => (above - (1.0 - share)).abs(),
    };
    if miss(&bucket) <= miss(&(bucket + 1)) { bucket } else { bucket + 1 }
}

/// How much more of the later side lies above the threshold.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// A difference of shares.
    pub difference: f64,
    /// Its standard error.
    pub error: f64,
    degrees: f64,
    /// The sessions of each side that had something to be compared with.
    pub sessions: [f64; 2],
}

impl Estimate {
    /// The difference in standard errors.
    pub fn score(&self) -> f64 {
        self.difference / self.error
    }

    /// The chance of so large a difference, either way, if there is none.
    pub fn p_value(&self) -> f64 {
        2.0 * student(self.degrees).sf(self.score().abs())
    }

    /// Half the width of its 95% interval.
    pub fn margin(&self) -> f64 {
        self.error * student(self.degrees).inverse_cdf(0.975)
    }
}

#[derive(Default)]
struct Side {
    /// Above and in all, by session group.
    groups: [(f64, f64); SESSION_GROUPS],
    above: f64,
    total: f64,
    sessions: f64,
}

/// A stratum's difference times its weight, and that weight.
fn weighted_difference([before, after]: [(f64, f64); 2]) -> (f64, f64) {
    let both = before.1 + after.1;
    ((after.0 * before.1 - before.0 * after.1) / both, before.1 * after.1 / both)
}

/// Tests data given as its place, its number of sessions and its tallies. `None` if the sides have too little in common.
pub fn estimate<'a>(data: impl Iterator<Item = (Place, f64, &'a [Tally])>) -> Option<Estimate> {
    let (mut numbers, mut strata) = (FxHashMap::default(), Vec::<[Side; 2]>::new());
    for (place, sessions, tallies) in data {
        let number = *numbers.entry(place.stratum).or_insert_with(|| {
            strata.push(Default::default());
            strata.len() - 1
        });
        let side = &mut strata[number][usize::from(place.is_after)];
        side.sessions += sessions;
        for Tally { group, above, total } in tallies {
            let sums = &mut side.groups[usize::from(*group)];
            *sums = (sums.0 + above, sums.1 + total);
            side.above += above;
            side.total += total;
        }
    }

    let (mut sum, mut weight) = (0.0, 0.0);
    let (mut sizes, mut sessions) = ([0.0; 2], [0.0; 2]);
    // How the two sums change when one group of one side is left out.
    let mut changes = [[None::<(f64, f64)>; SESSION_GROUPS]; 2];
    for sides in strata.iter().filter(|sides| sides[0].total > 0.0 && sides[1].total > 0.0) {
        let whole = [0, 1].map(|side| (sides[side].above, sides[side].total));
        let full = weighted_difference(whole);
        (sum, weight) = (sum + full.0, weight + full.1);
        for side in 0..2 {
            sizes[side] += sides[side].total;
            sessions[side] += sides[side].sessions;
            for (change, part) in
                changes[side].iter_mut().zip(sides[side].groups).filter(|(_, part)| part.1 > 0.0)
            {
                let mut rest = whole;
                rest[side] = (whole[side].0 - part.0, whole[side].1 - part.1);
                let (without, so_far) = (weighted_difference(rest), change.unwrap_or_default());
                *change = Some((so_far.0 + without.0 - full.0, so_far.1 + without.1 - full.1));
            }
        }
    }
    let replicates = changes.map(|side| {
        side.into_iter()
            .flatten()
            .map(|change| (sum + change.0) / (weight + change.1))
            .collect::<Vec<_>>()
    });
    if replicates.iter().any(|side| side.len() < 2) {
        return None;
    }
    let variances = [0, 1].map(|side| jackknife_error(&replicates[side]).powi(2));
    // A small side that happens to lack slow sessions looks steadier than it is. With no change both sides vary alike,
    // so the larger side's variation is a floor.
    let pooled =
        (variances[0] * sizes[0].powi(2) + variances[1] * sizes[1].powi(2)) / (sizes[0] * sizes[1]);
    let separate = variances[0] + variances[1];
    let spread = [0, 1].map(|side| variances[side].powi(2) / (replicates[side].len() - 1) as f64);
    Some(Estimate {
        difference: sum / weight,
        // Data with no variation at all must not turn rounding into a verdict.
        error: separate.max(pooled).sqrt().max(1e-9),
        degrees: separate.powi(2) / (spread[0] + spread[1]),
        sessions,
    })
}

/// The distributions of the two sides under one mix of strata. Empty if they have none in common.
pub fn standardize<'a>(data: impl Iterator<Item = (Place, &'a Parts)> + Clone) -> [Histogram; 2] {
    /// The weight of each result: fine enough that rounding to whole numbers moves no percentile.
    const SCALE: f64 = 1e15;
    let mut totals = std::collections::BTreeMap::<_, [f64; 2]>::new();
    for (place, parts) in data.clone() {
        totals.entry(place.stratum).or_default()[usize::from(place.is_after)] +=
            parts.iter().map(|(_, part)| part.total() as f64).sum::<f64>();
    }
    let weight_of = |sides: &[f64; 2]| sides[0] * sides[1] / (sides[0] + sides[1]).max(1.0);
    let weight: f64 = totals.values().map(weight_of).sum();
    let mut sums = [(); 2].map(|()| vec![0.0; BUCKETS]);
    for (place, parts) in data.filter(|_| weight > 0.0) {
        let (sides, side) = (&totals[&place.stratum], usize::from(place.is_after));
        let factor = SCALE * weight_of(sides) / weight / sides[side];
        for (bucket, part_weight) in parts.iter().flat_map(|(_, part)| part.buckets()) {
            sums[side][usize::from(bucket)] += factor * part_weight as f64;
        }
    }
    sums.map(|sum| (0..).zip(sum).map(|(bucket, weight)| (bucket, weight.ceil() as u64)).collect())
}

/// A percentile on both sides, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    /// On the earlier side.
    pub before_ms: f64,
    /// On the later side.
    pub after_ms: f64,
    /// The 95% interval of `after_ms`, with the uncertainty of both sides in it.
    pub interval_ms: [f64; 2],
}

impl Shift {
    /// Reads the quantile `share` off standardized `sides`, which `estimate` compared near it.
    pub fn new(
        sides: &[Histogram; 2],
        share: f64,
        estimate: &Estimate,
        clock_step_ms: f64,
    ) -> Option<Self> {
        let interval_ms = quantile_bounds(&sides[1], share, estimate.margin(), clock_step_ms)?;
        Some(Self {
            before_ms: sides[0].ms_at(share),
            after_ms: sides[1].ms_at(share),
            interval_ms,
        })
    }
}
