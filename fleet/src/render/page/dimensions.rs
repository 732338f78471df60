//! Which dimensions pages offer, and their names.

use crate::model::query::{CONTEXT, Dimension};
use std::collections::BTreeSet;

/// The dimensions that have tabs of their own.
pub const FIRST_CHOICES: [&str; 7] =
    ["model", "chipset", "firmware", "version", "context.screen", "platform", "browser"];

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
