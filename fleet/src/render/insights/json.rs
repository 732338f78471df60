//! Insights in the shape of their JSON.

use super::links::{link, signature_link};
use super::notes::note;
use super::sentences::summary;
use crate::answers::insights::{Details, Evidence, Grown, Insight, Insights, Kind};
use crate::stats::changes::Cause;
use loopscope_summary::Labels;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InsightJson<'a> {
    id: &'a str,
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

/// The whole answer.
pub fn json(answer: &Insights) -> Value {
    serde_json::json!({
        "v": 1,
        "synthetic": answer.synthetic,
        "insights": answer.insights.iter().map(insight_json).collect::<Vec<_>>(),
        "tooLittleData": answer.too_little_data,
        "notes": answer.notes.iter().map(note).collect::<Vec<_>>(),
    })
}
