//! Tells of a release in which more, or fewer, windows have an uncaught error.

use super::fleet::Fleet;
use super::insight::ERRORS;
use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::scope::Scope;
use crate::stats::changes::{Cause, Cell, Population};
use crate::stats::contrast::{self, Place};
use crate::stats::significance::{ELSEWHERE_P, LEAST_SESSIONS};

/// Beside 10% of the earlier share, a change must be this many windows in all to matter.
const LEAST_SHARE: f64 = 0.01;

/// The p-value of each population that has enough data, with its insight if the change is large enough.
pub fn test(scope: &Scope, fleet: &Fleet) -> Vec<(f64, Option<Insight>)> {
    let versions = fleet.releases.compared();
    let test_one = |(population, cells): (Population, Vec<&Cell>)| {
        let compared = cells
            .into_iter()
            .filter(|cell| (versions.oldest..=versions.latest).contains(&cell.version));
        let place = |cell: &Cell| Place {
            stratum: [cell.stratum, cell.firmware.unwrap_or(u32::MAX), 0, 0],
            is_after: cell.version == versions.latest,
        };
        let placed: Vec<_> = compared
            .map(|cell| (place(cell), cell, contrast::tallies(&cell.parts, 1).collect::<Vec<_>>()))
            .collect();
        let estimate = contrast::estimate(
            placed.iter().map(|(place, cell, tallies)| (*place, cell.sessions, &tallies[..])),
        )?;
        if estimate.sessions.iter().any(|sessions| sessions.round() < LEAST_SESSIONS) {
            return None;
        }
        let sides =
            contrast::standardize(placed.iter().map(|(place, cell, _)| (*place, &cell.parts[..])));
        let [before, after] = sides.map(|side| side.weight_from(1) as f64 / side.total() as f64);
        let interval = [after - estimate.margin(), after + estimate.margin()]
            .map(|share| share.clamp(0.0, 1.0));
        let (labels, latest) =
            (fleet.labels_of(population), &fleet.releases.names[fleet.releases.latest]);
        let kind = if after > before { Kind::Regression } else { Kind::Improvement };
        let common = scope.insight(
            kind,
            Cause::App,
            labels,
            &format!("errors {latest}"),
            Evidence::of_release(latest),
        );
        let insight = Insight {
            signal: ERRORS.into(),
            stat: "share".into(),
            before,
            after,
            interval,
            finding: Finding::Errors,
            sessions: estimate.sessions.map(|sessions| sessions.round() as u64),
            affected_ms: placed
                .iter()
                .filter(|(place, ..)| place.is_after)
                .map(|(_, cell, _)| cell.represented_ms)
                .sum(),
            details: Details { version: Some(latest.clone()), ..Details::default() },
            ..common
        };
        Some((
            estimate.p_value(),
            ((after - before).abs() >= (0.1 * before).max(LEAST_SHARE)).then_some(insight),
        ))
    };
    // Errors come from code more than from hardware, so chipsets would only repeat their models.
    let populations = Population::divide(&fleet.cells)
        .into_iter()
        .filter(|(population, _)| !matches!(population, Population::Chipset(_)));
    let mut tests: Vec<_> =
        populations.filter_map(|each| Some((each.0, test_one(each)?))).collect();
    // Nor are all devices told again if the change is gone without the models that are surer of it.
    if let Some(((Population::All, (p_value, insight)), models)) = tests.split_last_mut() {
        let is_told = |model| {
            let mut told =
                models.iter().filter(|(_, (own, insight))| own <= p_value && insight.is_some());
            told.any(|(population, _)| *population == Population::Model(model))
        };
        let rest =
            fleet.cells.iter().filter(|cell| !cell.model.is_some_and(is_told)).collect::<Vec<_>>();
        let is_whole = rest.len() == fleet.cells.len();
        if !is_whole
            && test_one((Population::All, rest)).is_none_or(|(p_value, _)| p_value > ELSEWHERE_P)
        {
            *insight = None;
        }
    }
    tests.into_iter().map(|(_, test)| test).collect()
}
