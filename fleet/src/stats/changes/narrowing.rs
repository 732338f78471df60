//! Finds the parts of a population to which a change is confined.

use super::factor::Factor;
use super::population::LEVELS;
use crate::stats::comparison::{Estimate, Held, Sample};
use crate::stats::table::{Label, Row, count_sessions, divide};
use rayon::prelude::*;

/// In standard errors: what shows that a part has the change, or differs from the rest.
const CLEAR_SCORE: f64 = 3.0;
/// The rest has the change too if it has this share of the parts' relative change.
const SHARED_EFFECT: f64 = 1.0 / 3.0;
/// A further name must add this much to the squared score, or one chipset is told and not its models.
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

/// A change against the mean of its two sides, so that fast and slow models can be compared.
#[derive(Clone, Copy, Default)]
struct Effect {
    size: f64,
    error: f64,
    score: f64,
}

impl<'a> Narrowing<'_, 'a> {
    /// The label, and those of its values, outside of which the change is gone.
    pub fn parts(&self) -> Option<(Label, Vec<u32>)> {
        let Sample { catalog, rows, .. } = self.sample;
        let is_compared = |row: &&Row| self.factor.is_after(catalog, row).is_some();
        let rows: Vec<_> = rows.iter().copied().filter(is_compared).collect();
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
                && self.effects(part.into()).iter().flatten().any(|own| own.score >= CLEAR_SCORE)
        };
        let parts = divide(catalog, rows, label).into_iter();
        let values: Vec<_> = parts.filter(|(_, part)| has_change(part)).map(|(v, _)| v).collect();
        let (inside, rest): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| values.binary_search(&row.value(catalog, label)).is_ok());
        if inside.is_empty() || rest.is_empty() {
            return None;
        }
        let pairs = self.effects(inside).into_iter().zip(self.effects(rest));
        let pairs: Vec<_> = pairs.filter_map(|(inside, rest)| inside.zip(rest)).collect();
        let is_shared = |(inside, rest): &(Effect, Effect)| {
            rest.score >= CLEAR_SCORE && rest.size >= SHARED_EFFECT * inside.size
        };
        let (inside, rest) = pairs.iter().max_by(|a, b| a.0.score.total_cmp(&b.0.score))?;
        let differs = inside.size - rest.size >= CLEAR_SCORE * inside.error.hypot(rest.error);
        let fit = inside.score.powi(2) - COST_OF_A_NAME * values.len() as f64;
        (differs && !pairs.iter().any(is_shared)).then_some((values, fit))
    }

    /// The change of each figure in `rows`, above 0 if it goes in the direction.
    fn effects(&self, rows: Vec<&'a Row>) -> Vec<Option<Effect>> {
        let sample = self.sample.with_rows(rows);
        let matched = self.factor.matched(&sample, self.held);
        let effect = |estimate: Estimate| match (estimate.before + estimate.after) / 2.0 {
            0.0 => Effect::default(),
            mean => Effect {
                size: self.direction * estimate.difference() / mean,
                error: estimate.test_error() / mean,
                score: self.direction * estimate.score(),
            },
        };
        (0..sample.figures.len()).map(|at| sample.test(&matched, at).map(effect)).collect()
    }
}
