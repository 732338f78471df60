//! Which dimensions the page offers, and which it takes when none is given.

use crate::model::query::{CONTEXT, Dimension, Filter};
use std::collections::BTreeSet;

/// The order in which a drill-down goes on. A model has one chipset, so that would tell nothing.
const DRILL_ORDER: [&str; 5] = ["model", "context.screen", "version", "firmware", "browser"];
const FIRST_CHOICES: [&str; 7] =
    ["model", "chipset", "firmware", "version", "context.screen", "platform", "browser"];

/// The first dimension that the store has and `filter` leaves open.
pub fn default(known: &BTreeSet<String>, filter: &Filter) -> String {
    let is_fixed = |name: &str| {
        filter
            .conditions
            .iter()
            .any(|each| each.dimension.0 == name && !each.is_negated && each.parts.len() == 1)
    };
    DRILL_ORDER
        .into_iter()
        .find(|name| known.contains(*name) && !is_fixed(name))
        .unwrap_or("day")
        .into()
}

/// The usual dimensions that the store has, and all the others.
pub fn choices(known: &BTreeSet<String>) -> (Vec<&str>, Vec<&str>) {
    // A parameter cannot name a dimension whose key has one of its separators.
    let can_be_named =
        |name: &&str| !name.contains([',', '=']) && !name.ends_with('!') && name.trim() == *name;
    let others = known
        .iter()
        .map(String::as_str)
        .filter(|name| !FIRST_CHOICES.contains(name))
        .filter(can_be_named);
    (
        FIRST_CHOICES.into_iter().filter(|name| known.contains(*name)).collect(),
        others.chain(["day", "hour"]).collect(),
    )
}

/// A dimension's name for display.
pub fn name(dimension: &str) -> String {
    crate::model::text::printable(dimension.strip_prefix(CONTEXT).unwrap_or(dimension))
}

/// The names of several.
pub fn names(dimensions: &[Dimension]) -> String {
    dimensions.iter().map(|each| name(&each.0)).collect::<Vec<_>>().join(" / ")
}
