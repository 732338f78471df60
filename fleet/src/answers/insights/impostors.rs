//! Makes insights of impostors.

use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::problems::Symptom;
use super::scope::Scope;
use crate::answers::table::Impostors;
use crate::stats::changes::Population;
use crate::stats::impostors::{Impostor, Marker};
use crate::stats::table::{Catalog, Measure};
use serde_json::json;

/// Those of the scope's app, which were found in `measure`.
pub fn symptoms(scope: &Scope, catalog: &Catalog, measure: Measure) -> Vec<Symptom> {
    let told = scope.impostors.all.iter().filter(|impostor| !impostor.is_already_reported);
    told.map(|impostor| symptom(scope, catalog, measure, impostor)).collect()
}

fn symptom(scope: &Scope, catalog: &Catalog, measure: Measure, impostor: &Impostor) -> Symptom {
    let [real, odd] = impostor.clusters;
    let [only_odd, filter] = [0, 1].map(|side| Impostors::without(catalog, impostor, side));
    let texts = |marker: &Marker| -> Vec<String> {
        marker.values[1].iter().map(|value| catalog.text(marker.label, *value).into()).collect()
    };
    let finding = Finding::Impostor { values: impostor.marker.iter().flat_map(texts).collect() };
    let population = Population(vec![impostor.name]).labels(catalog);
    let evidence = Evidence { before: filter.clone(), after: only_odd, ..Evidence::default() };
    // One lab that reports many models is one problem.
    let identity = if filter.is_empty() { json!(population) } else { json!(filter) };
    let common = scope.insight(measure.name(), Kind::Impostor, finding, population, evidence);
    let separated_by = impostor.marker.as_ref().map(|marker| catalog.name(marker.label).into());
    let insight = Insight {
        id: common.id_for(measure.name(), &common.population, ""),
        stat: "p50".into(),
        before: real.typical_ms,
        after: odd.typical_ms,
        interval: odd.range_ms,
        sessions: [real.sessions, odd.sessions],
        affected_ms: impostor.affected_ms,
        details: Details { separated_by, filter, ..Details::default() },
        ..common
    };
    Symptom::of_problem(insight, &identity)
}
