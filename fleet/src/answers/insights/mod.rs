//! Insights: asks the store for what the analyses need, and turns their findings into sentences.

pub mod budgets;
mod changes;
mod errors;
mod fleet;
mod hangs;
mod impostors;
mod insight;
mod leaks;
mod scope;
pub mod text;

use crate::model::query::{Condition, Dimension, Filter, Query, Selection, parse_signal};
use crate::model::signal::Signal;
use crate::model::text::{count, label, printable};
use crate::stats::changes::{Population, Tests};
use crate::stats::significance::{LEAST_SESSIONS, LeastEffect, discovery_limit};
use crate::store::Store;
use anyhow::{Result, anyhow};
use budgets::Budget;
use fleet::Fleet;
pub use fleet::alike_dimensions;
pub use hangs::Grown;
use hangs::Watched;
pub use insight::{Details, Evidence, Insight, Insights, Kind, OtherStat};
use scope::Scope;
use std::collections::BTreeSet;

/// What is analysed beside the signals that have histograms.
pub const OTHER_SIGNALS: [&str; 3] = [errors::SIGNAL, leaks::SIGNAL, hangs::SIGNAL];

/// What to look for, as the user wrote it.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Request {
    /// The one signal to analyse. Default: lag, input, cpu, launch, errors, memory and hangs
    #[arg(long, value_name = "NAME")]
    pub signal: Option<String>,
    /// A budget to check, such as "p90 on home under 100 ms"
    #[arg(long = "budget", value_name = "BUDGET")]
    pub budgets: Vec<String>,
    /// The version to judge. Default: the newest that has enough sessions and was not rolled back
    #[arg(long, value_name = "VERSION")]
    pub latest: Option<String>,
    /// What must be alike in a comparison, beside the device. Default: every context label
    #[arg(long, value_name = "DIM[,DIM]", value_delimiter = ',')]
    pub alike: Vec<String>,
    /// Which data.
    #[command(flatten)]
    pub selection: Selection,
}

/// A request that was checked against a store.
pub struct Plan {
    filter: Filter,
    /// `None` for the default set, and for `other`.
    signal: Option<Signal>,
    /// The one of [`OTHER_SIGNALS`] that was asked for.
    other: Option<&'static str>,
    budgets: Vec<Budget>,
    latest: Option<String>,
    alike: Vec<Dimension>,
    known: BTreeSet<String>,
}

impl Request {
    /// Checks it against the names of a store's labels.
    pub fn plan(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Plan> {
        let name = self.signal.as_deref().map(str::trim);
        let other = OTHER_SIGNALS
            .into_iter()
            .find(|other| name.is_some_and(|name| name.eq_ignore_ascii_case(other)));
        let signal = name.filter(|_| other.is_none()).map(parse_signal).transpose();
        Ok(Plan {
            filter: self.selection.resolve(known, now_ms)?,
            signal: signal.map_err(|error| anyhow!("{error}, {}", OTHER_SIGNALS.join(", ")))?,
            other,
            budgets: self
                .budgets
                .iter()
                .map(|text| Budget::parse(text, known))
                .collect::<Result<_>>()?,
            latest: self.latest.clone(),
            alike: alike_dimensions(&self.alike, known)?,
            known: known.clone(),
        })
    }
}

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
            v: 1,
            synthetic: scopes.iter().any(|scope| scope.is_synthetic),
            ..Insights::default()
        };
        if scopes.is_empty() {
            answer.notes.push(format!(
                "There is too little data: no {} samples match.",
                self.signal.unwrap_or(Signal::Lag).name()
            ));
        }
        // Tests whose insight, if it has one, is known already; and the fleets in which to search for changes.
        let (mut tested, mut searched, mut watched) = (Vec::new(), Vec::new(), Vec::new());
        for scope in &scopes {
            let impostors = impostors::find(scope)?;
            let fleet = Fleet::load(scope, &impostors)?;
            tested.extend(impostors.iter().map(|impostor| (impostor.split.p_value, None)));
            let told =
                impostors.iter().filter(|impostor| !impostor.is_echo && self.other.is_none());
            answer.insights.extend(told.map(|impostor| impostor.insight(scope, &fleet)));
            for budget in &self.budgets {
                tested.extend(budget.test(scope, &impostors, &mut answer.notes)?);
            }
            if self.includes(errors::SIGNAL) {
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
                && (self.includes(scope.signal.name()) || self.includes(hangs::SIGNAL))
            {
                let evidence = Watched::load(scope, &fleet, &impostors)?;
                let tests =
                    if self.includes(hangs::SIGNAL) { evidence.tests() } else { Vec::new() };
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
            .filter(|_| self.includes(leaks::SIGNAL))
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
                        format!("{}: {note}", label(&scope.app))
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

fn too_little_note(fleet: &Fleet, too_small: &[Population]) -> Option<String> {
    const MOST_NAMED: usize = 5;
    let latest = printable(fleet.releases.names.get(fleet.releases.latest)?);
    let rule = format!("A verdict needs {LEAST_SESSIONS} comparable sessions on each side.");
    if too_small.contains(&Population::All) {
        return Some(format!(
            "There is too little data to compare version {latest} with earlier ones. {rule}"
        ));
    }
    let mut names: Vec<_> = too_small
        .iter()
        .take(MOST_NAMED)
        .flat_map(|population| fleet.labels_of(*population).into_values())
        .map(|name| label(&name))
        .collect();
    names.extend(
        (too_small.len() > MOST_NAMED)
            .then(|| format!("{} more", count((too_small.len() - MOST_NAMED) as u64))),
    );
    (!names.is_empty()).then(|| {
        format!(
            "There is too little data to judge version {latest} on {}. {rule}",
            names.join(", ")
        )
    })
}
