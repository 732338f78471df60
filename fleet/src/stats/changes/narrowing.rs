//! Finds the parts of a population to which a change is confined.

use super::factor::Factor;
use super::population::LEVELS;
use crate::stats::comparison::{Estimate, Figure, Held, Sample};
use crate::stats::table::{Label, Row, count_sessions, divide};
use rayon::prelude::*;

/// In standard errors: what shows that a part has the change.
const CLEAR_SCORE: f64 = 3.0;
/// The rest has the change too if it has this share of the parts' relative change.
const SHARED_EFFECT: f64 = 1.0 / 3.0;
/// A figure shows a change well if it has this share of the best score.
const TELLING_SHARE: f64 = 0.6;
/// A further name must add this much to the squared score, or one chipset is told and not its
/// models.
const COST_OF_A_NAME: f64 = 10.0;
/// A smaller part cannot show a change.
const LEAST_PART_SESSIONS: u64 = 20;

/// A change in one direction, and how to test for it.
pub(super) struct Narrowing<'s, 'a> {
    pub sample: &'s Sample<'a>,
    pub factor: Factor,
    pub held: Held,
    /// 1 for worse, -1 for better.
    pub direction: f64,
}

/// A change, above 0 if it goes in the direction.
#[derive(Clone, Copy)]
struct Effect {
    difference: f64,
    error: f64,
    /// The mean of its two sides.
    level: f64,
}

impl Effect {
    fn score(&self) -> f64 {
        self.difference / self.error
    }

    /// Against its level, so that fast and slow models can be compared.
    fn relative(&self) -> Self {
        let scale = if self.level > 0.0 { self.level.recip() } else { 0.0 };
        Self { difference: self.difference * scale, error: self.error * scale, level: 1.0 }
    }

    /// Whether `other` is a good part of this change.
    fn is_shared_by(&self, other: &Self) -> bool {
        other.relative().difference >= SHARED_EFFECT * self.relative().difference
    }

    /// By how many standard errors it is greater than `other`.
    fn lead_over(&self, other: &Self, figure: Figure) -> f64 {
        // The relative change of something rare says little.
        let (own, other) = match figure {
            Figure::Share => (*self, *other),
            _ => (self.relative(), other.relative()),
        };
        (own.difference - other.difference) / own.error.hypot(other.error)
    }
}

/// The evidence that it takes to leave out the rest, since parts had many chances to stand out. One
/// family with most of the data needs none: it is enough that the rest was not seen to
/// have the change.
fn evidence_needed(label: Label, parts: usize, share_of_rows: f64) -> f64 {
    match (parts, label) {
        (1, Label::FAMILY) if share_of_rows >= 0.5 => -6.0,
        (1, _) => 6.0,
        _ => 12.0,
    }
}

impl<'a> Narrowing<'_, 'a> {
    /// The label, and those of its values, outside of which the change is gone.
    pub fn parts(&self) -> Option<(Label, Vec<u32>)> {
        let mut rows = self.factor.matched(self.sample, self.held).sides.concat();
        rows.sort_unstable_by_key(|row| std::ptr::from_ref(*row));
        let fit = |label: &Label| Some((*label, self.confined_by(&rows, *label)?));
        let fits: Vec<_> = LEVELS.par_iter().filter_map(fit).collect();
        let (label, (values, _)) = fits.into_iter().max_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
        Some((label, values))
    }

    /// The values of `label` that have the change, and how well they fit, if the rest has none.
    fn confined_by(&self, rows: &[&'a Row], label: Label) -> Option<(Vec<u32>, f64)> {
        let catalog = self.sample.catalog;
        let has_change = |part: &[&'a Row]| {
            part.len() < rows.len()
                && count_sessions(catalog, part.iter().copied()) >= LEAST_PART_SESSIONS
                && self.effects(part.into()).iter().flatten().any(|own| own.score() >= CLEAR_SCORE)
        };
        let parts = divide(catalog, rows, label).into_iter();
        let values: Vec<_> = parts.filter(|(_, part)| has_change(part)).map(|(v, _)| v).collect();
        let (inside, rest): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| values.binary_search(&row.value(catalog, label)).is_ok());
        if inside.is_empty() || rest.is_empty() {
            return None;
        }
        let needed = evidence_needed(label, values.len(), inside.len() as f64 / rows.len() as f64);
        let score = self.score_if_confined(inside, rest, needed)?;
        let fit = score.powi(2) - COST_OF_A_NAME * values.len() as f64;
        Some((values, fit))
    }

    /// Whether a change that was discovered in `part` is more likely absent from the `rest` than
    /// shared by it. These need not be rows of the sample.
    pub fn is_confined_to(&self, part: Vec<&'a Row>, rest: Vec<&'a Row>) -> bool {
        self.score_if_confined(part, rest, 0.0).is_some()
    }

    /// The best score `inside`, if the evidence that the `rest` has no change is what is `needed`.
    fn score_if_confined(
        &self,
        inside: Vec<&'a Row>,
        rest: Vec<&'a Row>,
        needed: f64,
    ) -> Option<f64> {
        let (inside, rest) = rayon::join(|| self.effects(inside), || self.effects(rest));
        let pairs = inside.into_iter().zip(rest);
        let pairs: Vec<_> = pairs.filter_map(|(inside, rest)| inside.zip(rest)).collect();
        let is_shared = |(inside, rest): &(Effect, Effect)| {
            rest.score() >= CLEAR_SCORE && inside.is_shared_by(rest)
        };
        let best = pairs.iter().map(|(inside, _)| inside.score()).reduce(f64::max)?;
        // A figure can be blind to a change: p90 does not move on a screen that is mostly idle. So
        // the rest gets the benefit of every figure that shows the change well.
        let telling = pairs.iter().filter(|(inside, _)| inside.score() >= TELLING_SHARE * best);
        let leads = telling.map(|(inside, rest)| inside.lead_over(rest, self.sample.figures[0]));
        let lead = leads.reduce(f64::min)?.max(0.0);
        let of_rest = pairs.iter().map(|(_, rest)| rest.score()).fold(0.0, f64::max);
        // Twice the log of the likelihood ratio of "the rest has none" to "it has the same".
        let evidence = lead.powi(2) - of_rest.powi(2);
        (evidence >= needed && !pairs.iter().any(is_shared)).then_some(best)
    }

    /// The change of each figure in `rows`.
    fn effects(&self, rows: Vec<&'a Row>) -> Vec<Option<Effect>> {
        let sample = self.sample.with_rows(rows);
        let matched = self.factor.matched(&sample, self.held);
        let effect = |estimate: Estimate| Effect {
            difference: self.direction * estimate.difference(),
            error: estimate.test_error(),
            level: (estimate.before + estimate.after) / 2.0,
        };
        (0..sample.figures.len()).map(|at| sample.test(&matched, at).map(effect)).collect()
    }
}
