//! Decides what a discovered change follows.
//!
//! Two suspects meet in a duel: each is tested while the other is held still. The true cause keeps its effect and a
//! bystander loses it. The difference of the squared scores is twice the log of their likelihood ratio.

use super::subject::{Held, Subject, Test};
use super::{Cause, Cell, Change, Factor, TESTED};
use crate::stats::contrast::Shift;
use crate::stats::significance::LeastEffect;

/// The lead that wins a duel between app and firmware: odds of about 3 to 1. With less, they are confounded.
const LEAD: f64 = 2.0;
/// Time needs more: its day was picked to fit, and a release on that very day is the likelier story.
const TIME_LEAD: f64 = 4.0;
/// A score that shows an effect of its own, whatever the other's.
const OWN_EFFECT: f64 = 3.7;
/// A suspect needs this much evidence alone, once something is known to have changed.
const SUSPECT_P: f64 = 0.005;
/// In a trend no one release makes more than this share of the change.
const LARGEST_TREND_STEP: f64 = 0.65;

fn held_for(factors: impl IntoIterator<Item = Factor>) -> Held {
    factors.into_iter().fold(Held::default(), |held, factor| match factor {
        Factor::Release | Factor::Trend { .. } => Held { version: true, ..held },
        Factor::Firmware => Held { firmware: true, ..held },
        Factor::Step(_) => Held { day: true, ..held },
    })
}

fn cause_of(factor: Factor) -> Cause {
    match factor {
        Factor::Release | Factor::Trend { .. } => Cause::App,
        Factor::Firmware => Cause::Firmware,
        Factor::Step(_) => Cause::Unknown,
    }
}

/// The two things that `factor` is not.
fn rivals_of(factor: Factor) -> impl Iterator<Item = Factor> {
    [Factor::Release, Factor::Firmware, Factor::Step(0)]
        .into_iter()
        .filter(move |rival| cause_of(*rival) != cause_of(factor))
}

/// The changes in one population: at most one for each cause and direction.
pub fn diagnose(subject: &Subject, discovery_limit: f64, least: LeastEffect) -> Vec<Change> {
    let mut changes = Vec::new();
    for direction in [1.0, -1.0] {
        let discoveries = subject.tests.iter().filter(|test| {
            test.p_value <= discovery_limit && test.estimate.score() * direction > 0.0
        });
        if let Some(strongest) = discoveries.min_by(|a, b| a.p_value.total_cmp(&b.p_value)) {
            changes.extend(
                Case { subject, direction, percentile: strongest.percentile, least }.solve(),
            );
        }
    }
    changes
}

struct Case<'a> {
    subject: &'a Subject<'a>,
    /// 1 for slower, -1 for faster.
    direction: f64,
    /// Where the evidence is strongest.
    percentile: usize,
    least: LeastEffect,
}

impl Case<'_> {
    fn solve(&self) -> Vec<Change> {
        let suspects = self.suspects();
        let is_time = |factor| cause_of(factor) == Cause::Unknown;
        let lead = |factor, rival| {
            self.score(factor, [rival]).powi(2) - self.score(rival, [factor]).powi(2)
        };
        let loses = |factor: Factor, rival: Factor| match (is_time(factor), is_time(rival)) {
            (true, _) => lead(factor, rival) < TIME_LEAD,
            (_, true) => lead(rival, factor) >= TIME_LEAD,
            _ => lead(rival, factor) >= LEAD,
        };
        let has_own_effect = |factor| self.score(factor, rivals_of(factor)) >= OWN_EFFECT;
        let stands = |test: &&Test| {
            let is_beaten = suspects
                .iter()
                .any(|rival| rival.factor != test.factor && loses(test.factor, rival.factor));
            has_own_effect(test.factor) || !is_beaten && !self.vanishes(test)
        };
        let standing: Vec<_> = suspects.iter().filter(stands).map(|test| test.factor).collect();
        let app = standing.iter().copied().find(|factor| cause_of(*factor) == Cause::App);
        let is_tied = |app| {
            self.score(app, [Factor::Firmware]).max(self.score(Factor::Firmware, [app]))
                < OWN_EFFECT
        };
        let is_confounded = standing.contains(&Factor::Firmware) && app.is_some_and(is_tied);
        let causes: Vec<_> = standing
            .into_iter()
            .filter(|factor| !(is_confounded && *factor == Factor::Firmware))
            .collect();
        let describe = |factor: &Factor| {
            let cause = if is_confounded && Some(*factor) == app {
                Cause::Confounded
            } else {
                cause_of(*factor)
            };
            self.describe(
                *factor,
                cause,
                held_for(causes.iter().copied().filter(|other| other != factor)),
            )
        };
        causes.iter().filter_map(describe).collect()
    }

    /// At most one for each of app, firmware and time.
    fn suspects(&self) -> Vec<Test> {
        let is_suspect =
            |test: &Test| test.p_value < SUSPECT_P && test.estimate.score() * self.direction > 0.0;
        let test = |factor| self.subject.test(factor, self.percentile).filter(is_suspect);
        let trend = self
            .subject
            .tests
            .iter()
            .map(|test| test.factor)
            .find(|factor| matches!(factor, Factor::Trend { .. }));
        let app =
            trend.and_then(test).filter(|_| self.is_gradual()).or_else(|| test(Factor::Release));
        let step = self.subject.best_step(&self.subject.days(), self.percentile).filter(is_suspect);
        [app, test(Factor::Firmware), step].into_iter().flatten().collect()
    }

    /// The evidence for `factor` while `rivals` are held still; 0 if there is none, or no data.
    fn score(&self, factor: Factor, rivals: impl IntoIterator<Item = Factor>) -> f64 {
        let estimate = self.subject.estimate(factor, held_for(rivals), self.percentile);
        estimate.map_or(0.0, |estimate| (estimate.score() * self.direction).max(0.0))
    }

    /// Whether holding something still clearly removes the effect, as when it came from an older release or firmware.
    fn vanishes(&self, test: &Test) -> bool {
        let mut held = rivals_of(test.factor).filter_map(|rival| {
            self.subject.estimate(test.factor, held_for([rival]), self.percentile)
        });
        let is_time = cause_of(test.factor) == Cause::Unknown;
        let is_gone = |rest: crate::stats::contrast::Estimate| {
            let (kept, lost) = (
                rest.score() * self.direction,
                (test.estimate.difference - rest.difference) * self.direction / rest.error,
            );
            kept < 2.0 && lost > 3.0
        };
        // Time is what is left, so it must show with both others held, even if neither is a suspect.
        held.any(is_gone) || is_time && self.score(test.factor, rivals_of(test.factor)) < 2.0
    }

    /// Whether the versions got slower little by little.
    fn is_gradual(&self) -> bool {
        let step = |pair: &[u32]| {
            let factor = Factor::Trend { early: pair[0], late: pair[1] };
            let sides = self
                .subject
                .distributions_among(factor, Held::default(), |cell| pair.contains(&cell.version));
            let [before, after] = sides.map(|side| side.ms_at(TESTED[self.percentile].1));
            (after / before).ln()
        };
        let steps: Vec<_> = self.subject.common_versions().windows(2).map(step).collect();
        let whole: f64 = steps.iter().sum();
        self.direction > 0.0
            && whole > 0.0
            && steps.iter().all(|step| *step <= LARGEST_TREND_STEP * whole)
    }

    /// Whether the change goes on within the time before `day` and the time after it.
    fn is_drift(&self, day: u32) -> bool {
        let days = self.subject.days();
        let (before, after) = days.split_at(days.partition_point(|each| *each < day));
        let within = |days: &[u32]| {
            let middle = Factor::Step(days[days.len() / 2]);
            let estimate = self.subject.estimate_among(
                middle,
                held_for(rivals_of(middle)),
                self.percentile,
                |cell| days.contains(&cell.day),
            );
            estimate.map_or(0.0, |estimate| estimate.score() * self.direction)
        };
        (within(before) + within(after)) / 2f64.sqrt() > 2.5
    }

    /// `None` if no percentile moved enough to matter.
    fn describe(&self, factor: Factor, cause: Cause, held: Held) -> Option<Change> {
        let subject = self.subject;
        let held = if subject.estimate(factor, held, self.percentile).is_some() {
            held
        } else {
            Held::default()
        };
        // A trend is told from its first version to its last.
        let versions = subject.common_versions();
        let factor = match (factor, &versions[..]) {
            (Factor::Trend { .. }, &[early, .., late]) => Factor::Trend { early, late },
            _ => factor,
        };
        let is_told = |cell: &Cell| !matches!(factor, Factor::Trend { early, late } if ![early, late].contains(&cell.version));
        let sides = subject.distributions_among(factor, held, is_told);
        let clock_step_ms = super::clock_step_ms(subject.cells());
        let shift = |(percentile, (name, share))| {
            let estimate = subject.estimate_among(factor, held, percentile, is_told)?;
            let by_time = subject.estimate_by_time(factor, held, percentile, is_told)?;
            let shift = Shift::new(&sides, share, &by_time, clock_step_ms)?;
            let is_shown = estimate.p_value() < SUSPECT_P && by_time.score() * self.direction > 2.0;
            let is_large = (shift.after_ms - shift.before_ms) * self.direction > 0.0
                && self.least.is_met(shift.before_ms, shift.after_ms, clock_step_ms);
            (is_shown && is_large).then_some((name, shift))
        };
        let shifts: Vec<_> = TESTED.into_iter().enumerate().filter_map(shift).collect();
        (!shifts.is_empty()).then_some(Change {
            population: subject.population,
            factor,
            cause,
            is_drift: matches!(factor, Factor::Step(day) if self.is_drift(day)),
            shifts,
            firmwares: [false, true].map(|is_after| {
                subject.side(Factor::Firmware, is_after).filter_map(|cell| cell.firmware).collect()
            }),
            sessions: subject.estimate_among(factor, held, self.percentile, is_told)?.sessions,
            affected_ms: subject.side(factor, true).map(|cell| cell.represented_ms).sum(),
        })
    }
}
