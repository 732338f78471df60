//! Compares a candidate with its base in one series, and says what each figure means for a gate.

use super::changes::{Case, Factor, best_period};
use super::comparison::{Held, Matched, Sample, Shift};
use super::significance::{FALSE_ALARM_RATE, LEAST_GROUPS, LeastEffect, weight_of};
use super::table::count_sessions;
use statrs::function::factorial::binomial;

/// The chance of a false alarm that a gate takes on one figure. All its figures together share
/// [`FALSE_ALARM_RATE`].
const LEVEL: f64 = 0.05;
/// In the field, a figure with this p-value is not sure among many, but too suspicious to pass.
const SUSPICIOUS_P: f64 = 0.003;
/// The evidence for a bad spell that makes a gate compare its days only among themselves.
const INCIDENT_P: f64 = 0.01;

/// What one figure says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It is not worse by the threshold, or only as chance would have it.
    Fine,
    /// It is worse by the threshold, but the runs differ too much to be sure.
    Unsure,
    /// It is worse by the threshold, and chance does not explain that.
    Worse,
}

/// How a gate judges.
#[derive(Clone, Copy)]
pub struct Rules {
    /// Whether the sessions are runs on one set.
    pub is_lab: bool,
    /// The weight of all the measures that share the chance of a false alarm.
    pub total_weight: f64,
    /// Whether one figure was asked for.
    pub is_one_figure: bool,
    /// What matters.
    pub least: LeastEffect,
}

/// The two sides of `sample`. Days are held alike where they turn out to differ: doing so always
/// would discard all but the few days of a roll-out.
pub fn compare<'a>(
    sample: &Sample<'a>,
    rules: Rules,
    known: Held,
) -> (Matched<'a>, Held, Vec<Shift>) {
    let with = |held| {
        let matched = Factor::Candidate.matched(sample, held);
        let shifts = sample.shifts(&matched, rules.least);
        (matched, held, shifts)
    };
    if !sample.alike.time_of_week {
        return with(Held::default());
    }
    let (matched, known, shifts) = with(known);
    let worse = shifts.iter().filter(|shift| shift.is_found(1.0, LEVEL));
    let surest = worse.max_by(|a, b| a.test.score().total_cmp(&b.test.score()));
    let figure =
        surest.and_then(|shift| sample.figures.iter().position(|own| *own == shift.figure));
    let case = figure.map(|figure| Case { sample, figure, direction: 1.0, known });
    if case.is_some_and(|case| case.is_explained_by_time(Factor::Candidate)) {
        return with(Held { day: true, ..known });
    }
    (matched, known, shifts)
}

/// What holds constant a spell of days that was bad for both sides, if `sample` shows one.
pub fn incident(sample: &Sample) -> Option<Held> {
    let (held, figures) = (Factor::Candidate.held(), sample.figures.len());
    let (period, chances) =
        sample.alike.time_of_week.then(|| best_period(sample, held, 0..figures))??;
    period.held().incident?;
    let mut tests = period.tests(sample, held).into_iter().flatten();
    tests.any(|test| test.p_value() * chances as f64 <= INCIDENT_P).then(|| period.held())
}

impl Rules {
    /// What `shift` says. The main figure is the one that was asked for, or else p90 of `lag`.
    pub fn judge(self, sample: &Sample, matched: &Matched, shift: Shift, is_main: bool) -> Outcome {
        let test = if self.is_lab { shift.test.of_lab() } else { shift.test };
        let shift = Shift { test, ..shift };
        if !shift.is_large || shift.after <= shift.before {
            return Outcome::Fine;
        }
        // P-values count both directions, and among many figures only the worse one is needed.
        let all_figures: f64 = sample.figures.iter().map(|figure| figure.weight()).sum();
        let share =
            weight_of(sample.measure) / self.total_weight * shift.figure.weight() / all_figures;
        let limit =
            if self.is_one_figure { LEVEL } else { (2.0 * FALSE_ALARM_RATE * share).min(LEVEL) };
        if shift.is_found(1.0, limit)
            || self.is_lab && is_beyond_any_overlap(sample, matched, shift)
        {
            return Outcome::Worse;
        }
        let has_few_units = self.is_lab || test.groups.iter().any(|groups| *groups < LEAST_GROUPS);
        let is_suspicious = match (is_main, has_few_units || self.is_one_figure) {
            (true, true) => true,
            (false, false) => shift.is_found(1.0, SUSPICIOUS_P),
            _ => shift.is_found(1.0, LEVEL),
        };
        if is_suspicious { Outcome::Unsure } else { Outcome::Fine }
    }
}

/// Whether every run of the candidate is worse than every run of the base, with so many runs that
/// chance seldom orders them so. This holds however much the runs differ among themselves.
fn is_beyond_any_overlap(sample: &Sample, matched: &Matched, shift: Shift) -> bool {
    let [before, after] =
        matched.sides.each_ref().map(|side| count_sessions(sample.catalog, side.iter().copied()));
    binomial(before + after, before) * LEVEL >= 1.0
        && Sample::is_worse_in_every_run(matched, shift.figure)
}
