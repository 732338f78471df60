//! Insights in the shape of their JSON.

use super::links::{link, signature_link};
use super::notes::note;
use super::problems::{affected_ms, sessions, title};
use super::sentences::summary;
use crate::answers::insights::{BudgetResult, Details, Evidence, Grown, Insight, Insights, Kind};
use crate::stats::changes::Cause;
use loopscope_summary::Labels;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InsightJson<'a> {
    id: &'a str,
    problem: &'a str,
    kind: Kind,
    cause: Cause,
    app: &'a str,
    signal: &'a str,
    stat: &'a str,
    population: &'a Labels,
    before: f64,
    after: f64,
    interval: [f64; 2],
    summary: String,
    sessions: [u64; 2],
    affected_ms: u64,
    #[serde(flatten)]
    details: &'a Details,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    signatures: Vec<GrownJson<'a>>,
    synthetic: bool,
    link: String,
    evidence: &'a Evidence,
}

#[derive(Serialize)]
struct GrownJson<'a> {
    #[serde(flatten)]
    grown: &'a Grown,
    link: String,
}

/// One insight.
pub fn insight_json(insight: &Insight) -> impl Serialize {
    let linked = |grown| GrownJson { grown, link: signature_link(insight, grown) };
    InsightJson {
        id: &insight.id,
        problem: &insight.problem,
        kind: insight.kind,
        cause: insight.cause,
        app: &insight.app,
        signal: &insight.signal,
        stat: &insight.stat,
        population: &insight.population,
        before: insight.before,
        after: insight.after,
        interval: insight.interval,
        summary: summary(insight),
        sessions: insight.sessions,
        affected_ms: insight.affected_ms,
        details: &insight.details,
        signatures: insight.signatures.iter().map(linked).collect(),
        synthetic: insight.synthetic,
        link: link(insight),
        evidence: &insight.evidence,
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// One problem, from its symptoms.
fn problem_json(symptoms: &[Insight]) -> Value {
    let Insight { problem, kind, cause, app, population, details, .. } = &symptoms[0];
    let signature = symptoms.iter().find_map(|symptom| symptom.signatures.first());
    without_nulls(json!({
        "id": problem,
        "title": title(symptoms),
        "kind": kind,
        "cause": cause,
        "app": app,
        "population": population,
        "version": details.version,
        "firmware": details.firmware,
        "since": details.since,
        "sessions": sessions(symptoms),
        "affectedMs": affected_ms(symptoms),
        "signature": signature.map(|grown| &grown.name),
        "insights": symptoms.iter().map(|symptom| &symptom.id).collect::<Vec<_>>(),
    }))
}

fn budget_json(result: &BudgetResult) -> Value {
    without_nulls(json!({
        "budget": result.budget,
        "app": result.app,
        "status": result.status,
        "signal": result.measure.name(),
        "stat": result.figure.name(),
        "unit": result.figure.unit().unwrap_or("ms"),
        "limit": result.limit,
        "value": result.value,
        "interval": result.interval,
        "versions": result.versions,
    }))
}

/// The whole answer.
pub fn json(answer: &Insights) -> Value {
    json!({
        "v": 1,
        "synthetic": answer.synthetic,
        "problems": answer.problems().map(problem_json).collect::<Vec<_>>(),
        "budgets": answer.budgets.iter().map(budget_json).collect::<Vec<_>>(),
        "insights": answer.insights.iter().map(insight_json).collect::<Vec<_>>(),
        "tooLittleData": answer.too_little_data,
        "notes": answer.notes.iter().map(note).collect::<Vec<_>>(),
    })
}
