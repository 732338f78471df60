//! An app's metrics as JSON, after the resources of Apple's Power and Performance API.

use super::insights::{insight_json, note};
use crate::answers::insights::Insight;
use crate::answers::metrics::{Findings, Metrics};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// The body of the reply.
pub fn json(metrics: &Metrics) -> Value {
    let mut body = json!({
        "v": 1,
        "app": metrics.app,
        "latestVersion": metrics.latest_version,
        "versions": metrics.versions,
        "synthetic": metrics.synthetic,
        "insights": metrics.insights.as_ref().map(findings),
        "omittedDevices": metrics.omitted_devices,
        "metrics": metrics.metrics,
    });
    if let Value::Object(fields) = &mut body {
        fields.retain(|_, value| !value.is_null());
    }
    body
}

fn findings(findings: &Findings) -> Value {
    let list = |insights: &[Insight]| json!(insights.iter().map(insight_json).collect::<Vec<_>>());
    let mut seen = BTreeSet::new();
    let notes = findings.notes.iter().map(note).filter(|note| seen.insert(note.clone()));
    json!({
        "regressions": list(&findings.regressions),
        "trendingUp": list(&findings.trending_up),
        "others": list(&findings.others),
        "notes": notes.collect::<Vec<_>>(),
    })
}
