//! Runs every analysis, and keeps the findings that pass one limit on false discoveries.

use super::insight::{BudgetStatus, HANGS, Insights, MEMORY, Note};
use super::problems::{self, Symptom};
use super::request::Plan;
use super::scope::Scope;
use super::{changes, hangs, impostors, leaks};
use crate::answers::hangs::Hangs;
use crate::answers::hangs::growth::{Blocking, Growth};
use crate::answers::table::{Loader, Table, identity_dimensions};
use crate::model::query::Filter;
use crate::model::signal::Signal;
use crate::stats::changes::{Change, Search};
use crate::stats::comparison::Alike;
use crate::stats::significance::discovery_limit;
use crate::stats::table::{Catalog, Label, Measure, Series};
use crate::store::Store;
use anyhow::Result;

/// What the plugins saw in one scope.
struct Evidence {
    signatures: Vec<Blocking>,
    leaks: Vec<leaks::Test>,
}

/// The tests of one scope.
struct Tests<'a> {
    scope: &'a Scope,
    evidence: &'a Evidence,
    /// One for each series of the table.
    series: Vec<Search<'a>>,
    /// One for each signature, if those are analysed.
    signatures: Vec<Search<'a>>,
}

impl Plan {
    /// Whether the signal with this name is analysed.
    fn includes(&self, name: &str) -> bool {
        self.signal.as_ref().map(Signal::name).or(self.other).is_none_or(|chosen| chosen == name)
    }

    /// The main signal, in which impostors are sought, and then crashes and gaps, which can cast
    /// doubt on any improvement. Then whatever else is analysed.
    fn measures(&self, store: &dyn Store) -> Result<Vec<Measure>> {
        let main = Measure::Latency(self.signal.unwrap_or(Signal::Lag));
        let timings = store.signal_names()?.into_iter().filter(Signal::is_timing);
        let signals = [Signal::Input, Signal::Cpu, Signal::Launch].into_iter().chain(timings);
        let others = signals.map(Measure::Latency).chain([Measure::Errors]);
        let others = others.filter(|measure| *measure != main && self.includes(measure.name()));
        Ok([main, Measure::Unclean, Measure::Gaps].into_iter().chain(others).collect())
    }

    /// Finds the insights of every app.
    pub fn run(&self, store: &dyn Store) -> Result<Insights> {
        let dimensions = [self.alike.clone(), identity_dimensions(&self.known)].concat();
        let loader = Loader::new(&self.measures(store)?, &dimensions);
        let mut table = loader.read(store, &self.filter)?.finish();
        let scopes = Scope::all(self, &table, &table.series[1])?;
        let evidence = scopes.iter().map(|scope| self.evidence(store, scope, &mut table.catalog));
        let evidence = evidence.collect::<Result<Vec<_>>>()?;

        let mut answer = Insights { synthetic: table.is_synthetic, ..Insights::default() };
        let tests: Vec<_> = scopes
            .iter()
            .zip(&evidence)
            .map(|(scope, own)| self.test(&table, scope, own))
            .collect();
        let limit = discovery_limit(tests.iter().flat_map(|each| self.p_values(each)).collect());
        let mut symptoms = Vec::new();
        for tests in &tests {
            add_notes(&table.catalog, tests, &mut answer);
            symptoms.extend(self.symptoms(&table.catalog, tests, limit, &mut answer.notes));
        }
        answer.notes.extend(self.notes_on_data(&table));
        symptoms.extend(self.check_budgets(store, table.catalog, &scopes, &mut answer)?);
        answer.insights = problems::gather(symptoms);
        Ok(answer)
    }

    fn evidence(
        &self,
        store: &dyn Store,
        scope: &Scope,
        catalog: &mut Catalog,
    ) -> Result<Evidence> {
        let mut evidence = Evidence { signatures: Vec::new(), leaks: Vec::new() };
        if self.includes(Signal::Lag.name()) || self.includes(HANGS) {
            let versions = scope.releases.compared();
            let hangs = Hangs::of_versions(store, &scope.filter, versions, &self.alike)?;
            evidence.signatures = hangs.blocking(catalog);
        }
        if self.includes(MEMORY) {
            evidence.leaks = leaks::test(store, &scope.filter)?;
        }
        Ok(evidence)
    }

    fn test<'a>(&self, table: &'a Table, scope: &'a Scope, evidence: &'a Evidence) -> Tests<'a> {
        let catalog = &table.catalog;
        let search = |series: &'a Series| {
            let alike = Alike::new(catalog, series.measure, &self.alike);
            let rows = scope.select(catalog, &series.rows);
            Search::new(catalog, series.measure, alike, rows, scope.versions(catalog))
        };
        let signatures = evidence.signatures.iter().filter(|_| self.includes(HANGS));
        Tests {
            scope,
            evidence,
            series: table.series.iter().map(search).collect(),
            signatures: signatures.map(|signature| search(&signature.series)).collect(),
        }
    }

    fn p_values(&self, tests: &Tests) -> Vec<f64> {
        let searches = tests.series.iter().chain(&tests.signatures);
        let asked = searches.filter(|search| self.includes(search.measure.name()));
        let of_leaks = tests.evidence.leaks.iter().map(leaks::Test::p_value);
        asked.flat_map(Search::p_values).chain(of_leaks).collect()
    }

    fn symptoms(
        &self,
        catalog: &Catalog,
        tests: &Tests,
        limit: f64,
        notes: &mut Vec<Note>,
    ) -> Vec<Symptom> {
        let Tests { scope, evidence, .. } = tests;
        let open_changes = |search: &Search| {
            let (all, versions) = (search.changes(limit), scope.versions(catalog));
            let open = all.iter().filter(|change| !changes::is_undone(change, &all, &versions));
            open.cloned().collect::<Vec<_>>()
        };
        let mut symptoms = leaks::insights(scope, &evidence.leaks, limit);
        if self.other.is_none() && scope.env.is_none() {
            symptoms.extend(impostors::symptoms(scope, catalog, tests.series[0].measure));
        }
        let asked = tests.series.iter().filter(|search| self.includes(search.measure.name()));
        for change in asked.flat_map(open_changes) {
            let mut symptom = changes::symptom(scope, catalog, &change, "");
            if tests.is_from_survivors(&change) {
                let version = symptom.insight.details.version;
                let of_lag = version.filter(|_| change.measure == tests.series[0].measure);
                notes.extend(of_lag.map(|version| scope.note(Note::Survivors(version))));
                continue;
            } else if change.is_worse() && change.measure == Measure::Latency(Signal::Lag) {
                hangs::explain(&mut symptom.insight, scope, catalog, &change, &evidence.signatures);
            }
            symptoms.push(symptom);
        }
        for (search, signature) in tests.signatures.iter().zip(&evidence.signatures) {
            for change in open_changes(search).into_iter().filter(hangs::is_told) {
                let id = signature.name.id.to_string();
                let mut symptom = changes::symptom(scope, catalog, &change, &id);
                let growth = Growth::tested(change.shifts[0]);
                symptom.insight.signatures =
                    vec![hangs::grown(catalog, signature, &change, &growth)];
                symptoms.push(symptom);
            }
        }
        symptoms
    }

    fn notes_on_data(&self, table: &Table) -> Vec<Note> {
        let rows = &table.series[0].rows;
        let lacks_cohorts = rows.iter().any(|row| !table.catalog.device(row.device).has_cohort);
        let none = match table.has_sessionless {
            true => Note::NoSessions,
            false => Note::NoSamples { signal: self.signal.unwrap_or(Signal::Lag) },
        };
        let notes = [
            rows.is_empty().then_some(none),
            lacks_cohorts.then_some(Note::NoCohorts),
            (table.one_in > 1).then_some(Note::Sampled),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Each budget is a scan of its own, since its conditions can be on any dimension.
    fn check_budgets(
        &self,
        store: &dyn Store,
        mut catalog: Catalog,
        scopes: &[Scope],
        answer: &mut Insights,
    ) -> Result<Vec<Symptom>> {
        let mut symptoms = Vec::new();
        for budget in &self.budgets {
            let conditions = [&self.filter.conditions[..], &budget.conditions].concat();
            let loader = Loader::with_catalog(&[budget.measure], catalog);
            let table = loader.read(store, &Filter { conditions, ..self.filter })?.finish();
            for scope in scopes {
                let (result, broken) = budget.check(scope, &table.catalog, &table.series[0]);
                // A budget is for an app's main `env`, unless another is all that it selects.
                let is_for_env = budget.conditions.iter().any(|each| each.dimension.0 == "env");
                let has_rows = !result.versions.is_empty();
                if if is_for_env { has_rows } else { scope.env.is_none() } {
                    let is_broken = result.status == BudgetStatus::Broken;
                    answer.notes.extend((!is_broken).then(|| Note::Budget(result.clone().into())));
                    answer.budgets.push(result);
                    symptoms.extend(broken);
                }
            }
            catalog = table.catalog;
        }
        Ok(symptoms)
    }
}

impl Tests<'_> {
    /// Whether `change` is an improvement that came with more crashes or gaps. The slowest sets die
    /// first, and leave the rest looking fast.
    fn is_from_survivors(&self, change: &Change) -> bool {
        let is_of_exits = |each: &&Search| matches!(each.measure, Measure::Unclean | Measure::Gaps);
        let mut exits = self.series.iter().filter(is_of_exits);
        !change.is_worse() && exits.any(|search| search.casts_doubt_on(change))
    }
}

/// Adds what a reader must know about the versions of an app's main `env`.
fn add_notes(catalog: &Catalog, Tests { scope, series, .. }: &Tests, answer: &mut Insights) {
    let latest = scope.versions(catalog).last().copied();
    let Some(latest) = latest.filter(|_| scope.env.is_none()) else { return };
    let not_judged: Vec<_> =
        series[0].not_judged(latest).iter().map(|population| population.labels(catalog)).collect();
    let mut notes = scope.notes();
    if !not_judged.is_empty() {
        let named = not_judged.iter().filter(|_| !not_judged[0].is_empty());
        notes.push(Note::TooLittleData {
            version: catalog.text(Label::VERSION, latest).into(),
            populations: named.flat_map(|labels| labels.values().cloned()).collect(),
        });
    }
    answer.notes.extend(notes.into_iter().map(|note| scope.note(note)));
    answer.too_little_data.extend(not_judged);
}
