//! Gathers insights into problems: one for each underlying change.

use super::insight::{Insight, Kind};
use super::scope::hash;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

/// What kind of harm a symptom is, in the order in which they give a problem its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub enum Harm {
    Slowness,
    Crashes,
    Errors,
}

/// Where a change stands among the versions, the firmwares or the days.
pub struct Event {
    /// Which of those.
    pub axis: &'static str,
    /// Where it may have happened.
    pub span: Range<u32>,
    /// The version, the firmware or the date.
    pub name: String,
    pub harm: Harm,
    /// Those that it affects.
    pub models: BTreeSet<u32>,
}

/// An insight, and what it may share with others.
pub struct Symptom {
    pub insight: Insight,
    /// Its place among the symptoms of one harm: the least is the main one.
    rank: usize,
    event: Option<Event>,
}

impl Symptom {
    /// One of the problem that all insights of its kind and app with this `identity` share.
    pub fn of_problem(insight: Insight, identity: &Value) -> Self {
        let problem = hash(&json!(["problem", insight.app, insight.kind, identity]));
        Self { insight: Insight { problem, ..insight }, rank: 0, event: None }
    }

    /// One of a change. Its problem has no population in its id, since that is found more exactly
    /// as data arrives.
    pub fn of_change(insight: Insight, rank: usize, event: Event) -> Self {
        let is_better = insight.kind == Kind::Improvement;
        let (app, env) = (&insight.app, insight.population.get("env"));
        // Whatever happened on a day, it was one thing.
        let harm = (event.axis != "day").then_some(event.harm);
        let problem = hash(&json!(["problem", app, env, is_better, event.axis, event.name, harm]));
        Self { insight: Insight { problem, ..insight }, rank, event: Some(event) }
    }

    /// One release can bring two problems, if it harms different sets in different ways.
    fn shares_cause_with(&self, other: &Self) -> bool {
        let (one, two) = (&self.insight, &other.insight);
        let are_related = |(a, b): (&Event, &Event)| {
            let is_same_time =
                a.axis == b.axis && a.span.start < b.span.end && b.span.start < a.span.end;
            is_same_time && (a.harm == b.harm || !a.models.is_disjoint(&b.models))
        };
        let context = |each: &Insight| {
            (each.app.clone(), each.population.get("env").cloned(), each.kind == Kind::Improvement)
        };
        one.problem == two.problem
            || self.event.as_ref().zip(other.event.as_ref()).is_some_and(are_related)
                && context(one) == context(two)
    }
}

/// The insights of `symptoms` in the order of [`super::Insights::insights`], each with the id of
/// its problem's main symptom.
pub fn gather(mut symptoms: Vec<Symptom>) -> Vec<Insight> {
    symptoms.sort_by_cached_key(|Symptom { insight, rank, event }| {
        let harm = event.as_ref().map(|event| event.harm);
        (harm, *rank, Reverse(insight.affected_ms), insight.id.clone())
    });
    let mut problems: Vec<Vec<Symptom>> = Vec::new();
    for symptom in symptoms {
        let is_related = |all: &&mut Vec<_>| all.iter().any(|each| symptom.shares_cause_with(each));
        match problems.iter_mut().find(is_related) {
            Some(problem) => problem.push(symptom),
            None => problems.push(vec![symptom]),
        }
    }
    problems.sort_by_cached_key(|problem| {
        let affected_ms = problem.iter().map(|symptom| symptom.insight.affected_ms).max();
        (Reverse(affected_ms), problem[0].insight.id.clone())
    });
    let with_one_id = |symptoms: Vec<Symptom>| {
        let id = symptoms[0].insight.problem.clone();
        symptoms.into_iter().map(move |each| Insight { problem: id.clone(), ..each.insight })
    };
    problems.into_iter().flat_map(with_one_id).collect()
}
