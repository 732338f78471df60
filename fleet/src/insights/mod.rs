//! Insights: asks the store for what the analyses need, and turns their findings into sentences.

pub mod budgets;
mod changes;
mod errors;
mod fleet;
mod impostors;
pub mod text;

use crate::analysis::changes::{Cause, Population, Tests};
use crate::analysis::family::{LEAST_SESSIONS, LeastEffect, discovery_limit};
use crate::query::{Condition, Dimension, Filter, Query, Selection, parse_signal};
use crate::store::Store;
use crate::text::{count, label, printable};
use anyhow::Result;
use budgets::Budget;
use fleet::Fleet;
pub use fleet::alike_dimensions;
use loopscope_summary::{Labels, Signal};
use serde::Serialize;
use std::collections::BTreeSet;

/// What to look for, as the user wrote it.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Request {
    /// The one signal to analyse. Default: lag, input, cpu, launch and errors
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
    /// `None` for the default set.
    signal: Option<Signal>,
    budgets: Vec<Budget>,
    latest: Option<String>,
    alike: Vec<Dimension>,
    known: BTreeSet<String>,
}

impl Request {
    /// Checks it against the names of a store's labels.
    pub fn plan(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Plan> {
        Ok(Plan {
            filter: self.selection.resolve(known, now_ms)?,
            signal: self.signal.as_deref().map(parse_signal).transpose()?,
            budgets: self.budgets.iter().map(|text| Budget::parse(text, known)).collect::<Result<_>>()?,
            latest: self.latest.clone(),
            alike: alike_dimensions(&self.alike, known)?,
            known: known.clone(),
        })
    }
}

/// What an insight says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "docs/insights.md defines each")]
pub enum Kind {
    Regression,
    Improvement,
    Trend,
    Impostor,
    Budget,
}

/// Where the two distributions behind an insight are found: conditions as `--where` takes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Evidence {
    /// What both sides share.
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    /// What the earlier side has besides.
    pub before: Vec<String>,
    /// What the later side has besides.
    pub after: Vec<String>,
    /// If given, the earlier side ends and the later begins on this day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
    /// As `--since`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// As `--until`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
}

/// One finding, in the shape of its JSON. Times are milliseconds.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Insight {
    pub id: String,
    pub kind: Kind,
    pub cause: Cause,
    pub app: String,
    pub signal: &'static str,
    pub stat: String,
    pub population: Labels,
    pub before: f64,
    pub after: f64,
    pub interval: [f64; 2],
    pub summary: String,
    pub sessions: [u64; 2],
    pub affected_ms: u64,
    #[serde(flatten)]
    pub details: Details,
    pub synthetic: bool,
    /// The dashboard's path and query for the two distributions.
    pub link: String,
    pub evidence: Evidence,
}

/// The fields that only some insights have.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reference_versions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firmware: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separated_by: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filter: Vec<String>,
    /// The other percentiles that moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<OtherStat>,
}

/// Another percentile that moved with the headline one.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "as in Insight")]
pub struct OtherStat {
    pub stat: &'static str,
    pub before: f64,
    pub after: f64,
    pub interval: [f64; 2],
}

/// The answer, in the shape of its JSON.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Insights {
    /// The version of the JSON's shape.
    pub v: u32,
    /// Whether any of the data is made up.
    pub synthetic: bool,
    /// The most affected time first.
    pub insights: Vec<Insight>,
    /// The populations in which the latest version could not be judged.
    pub too_little_data: Vec<Labels>,
    /// What a reader must know beside the insights, as sentences.
    pub notes: Vec<String>,
}

/// The work on one signal of one app.
#[derive(Clone)]
pub(crate) struct Scope<'a> {
    plan: &'a Plan,
    store: &'a dyn Store,
    app: String,
    signal: Signal,
    /// The plan's filter, and this app.
    filter: Filter,
    /// Whether the store has other apps, so that this one must be named.
    is_one_of_many: bool,
    is_synthetic: bool,
    sessions: u64,
}

impl Scope<'_> {
    fn query(&self, by: Vec<Dimension>) -> Query {
        Query { filter: self.filter.clone(), by, signal: self.signal, with_contexts: false }
    }

    /// How a population is named in a sentence.
    fn name(&self, population: &Labels) -> String {
        let name = match population.iter().next() {
            Some((dimension, value)) if value.to_lowercase().starts_with(dimension) => label(value),
            Some((dimension, value)) => format!("{dimension} {}", label(value)),
            None => "all devices".into(),
        };
        if self.is_one_of_many { format!("{name} in {}", label(&self.app)) } else { name }
    }

    /// An insight with what all have in common. `subject` is what makes it differ from a later one of its kind.
    fn insight(&self, kind: Kind, cause: Cause, population: Labels, subject: &str, mut evidence: Evidence) -> Insight {
        let signal = self.signal.name();
        let identity = serde_json::json!([self.app, kind, cause, signal, population, subject]).to_string();
        let members = population.iter().map(|(dimension, value)| Condition::equals(Dimension::named(dimension), value));
        evidence
            .conditions
            .splice(..0, self.filter.conditions.iter().cloned().chain(members).map(|condition| condition.to_string()));
        let moment = |time_ms: Option<i64>| Some(jiff::Timestamp::from_millisecond(time_ms?).ok()?.to_string());
        (evidence.since, evidence.until) = (moment(self.filter.since_ms), moment(self.filter.until_ms));
        Insight {
            id: format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes())),
            kind,
            cause,
            app: self.app.clone(),
            signal,
            stat: String::new(),
            population,
            before: 0.0,
            after: 0.0,
            interval: [0.0; 2],
            summary: String::new(),
            sessions: [0; 2],
            affected_ms: 0,
            details: Details::default(),
            synthetic: self.is_synthetic,
            link: evidence.link(signal),
            evidence,
        }
    }
}

impl Evidence {
    /// The dashboard's path and query for these two sides.
    pub fn link(&self, signal: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("signal", signal);
        for (name, conditions) in [("where", &self.conditions), ("before", &self.before), ("after", &self.after)] {
            query.extend_pairs(conditions.iter().map(|condition| (name, condition)));
        }
        for (name, moment) in [("split", &self.split), ("since", &self.since), ("until", &self.until)] {
            query.extend_pairs(moment.iter().map(|moment| (name, moment)));
        }
        format!("/sides?{}", query.finish())
    }
}

/// The impostors of every app in the data that `filter` accepts.
pub(crate) fn impostors_in(store: &dyn Store, filter: &Filter) -> Result<Vec<impostors::Impostor>> {
    let plan = Plan { filter: filter.clone(), ..Request::default().plan(&store.label_names()?, 0)? };
    Ok(plan.scopes(store)?.iter().map(impostors::find).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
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

    /// Finds the insights of every app.
    pub fn run(&self, store: &dyn Store) -> Result<Insights> {
        let scopes = self.scopes(store)?;
        let mut answer =
            Insights { v: 1, synthetic: scopes.iter().any(|scope| scope.is_synthetic), ..Insights::default() };
        if scopes.is_empty() {
            answer.notes.push(format!(
                "There is too little data: no {} samples match.",
                self.signal.unwrap_or(Signal::Lag).name()
            ));
        }
        // Tests whose insight, if it has one, is known already; and the fleets in which to search for changes.
        let (mut tested, mut searched) = (Vec::new(), Vec::new());
        for scope in &scopes {
            let impostors = impostors::find(scope)?;
            let fleet = Fleet::load(scope, &impostors)?;
            tested.extend(impostors.iter().map(|impostor| (impostor.split.p_value, None)));
            answer.insights.extend(impostors.iter().map(|impostor| impostor.insight(scope, &fleet)));
            for budget in &self.budgets {
                tested.extend(budget.test(scope, &impostors, &mut answer.notes)?);
            }
            if self.signal.is_none() {
                tested.extend(fleet.errors(scope, &impostors)?.iter().flat_map(|fleet| errors::test(scope, fleet)));
                for signal in [Signal::Input, Signal::Cpu, Signal::Launch] {
                    let scope = Scope { signal, ..scope.clone() };
                    searched.extend(fleet.other_signal(&scope, &impostors)?.map(|fleet| (scope, fleet, false)));
                }
            }
            searched.push((scope.clone(), fleet, true));
        }
        let tests: Vec<_> =
            searched.iter().map(|(_, fleet, _)| Tests::run(&fleet.cells, fleet.releases.compared())).collect();
        let limit = discovery_limit(
            tests.iter().flat_map(Tests::p_values).chain(tested.iter().map(|(p_value, _)| *p_value)).collect(),
        );

        answer
            .insights
            .extend(tested.into_iter().filter(|(p_value, _)| *p_value <= limit).filter_map(|(_, insight)| insight));
        for ((scope, fleet, is_main), tests) in searched.iter().zip(&tests) {
            let changes = tests.changes(limit, LeastEffect::of(scope.signal));
            answer.insights.extend(changes.iter().map(|change| changes::insight(scope, fleet, change)));
            if *is_main {
                let too_small: Vec<_> = tests.too_small().collect();
                let notes = fleet.notes().into_iter().chain(too_little_note(fleet, &too_small));
                answer.notes.extend(
                    notes.map(
                        |note| {
                            if scope.is_one_of_many { format!("{}: {note}", label(&scope.app)) } else { note }
                        },
                    ),
                );
                answer.too_little_data.extend(too_small.into_iter().map(|population| fleet.labels_of(population)));
            }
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
        return Some(format!("There is too little data to compare version {latest} with earlier ones. {rule}"));
    }
    let mut names: Vec<_> = too_small
        .iter()
        .take(MOST_NAMED)
        .flat_map(|population| fleet.labels_of(*population).into_values())
        .map(|name| label(&name))
        .collect();
    names.extend(
        (too_small.len() > MOST_NAMED).then(|| format!("{} more", count((too_small.len() - MOST_NAMED) as u64))),
    );
    (!names.is_empty())
        .then(|| format!("There is too little data to judge version {latest} on {}. {rule}", names.join(", ")))
}
