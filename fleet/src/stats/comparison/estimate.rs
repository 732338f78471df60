//! Tests the difference of a rate between two matched sides.
//!
//! Each stratum has the same weight on both sides (Mantel and Haenszel's). The error is a
//! jackknife's over the groups of sets, each of which is left out of both sides together.

use super::like_for_like::Matched;
use super::sides::{Sided, information};
use crate::model::record::SESSION_GROUPS;
use crate::stats::interval::{jackknife_error, student};
use statrs::distribution::ContinuousCDF;

/// Data with no variation at all must not turn rounding into a verdict.
const LEAST_ERROR: f64 = 1e-7;

/// A rate on both sides, under one mix of strata.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// On the earlier side.
    pub before: f64,
    /// On the later side.
    pub after: f64,
    /// The standard error of the difference, from how the groups differ.
    error: f64,
    /// The same, as the error of the rates' cube roots implies it. A change that multiplies a rate
    /// makes the groups differ more, which on this scale neither hides nor inflates the change.
    error_of_roots: f64,
    /// What it would be if the sessions of both sides varied alike and independently.
    error_of_sessions: f64,
    degrees: f64,
    /// How many groups of each side had something to be compared with.
    pub groups: [usize; 2],
}

impl Estimate {
    /// Above 0 if the later side is worse.
    pub fn difference(&self) -> f64 {
        self.after - self.before
    }

    /// The error for a test. A small side that happens to lack slow sessions or crashes looks
    /// steadier than it is, so the variation of both sides together is a floor.
    pub fn test_error(&self) -> f64 {
        self.error_of_roots.max(self.error_of_sessions)
    }

    /// The difference in standard errors.
    pub fn score(&self) -> f64 {
        self.difference() / self.test_error()
    }

    /// The chance of so large a difference, either way, if there is none.
    pub fn p_value(&self) -> f64 {
        // The floor is known from all the sessions and not only from the groups. The more of the
        // error it accounts for, the surer that is, up to four times.
        let known_share = (self.error_of_sessions / self.test_error()).powi(2);
        let degrees = self.degrees / (1.0 - known_share / 2.0).powi(2);
        2.0 * student(degrees).sf(self.score().abs())
    }

    /// Half the width of the difference's 95% interval.
    pub fn margin(&self) -> f64 {
        self.error * student(self.degrees).inverse_cdf(0.975)
    }

    /// Without the floor of [`Self::test_error`], which a few runs cannot show.
    pub fn of_lab(self) -> Self {
        Self { error_of_sessions: 0.0, ..self }
    }
}

/// A part and its whole, on each side.
#[derive(Clone, Copy, Default)]
struct Sums {
    parts: [f64; 2],
    wholes: [f64; 2],
}

impl Sums {
    fn of(members: &[Sided], tally: &impl Fn(&Sided) -> (f64, f64)) -> Self {
        let mut sums = Self::default();
        for member in members {
            let (side, (part, whole)) = (usize::from(member.is_after), tally(member));
            sums.parts[side] += part;
            sums.wholes[side] += whole;
        }
        sums
    }

    fn without(self, some: Self) -> Self {
        Self {
            parts: [0, 1].map(|side| self.parts[side] - some.parts[side]),
            wholes: [0, 1].map(|side| self.wholes[side] - some.wholes[side]),
        }
    }

    fn weighted(self) -> Weighted {
        let weight = information(self.wholes);
        if weight == 0.0 {
            return Weighted::default();
        }
        let [before, after] = [0, 1].map(|side| weight * self.parts[side] / self.wholes[side]);
        Weighted { before, after, weight }
    }
}

/// The rates of some strata, each times its weight.
#[derive(Clone, Copy, Default)]
struct Weighted {
    before: f64,
    after: f64,
    weight: f64,
}

impl Weighted {
    fn add(&mut self, other: Self, sign: f64) {
        self.before += sign * other.before;
        self.after += sign * other.after;
        self.weight += sign * other.weight;
    }

    fn difference(self) -> f64 {
        (self.after - self.before) / self.weight
    }

    fn difference_of_roots(self) -> f64 {
        (self.after / self.weight).cbrt() - (self.before / self.weight).cbrt()
    }
}

/// What one group of sets has in a comparison.
#[derive(Clone, Copy, Default)]
struct Group {
    /// How the sums change when it is left out.
    change: Weighted,
    /// Its part of the weight on each side.
    weights: [f64; 2],
}

/// The standard error of the difference in `all`, if sessions are independent and the sides do not
/// differ.
fn error_of_sessions(
    matched: &Matched,
    tally: &impl Fn(&Sided) -> (f64, f64),
    all: Weighted,
) -> f64 {
    let (mut variance, mut squares) = (0.0, 0.0);
    let mut of_sessions = vec![0.0; matched.session_count];
    for stratum in matched.strata() {
        let Sums { parts, wholes } = Sums::of(stratum, tally);
        if information(wholes) == 0.0 {
            continue;
        }
        let whole = wholes[0] + wholes[1];
        let factors = [-wholes[1] / whole, wholes[0] / whole];
        let rate = (parts[0] + parts[1]) / whole;
        let (mut residuals, mut freedom) = (0.0, whole);
        for own in stratum.chunk_by(|a, b| (a.session, a.is_after) == (b.session, b.is_after)) {
            let (side, sums) = (usize::from(own[0].is_after), Sums::of(own, tally));
            let (own_whole, factor) = (sums.wholes[side], factors[side]);
            let residual = sums.parts[side] - rate * own_whole;
            residuals += residual * residual;
            freedom -= own_whole * own_whole / whole;
            // The change itself is common to all strata, and is no error.
            let term = factor * (residual - factor * all.difference() * own_whole);
            of_sessions[own[0].session as usize] += term;
            squares += term * term;
        }
        variance += information(wholes) * residuals / freedom;
    }
    // A slow session is slow on each of its screens, so strata err together.
    let together: f64 = of_sessions.iter().map(|term| term * term).sum();
    (variance * (together / squares).max(1.0)).sqrt() / all.weight
}

/// Where a few groups have most of the weight, the error is only as sure as so few groups are. The
/// `known_share` of a group's variance comes from its sessions, and grows as its weight does. The
/// rest comes from the group as a whole, and grows as the square.
fn degrees_of_freedom(groups: &[Group], known_share: f64) -> f64 {
    let power = |group: &Group, n| group.weights[0].powi(n) + group.weights[1].powi(n);
    let [all, all_squared] = [1, 2].map(|n| groups.iter().map(|each| power(each, n)).sum::<f64>());
    let variances = groups.iter().map(|group| {
        known_share * power(group, 1) / all + (1.0 - known_share) * power(group, 2) / all_squared
    });
    let (sum, squares) =
        variances.fold((0.0, 0.0), |(sum, squares), each| (sum + each, squares + each * each));
    sum * sum / squares - 1.0
}

/// Compares the parts and wholes that `tally` gives. `None` unless each side has two groups.
pub(super) fn estimate(
    matched: &Matched,
    tally: impl Fn(&Sided) -> (f64, f64),
) -> Option<Estimate> {
    let mut all = Weighted::default();
    let mut groups = [Group::default(); SESSION_GROUPS];
    for stratum in matched.strata() {
        let sums = Sums::of(stratum, &tally);
        let own = sums.weighted();
        if own.weight == 0.0 {
            continue;
        }
        all.add(own, 1.0);
        for members in stratum.chunk_by(|a, b| a.group == b.group) {
            let (group, some) =
                (&mut groups[usize::from(members[0].group)], Sums::of(members, &tally));
            group.change.add(sums.without(some).weighted(), 1.0);
            group.change.add(own, -1.0);
            for side in 0..2 {
                group.weights[side] += own.weight * some.wholes[side] / sums.wholes[side];
            }
        }
    }
    let groups: Vec<_> = groups.into_iter().filter(|group| group.weights != [0.0; 2]).collect();
    let counts = [0, 1].map(|side| groups.iter().filter(|each| each.weights[side] > 0.0).count());
    let error_of = |contrast: fn(Weighted) -> f64| {
        let without = |group: &Group| {
            let mut rest = all;
            rest.add(group.change, 1.0);
            contrast(rest)
        };
        jackknife_error(&groups.iter().map(without).collect::<Vec<_>>())
    };
    let error = error_of(Weighted::difference);
    let error_of_roots =
        error_of(Weighted::difference_of_roots) * all.difference() / all.difference_of_roots();
    // A root is too steep to say anything where a side is near 0.
    let error_of_roots = error_of_roots.min(error);
    let error_of_sessions = error_of_sessions(matched, &tally, all);
    let known_share = (error_of_sessions / error_of_roots).powi(2).min(1.0);
    counts.iter().all(|count| *count >= 2).then(|| Estimate {
        before: all.before / all.weight,
        after: all.after / all.weight,
        error: error.max(LEAST_ERROR),
        error_of_roots: error_of_roots.max(LEAST_ERROR),
        error_of_sessions,
        degrees: degrees_of_freedom(&groups, known_share),
        groups: counts,
    })
}
