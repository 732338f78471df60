//! The impostors of one app, and the rows that they leave.

use crate::model::query::{Condition, Dimension};
use crate::stats::impostors::{self, Impostor};
use crate::stats::table::{Catalog, Label, Measure, Row};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// What might tell two populations apart, the most telling first: some built-in dimensions, and the
/// tags among those `known`. A table must keep them.
pub fn identity_dimensions(known: &BTreeSet<String>) -> Vec<Dimension> {
    let tags = known.iter().map(String::as_str).filter(|name| name.starts_with("tags."));
    let built_in = ["platform", "browser", "brand", "env", "engine"];
    built_in.into_iter().chain(tags).map(Dimension::named).collect()
}

/// The impostors of one app.
#[derive(Clone, Default)]
pub struct Impostors {
    /// Those of models, then those of chipsets.
    pub all: Vec<Impostor>,
    /// The position of each in `all`, by its name.
    positions: FxHashMap<(Label, u32), usize>,
}

impl Impostors {
    /// Looks for them in `rows`, which are of one app.
    pub fn find(
        catalog: &Catalog,
        measure: Measure,
        rows: &[&Row],
        identities: &[Dimension],
    ) -> Self {
        let labels: Vec<_> = identities.iter().filter_map(|each| catalog.label(&each.0)).collect();
        let all = impostors::find(catalog, measure, rows, &labels);
        Self { positions: all.iter().map(|impostor| impostor.name).zip(0..).collect(), all }
    }

    /// The impostor under this name of a model or a chipset.
    pub fn of(&self, name: (Label, u32)) -> Option<&Impostor> {
        self.positions.get(&name).map(|position| &self.all[*position])
    }

    /// The impostor on whose account `row` is set aside.
    pub fn including(&self, catalog: &Catalog, row: &Row) -> Option<&Impostor> {
        let names = [Label::MODEL, Label::CHIPSET].map(|label| (label, row.value(catalog, label)));
        names.into_iter().filter_map(|name| self.of(name)).find(|each| each.includes(catalog, row))
    }

    /// The conditions that leave out the true (0) or the false (1) population of `impostor`.
    pub fn without(catalog: &Catalog, impostor: &Impostor, side: usize) -> Vec<String> {
        let Some(marker) = &impostor.marker else { return Vec::new() };
        let is_not = |value: &u32| {
            let dimension = Dimension::named(catalog.name(marker.label));
            Condition::equals(dimension, catalog.text(marker.label, *value)).negated().to_string()
        };
        marker.values[side].iter().map(is_not).collect()
    }
}
