//! Finds the hang signatures that a release added or made heavier, and those behind a change.

use super::insight::{Grown, Insight};
use super::scope::Scope;
use crate::answers::hangs::growth::{Blocking, Growth};
use crate::stats::changes::{Change, Factor};
use crate::stats::table::{Catalog, Label};

const MOST_NAMED: usize = 3;
/// A signature behind a regression is a lead and no discovery of its own, so a plain test will do.
const LEAD_P: f64 = 0.05;
/// One that gained less than this share of the greatest gain is not worth following.
const LEAST_LEAD_SHARE: f64 = 0.1;

/// Whether `change` in a signature is told. One that turned out to follow a firmware or a day is
/// only a lead.
pub fn is_told(change: &Change) -> bool {
    change.is_worse() && matches!(change.factor, Factor::Release { .. })
}

/// A signature with the rates of a change. `version` is the newest in which it can be seen.
pub fn grown(catalog: &Catalog, signature: &Blocking, change: &Change, growth: &Growth) -> Grown {
    let version = match change.factor {
        Factor::Release { after, .. } => catalog.text(Label::VERSION, after),
        _ => &signature.version,
    };
    Grown {
        name: signature.name.clone(),
        before: growth.shift.before,
        after: growth.shift.after,
        is_tested: growth.is_tested,
        version: version.into(),
    }
}

/// Adds to `insight` the signatures that grew most between the two sides of its `change`.
pub fn explain(
    insight: &mut Insight,
    scope: &Scope,
    catalog: &Catalog,
    change: &Change,
    signatures: &[Blocking],
) {
    let compare = |signature: &Blocking| {
        let rows = scope.select(catalog, &signature.series.rows);
        // The evidence does not say how long each screen was watched.
        let rows = change.population.hardware().select(catalog, &rows);
        signature.compare(catalog, rows, |sample| change.factor.matched(sample, change.held))
    };
    let mut leads: Vec<_> =
        signatures.iter().filter_map(|each| Some((each, compare(each)?))).collect();
    let greatest = leads.iter().map(|(_, growth)| growth.gain()).fold(0.0, f64::max);
    leads.retain(|(_, growth)| {
        let is_shown = !growth.has_enough_sessions || growth.is_found(LEAD_P);
        growth.gain() >= LEAST_LEAD_SHARE * greatest
            && growth.gain() > 0.0
            && growth.shift.is_large
            && is_shown
    });
    leads.sort_by(|a, b| b.1.gain().total_cmp(&a.1.gain()));
    // A greater gain that failed its test may still be the real one, so then none is called the
    // most.
    insight.has_leading_signature = leads.first().is_some_and(|first| first.1.gain() == greatest);
    let named = leads.iter().take(MOST_NAMED);
    insight.signatures = named.map(|(each, growth)| grown(catalog, each, change, growth)).collect();
}
