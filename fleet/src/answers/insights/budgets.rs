//! Checks a budget against the latest version, overall and on each chipset, family and model.

use super::budget::Budget;
use super::insight::{BudgetResult, BudgetStatus, Details, Evidence, Finding, Insight, Kind};
use super::problems::Symptom;
use super::scope::{Scope, is};
use crate::model::text::figure;
use crate::stats::budget::{self, Standing};
use crate::stats::changes::Population;
use crate::stats::significance::LEAST_SESSIONS;
use crate::stats::table::{
    Catalog, Label, Row, Series, count_sessions, divide, divide_all, represented_ms,
};
use rayon::prelude::*;
use serde_json::json;
use std::collections::BTreeMap;

/// The chance that a budget which every population just keeps is called broken.
const LEVEL: f64 = 0.025;
/// The first that all rows of a population share names it.
const LEVELS: [Label; 3] = [Label::MODEL, Label::FAMILY, Label::CHIPSET];

/// The rows of each platform's latest version: stores approve a release at their own pace.
fn of_latest_versions<'a>(scope: &Scope, catalog: &Catalog, rows: Vec<&'a Row>) -> Vec<&'a Row> {
    let platforms = divide_all(catalog, &rows, Label::PLATFORM);
    let versions = scope.versions(catalog);
    let latest = |rows: &Vec<&Row>| {
        let parts = divide(catalog, rows, Label::VERSION);
        let is_common = |version: &&u32| {
            let rows = parts.get(version).into_iter().flatten().copied();
            count_sessions(catalog, rows) as f64 >= LEAST_SESSIONS
        };
        versions.iter().rev().find(is_common).or(versions.last()).copied()
    };
    let latest: BTreeMap<_, _> = platforms.iter().map(|(own, rows)| (*own, latest(rows))).collect();
    let is_latest = |row: &&Row| {
        latest[&row.value(catalog, Label::PLATFORM)] == Some(row.value(catalog, Label::VERSION))
    };
    rows.into_iter().filter(is_latest).collect()
}

/// The versions that `rows` have, oldest first.
fn versions(scope: &Scope, catalog: &Catalog, rows: &[&Row]) -> Vec<String> {
    let present = divide(catalog, rows, Label::VERSION);
    let is_present = |name: &&String| {
        catalog.number(Label::VERSION, name).is_some_and(|number| present.contains_key(&number))
    };
    scope.releases.names.iter().filter(is_present).cloned().collect()
}

impl Budget {
    /// How `scope` stands in `series`, which has the data that the budget's conditions accept.
    pub(super) fn check(
        &self,
        scope: &Scope,
        catalog: &Catalog,
        series: &Series,
    ) -> (BudgetResult, Vec<Symptom>) {
        let mut rows = scope.select(catalog, &series.rows);
        if self.conditions.iter().all(|condition| condition.dimension.0 != "version") {
            rows = of_latest_versions(scope, catalog, rows);
        }
        let test = |(_, rows): (Population, Vec<_>)| {
            let standing = budget::test(catalog, &rows, self.figure, self.limit)?;
            Some((rows, standing))
        };
        let populations = Population::all(catalog, &rows, &LEVELS, Some);
        let tested: Vec<_> = populations.into_par_iter().filter_map(test).collect();
        let broken = tested.iter().filter(|(.., own)| own.p_value <= LEVEL / tested.len() as f64);
        let symptom = |(rows, standing): &(Vec<&Row>, Standing)| {
            let name = LEVELS.iter().find_map(|label| Population::shared_by(catalog, rows, *label));
            self.symptom(scope, catalog, &Population(name.into_iter().collect()), rows, standing)
        };
        let symptoms: Vec<_> = broken.map(symptom).collect();
        let whole = tested.first().map(|(.., standing)| standing);
        let result = BudgetResult {
            budget: self.text.clone(),
            app: scope.app.clone(),
            is_one_of_many_apps: scope.is_one_of_many,
            measure: self.measure,
            figure: self.figure,
            conditions: self.conditions.iter().map(ToString::to_string).collect(),
            limit: self.limit,
            status: match whole {
                _ if !symptoms.is_empty() => BudgetStatus::Broken,
                None => BudgetStatus::TooLittleData,
                Some(whole) if whole.value > self.limit => BudgetStatus::Unsure,
                Some(_) => BudgetStatus::Met,
            },
            versions: versions(scope, catalog, &rows),
            value: whole.map(|whole| whole.value),
            interval: whole.map(|whole| whole.interval),
        };
        (result, symptoms)
    }

    fn symptom(
        &self,
        scope: &Scope,
        catalog: &Catalog,
        population: &Population,
        rows: &[&Row],
        standing: &Standing,
    ) -> Symptom {
        let own: Vec<_> = self.conditions.iter().map(ToString::to_string).collect();
        let version = <[_; 1]>::try_from(versions(scope, catalog, rows)).ok().map(|[only]| only);
        let mut conditions = [scope.impostor_filter(catalog, population), own.clone()].concat();
        conditions.extend(version.iter().map(|version| is("version", version).to_string()));
        let (stat, signal) = (self.figure.name(), self.measure.name());
        let subject = match &*own.join(" and ").replace("context.", "") {
            "" => format!("{stat} {signal} {}", figure(self.limit)),
            place => format!("{stat} {signal} with {place} {}", figure(self.limit)),
        };
        let finding =
            Finding::Budget { measure: self.measure, figure: self.figure, conditions: own };
        let evidence = Evidence { conditions, ..Evidence::default() };
        let common =
            scope.insight(signal, Kind::Budget, finding, population.labels(catalog), evidence);
        let insight = Insight {
            id: common.id_for("lag", &common.population, &subject),
            stat,
            before: self.limit,
            after: standing.value,
            interval: standing.interval,
            sessions: [0, standing.sessions],
            affected_ms: represented_ms(rows.iter().copied()),
            details: Details { version, unit: self.figure.unit(), ..Details::default() },
            ..common
        };
        Symptom::of_problem(insight, &json!([scope.env, subject]))
    }
}
