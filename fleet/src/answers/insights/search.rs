//! Runs every analysis, and keeps the findings that pass one limit on false discoveries.

use super::fleet::Fleet;
use super::hangs::Watched;
use super::insight::{ERRORS, HANGS, Insight, Insights, Kind, MEMORY, Note};
use super::request::{Plan, Request};
use super::scope::Scope;
use super::{changes, errors, impostors, leaks};
use crate::model::query::{Condition, Dimension, Filter, Query};
use crate::model::signal::Signal;
use crate::stats::changes::{Population, Tests};
use crate::stats::significance::{LeastEffect, discovery_limit};
use crate::store::Store;
use anyhow::Result;

/// The impostors of every app in the data that `filter` accepts.
pub(crate) fn impostors_in(store: &dyn Store, filter: &Filter) -> Result<Vec<impostors::Impostor>> {
    let plan =
        Plan { filter: filter.clone(), ..Request::default().plan(&store.label_names()?, 0)? };
    Ok(plan
        .scopes(store)?
        .iter()
        .map(impostors::find)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

impl Plan {
    /// One for each app, on the main signal.
    fn scopes<'a>(&'a self, store: &'a dyn Store) -> Result<Vec<Scope<'a>>> {
        let (app, signal) = (Dimension::named("app"), self.signal.unwrap_or(Signal::Lag));
        let apps = store.groups(&Query {
            filter: self.filter.clone(),
            by: vec![app.clone()],
            signal,
            with_contexts: false,
        })?;
        let scope = |group: &crate::store::Group| Scope {
            plan: self,
            store,
            app: group.key[0].clone(),
            signal,
            filter: self.filter.and(Condition::equals(app.clone(), &group.key[0])),
            is_one_of_many: apps.len() > 1,
            is_synthetic: group.has_synthetic,
            sessions: group.sessions,
        };
        Ok(apps.iter().filter(|group| group.samples > 0).map(scope).collect())
    }

    /// Whether a signal of the default set is analysed.
    fn includes(&self, name: &str) -> bool {
        self.signal.as_ref().map(Signal::name).or(self.other).is_none_or(|chosen| chosen == name)
    }

    /// Finds the insights of every app.
    pub fn run(&self, store: &dyn Store) -> Result<Insights> {
        let scopes = self.scopes(store)?;
        let mut answer = Insights {
            synthetic: scopes.iter().any(|scope| scope.is_synthetic),
            ..Insights::default()
        };
        if scopes.is_empty() {
            answer.notes.push(Note::NoSamples { signal: self.signal.unwrap_or(Signal::Lag) });
        }
        // Tests whose insight, if it has one, is known already; and the fleets in which to search for changes.
        let (mut tested, mut searched, mut watched) = (Vec::new(), Vec::new(), Vec::new());
        for scope in &scopes {
            let impostors = impostors::find(scope)?;
            let fleet = Fleet::load(scope, &impostors)?;
            tested.extend(impostors.iter().map(|impostor| (impostor.split.p_value, None)));
            let told =
                impostors.iter().filter(|impostor| !impostor.is_echo && self.other.is_none());
            answer
                .insights
                .extend(told.map(|impostor| impostor.insight(scope, &fleet.represented_ms)));
            for budget in &self.budgets {
                tested.extend(budget.test(scope, &impostors, &mut answer.notes)?);
            }
            if self.includes(ERRORS) {
                tested.extend(
                    fleet
                        .errors(scope, &impostors)?
                        .iter()
                        .flat_map(|fleet| errors::test(scope, fleet)),
                );
            }
            for signal in [Signal::Input, Signal::Cpu, Signal::Launch] {
                if signal != scope.signal && self.includes(signal.name()) {
                    let scope = Scope { signal, ..scope.clone() };
                    searched.extend(
                        fleet.other_signal(&scope, &impostors)?.map(|fleet| (scope, fleet, false)),
                    );
                }
            }
            if scope.signal == Signal::Lag
                && (self.includes(scope.signal.name()) || self.includes(HANGS))
            {
                let evidence = Watched::load(scope, &fleet, &impostors)?;
                let tests = if self.includes(HANGS) { evidence.tests() } else { Vec::new() };
                tested.extend(tests.iter().map(|test| (test.p_value, None)));
                watched.push((&scope.app, evidence, tests));
            }
            searched.push((scope.clone(), fleet, true));
        }
        let tests: Vec<_> = searched
            .iter()
            .map(|(_, fleet, _)| Tests::run(&fleet.cells, fleet.releases.compared()))
            .collect();
        let leaks = scopes
            .iter()
            .filter(|_| self.includes(MEMORY))
            .map(leaks::test)
            .collect::<Result<Vec<_>>>()?;
        let of_changes = tests.iter().filter(|_| self.other.is_none()).flat_map(Tests::p_values);
        let p_values = of_changes.chain(tested.iter().map(|(p_value, _)| *p_value));
        let limit = discovery_limit(
            p_values.chain(leaks.iter().flatten().map(leaks::Test::p_value)).collect(),
        );

        answer.insights.extend(
            tested
                .into_iter()
                .filter(|(p_value, _)| *p_value <= limit)
                .filter_map(|(_, insight)| insight),
        );
        for ((scope, fleet, is_main), tests) in searched.iter().zip(&tests) {
            let changes = if self.other.is_none() {
                tests.changes(limit, LeastEffect::of(scope.signal))
            } else {
                Vec::new()
            };
            answer
                .insights
                .extend(changes.iter().map(|change| changes::insight(scope, fleet, change)));
            if *is_main {
                let too_small: Vec<_> = tests.too_small().collect();
                let notes = fleet.notes().into_iter().chain(too_little_note(fleet, &too_small));
                answer.notes.extend(notes.map(|note| {
                    if scope.is_one_of_many {
                        Note::OfApp(scope.app.clone(), note.into())
                    } else {
                        note
                    }
                }));
                answer
                    .too_little_data
                    .extend(too_small.into_iter().map(|population| fleet.labels_of(population)));
            }
        }
        answer.insights.extend(
            scopes
                .iter()
                .zip(&leaks)
                .flat_map(|(scope, tests)| leaks::insights(scope, tests, limit)),
        );
        for (app, evidence, tests) in &watched {
            let is_slower =
                |insight: &Insight| matches!(insight.kind, Kind::Regression | Kind::Trend);
            let of_lag = answer
                .insights
                .iter_mut()
                .filter(|each| each.app == **app && each.signal == Signal::Lag.name());
            of_lag
                .filter(|insight| is_slower(insight))
                .try_for_each(|insight| evidence.explain(insight))?;
            answer.insights.extend(evidence.insights(tests, limit));
        }
        answer.insights.sort_by(|a, b| b.affected_ms.cmp(&a.affected_ms).then(a.id.cmp(&b.id)));
        Ok(answer)
    }
}

fn too_little_note(fleet: &Fleet, too_small: &[Population]) -> Option<Note> {
    let version = fleet.releases.names.get(fleet.releases.latest)?.clone();
    let named = too_small.iter().filter(|_| !too_small.contains(&Population::All));
    let populations =
        named.flat_map(|population| fleet.labels_of(*population).into_values()).collect();
    (!too_small.is_empty()).then_some(Note::TooLittleData { version, populations })
}
