//! Decides what a discovered change follows: the app, the firmware or time.
//!
//! Each possible cause is tested while another is held constant. The true one keeps its effect and
//! a bystander loses it. The difference of their squared scores is twice the log of their
//! likelihood ratio.

use super::factor::{Factor, best_period, firmware_updates, releases};
use crate::stats::comparison::{Estimate, Held, Sample};
use crate::stats::table::Row;

/// The lead that decides between app and firmware: odds of about 3 to 1. With less, they are
/// confounded.
const LEAD: f64 = 2.0;
/// Time needs more: its day was picked to fit, and a release on that very day is the likelier
/// story.
const TIME_LEAD: f64 = 8.0;
/// A score that shows an effect of its own, whatever the other's.
pub(super) const OWN_EFFECT: f64 = 3.7;
/// A factor needs this much evidence alone, once something is known to have changed.
const SUSPECT_P: f64 = 0.005;
/// In a trend no one release makes more than this share of the change.
const LARGEST_TREND_STEP: f64 = 0.65;
/// The score that shows that a change goes on beside its largest step.
pub(super) const GRADUAL_SCORE: f64 = 2.5;

/// What a change follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The app's version, on the same firmware.
    App,
    /// The firmware, on the same version.
    Firmware,
    /// The version came together with a firmware or with the weekend, and cannot be told from it.
    Confounded,
    /// Neither.
    Unknown,
}

/// A factor that has an effect of its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub factor: Factor,
    /// What to hold constant when it is measured.
    pub held: Held,
    /// The part of that which has an effect too.
    pub others: Held,
    /// The update that cannot be told from it.
    pub tied_with: Option<Factor>,
}

/// One figure that changed in one population.
pub struct Case<'s, 'a> {
    /// The population's rows.
    pub sample: &'s Sample<'a>,
    /// The position of the figure whose evidence is strongest.
    pub figure: usize,
    /// 1 for worse, -1 for better.
    pub direction: f64,
    /// What is already known to have an effect here.
    pub known: Held,
}

impl Case<'_, '_> {
    /// The factors that account for the change that was `discovered`.
    pub(super) fn solve(&self, discovered: Factor, versions: &[u32]) -> Vec<Verdict> {
        let others =
            [releases(self.sample, versions), firmware_updates(self.sample), self.period()];
        let is_of_its_kind = |other: &Factor| {
            other.held() == discovered.held() || other.is_time() && discovered.is_time()
        };
        let rivals = others.into_iter().filter_map(|factors| self.strongest(&factors));
        let suspects: Vec<_> =
            [discovered].into_iter().chain(rivals.filter(|each| !is_of_its_kind(each))).collect();
        let rivals_of =
            |factor: Factor| suspects.iter().copied().filter(move |each| *each != factor);

        let is_beaten = |factor| rivals_of(factor).any(|rival| self.beats(rival, factor));
        let standing: Vec<_> = (suspects.iter().copied())
            .filter(|factor| !is_beaten(*factor) && !self.vanishes(*factor))
            .collect();
        let has_own_effect = |factor| {
            let held = rivals_of(factor).fold(Held::default(), |all, each| all.and(each.held()));
            self.score(factor, held) >= OWN_EFFECT
        };
        // A rival is told too only if it took the blame, or has an effect beside the others.
        let is_told = |factor: &Factor| {
            *factor == discovered || !standing.contains(&discovered) || has_own_effect(*factor)
        };
        let app = standing.iter().copied().find(|factor| factor.held().version);
        let firmware = standing.iter().copied().find(|factor| factor.held().firmware);
        if let Some((app, firmware)) = app.zip(firmware) {
            let scores = [self.score(app, firmware.held()), self.score(firmware, app.held())];
            if scores.iter().all(|score| *score < OWN_EFFECT) {
                let held = Held { firmware: false, ..self.known };
                return vec![Verdict {
                    factor: app,
                    held,
                    others: held,
                    tied_with: Some(firmware),
                }];
            }
        }
        let causes: Vec<_> = standing.iter().copied().filter(is_told).collect();
        let verdict = |factor: &Factor| {
            let always = Held::ROLL_OUTS;
            let others = causes.iter().filter(|other| *other != factor);
            let others = others.fold(self.known, |all, other| all.and(other.held()));
            Verdict { factor: *factor, held: always.and(others), others, tied_with: None }
        };
        causes.iter().map(verdict).collect()
    }

    /// Whether a change in time accounts for the difference that `factor` seems to make.
    pub fn is_explained_by_time(&self, factor: Factor) -> bool {
        self.strongest(&self.period()).is_some_and(|time| self.beats(time, factor))
            || self.is_removed_by(factor, Factor::Step(0).held())
    }

    fn period(&self) -> Vec<Factor> {
        let best = best_period(self.sample, self.known, self.figure..self.figure + 1);
        best.map(|(factor, _)| factor).into_iter().collect()
    }

    fn strongest(&self, factors: &[Factor]) -> Option<Factor> {
        let test = |factor: &Factor| {
            let estimate = self.estimate(*factor, Held::default())?;
            let score = estimate.score() * self.direction;
            (score > 0.0 && estimate.p_value() < SUSPECT_P).then_some((*factor, score))
        };
        factors.iter().filter_map(test).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(factor, _)| factor)
    }

    fn estimate(&self, factor: Factor, held: Held) -> Option<Estimate> {
        self.sample.test(&factor.matched(self.sample, held.and(self.known)), self.figure)
    }

    /// The evidence for `factor` with `held` constant; 0 if there is none, or no data.
    fn score(&self, factor: Factor, held: Held) -> f64 {
        self.estimate(factor, held).map_or(0.0, |each| (each.score() * self.direction).max(0.0))
    }

    /// Whether `rival` accounts for the effect of `factor` better than `factor` does for its.
    fn beats(&self, rival: Factor, factor: Factor) -> bool {
        let own = self.score(factor, rival.held());
        if own >= OWN_EFFECT {
            return false;
        }
        let lead = self.score(rival, factor.held()).powi(2) - own.powi(2);
        match (rival.is_time(), factor.is_time()) {
            (true, _) => lead >= TIME_LEAD,
            (_, true) => lead > -TIME_LEAD,
            _ => lead >= LEAD,
        }
    }

    /// Whether holding something constant clearly removes the effect, though no one release,
    /// firmware or day is a suspect.
    fn vanishes(&self, factor: Factor) -> bool {
        let none = Held::default();
        let by_time = Held { day: !factor.is_time(), hour_of_week: true, ..none };
        [Held { version: true, ..none }, Held { firmware: true, ..none }, by_time]
            .into_iter()
            .any(|held| held != factor.held() && self.is_removed_by(factor, held))
    }

    /// Whether the effect of `factor` is gone, and clearly smaller, with `held` constant.
    pub(super) fn is_removed_by(&self, factor: Factor, held: Held) -> bool {
        let both = self.estimate(factor, Held::default()).zip(self.estimate(factor, held));
        both.is_some_and(|(whole, rest)| {
            let lost = (whole.difference() - rest.difference()) / rest.test_error();
            rest.score() * self.direction < 2.0 && lost * self.direction > 3.0
        })
    }

    /// Whether the versions got slower little by little, with at least this score.
    pub(super) fn is_gradual(&self, versions: &[u32], score: f64) -> bool {
        let held = Held { firmware: true, ..Held::default() };
        let steps = releases(self.sample, versions).into_iter();
        let mut steps: Vec<_> = steps.filter_map(|step| self.estimate(step, held)).collect();
        steps.sort_by(|a, b| a.difference().total_cmp(&b.difference()));
        let Some((largest, others)) = steps.split_last() else { return false };
        let rest: f64 = others.iter().map(Estimate::difference).sum();
        let error = others.iter().map(|step| step.test_error().powi(2)).sum::<f64>().sqrt();
        rest > score * error
            && largest.difference() <= LARGEST_TREND_STEP * (largest.difference() + rest)
    }

    /// Whether the change goes on within the time before `day` and the time after it.
    pub(super) fn is_drift(&self, day: u32) -> bool {
        let within = |is_later: bool| {
            let is_within = |row: &Row| (row.day() >= day) == is_later;
            let rows = self.sample.rows.iter().filter(|row| is_within(row));
            let mut days: Vec<_> = rows.map(|row| row.day()).collect();
            days.sort_unstable();
            let middle = *days.get(days.len() / 2)?;
            let held = Held::ROLL_OUTS;
            let side = |row: &Row| is_within(row).then(|| row.day() >= middle);
            let estimate = self.sample.test(&self.sample.matched(held, side), self.figure)?;
            Some(estimate.score() * self.direction)
        };
        [false, true].into_iter().filter_map(within).sum::<f64>() / 2f64.sqrt() > GRADUAL_SCORE
    }
}
