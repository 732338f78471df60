//! Runs every analysis. A large fleet's series do not fit in memory together, so they are read and
//! searched a few at a time.

use super::analysis::Analysis;
use super::insight::{BudgetStatus, HANGS, Insights, MEMORY, Note};
use super::problems::{self, Symptom};
use super::request::Plan;
use super::scope::Scope;
use super::{impostors, leaks};
use crate::answers::hangs::Hangs;
use crate::answers::table::{Loader, Table, identity_dimensions};
use crate::model::query::Filter;
use crate::model::signal::Signal;
use crate::stats::significance::{FALSE_ALARM_RATE, weight_of};
use crate::stats::table::{Catalog, Measure};
use crate::store::Store;
use anyhow::Result;

/// How many timings one scan reads.
const TIMINGS_AT_ONCE: usize = 8;

impl Plan {
    /// Whether the signal with this name is analysed.
    fn includes(&self, name: &str) -> bool {
        self.signal.as_ref().map(Signal::name).or(self.other).is_none_or(|chosen| chosen == name)
    }

    /// What is analysed beside `main`, crashes and gaps, in the scans that read it.
    fn further_scans(&self, store: &dyn Store, main: Measure) -> Result<Vec<Vec<Measure>>> {
        let timings = store.signal_names()?.into_iter().filter(Signal::is_timing);
        let timings: Vec<_> = timings.map(Measure::Latency).collect();
        let [input, cpu, launch] =
            [Signal::Input, Signal::Cpu, Signal::Launch].map(Measure::Latency);
        let mut scans = vec![vec![Measure::Errors, input], vec![cpu, launch]];
        scans.extend(timings.chunks(TIMINGS_AT_ONCE).map(Vec::from));
        for scan in &mut scans {
            scan.retain(|measure| *measure != main && self.includes(measure.name()));
        }
        scans.retain(|scan| !scan.is_empty());
        Ok(scans)
    }

    /// The chance of a false alarm for each unit of weight, if `measures` are the ones read.
    fn rate_per_weight(&self, measures: &[Measure]) -> f64 {
        let all = measures.iter().chain(&[Measure::Blocked, Measure::Memory]);
        let asked = all.filter(|each| self.includes(each.name()));
        FALSE_ALARM_RATE / asked.copied().map(weight_of).sum::<f64>()
    }

    /// Finds the insights of every app.
    pub fn run(&self, store: &dyn Store) -> Result<Insights> {
        // Impostors are sought in the main signal, and crashes and gaps can cast doubt on any
        // improvement, so these three are always read.
        let main = Measure::Latency(self.signal.unwrap_or(Signal::Lag));
        let (first, further) =
            ([main, Measure::Unclean, Measure::Gaps], self.further_scans(store, main)?);
        let dimensions = [self.alike.clone(), identity_dimensions(&self.known)].concat();
        let table = Loader::new(&first, &dimensions).read(store, &self.filter)?.finish();
        let scopes = Scope::all(self, &table, &table.series[1])?;
        let mut answer = Insights { synthetic: table.is_synthetic, ..Insights::default() };
        let notes_on_data = self.notes_on_data(&table);

        let Table { mut catalog, mut series, .. } = table;
        let exits = series.split_off(1);
        let rate = self.rate_per_weight(&[&first[..], &further.concat()].concat());
        let mut analyses: Vec<_> =
            scopes.iter().map(|scope| Analysis::new(scope, &self.alike, &exits, rate)).collect();
        for analysis in &mut analyses {
            analysis.add_main(&catalog, &series[0], self.other.is_none(), &mut answer);
        }
        drop(series);
        // The allocator would keep the largest series for a second more, beside the next ones.
        mimalloc::collect(true);
        for analysis in &mut analyses {
            let asked = exits.iter().filter(|series| self.includes(series.measure.name()));
            asked.for_each(|series| analysis.add(&catalog, series));
        }
        for measures in further {
            let table =
                Loader::with_catalog(&measures, catalog).read(store, &self.filter)?.finish();
            for series in &table.series {
                analyses.iter_mut().for_each(|analysis| analysis.add(&table.catalog, series));
            }
            catalog = table.catalog;
        }

        let mut symptoms = Vec::new();
        for (scope, mut analysis) in scopes.iter().zip(analyses) {
            if self.includes(Signal::Lag.name()) || self.includes(HANGS) {
                let versions = scope.releases.compared();
                let hangs = Hangs::of_versions(store, &scope.filter, versions, &self.alike)?;
                let signatures = hangs.blocking(&mut catalog);
                analysis.add_signatures(&catalog, &signatures, self.includes(HANGS));
            }
            if self.includes(MEMORY) {
                let tests = leaks::test(store, &scope.filter, &mut catalog)?;
                symptoms.extend(leaks::insights(
                    scope,
                    &catalog,
                    &tests,
                    rate * weight_of(Measure::Memory),
                ));
            }
            if self.other.is_none() && scope.env.is_none() {
                symptoms.extend(impostors::symptoms(scope, &catalog, main));
            }
            symptoms.extend(analysis.into_symptoms());
        }
        for note in notes_on_data {
            answer.add_once(note);
        }
        symptoms.extend(self.check_budgets(store, catalog, &scopes, &mut answer)?);
        answer.insights = problems::gather(symptoms);
        Ok(answer)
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
                let applies = if is_for_env { has_rows } else { scope.env.is_none() };
                if applies {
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
