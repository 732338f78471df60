//! Signatures and logs in the shapes of App Store Connect's `diagnosticSignatures` and `logs`.

use crate::answers::hangs::logs::{Detail, Log};
use crate::answers::hangs::signatures::{Ranking, Signature};
use crate::answers::hangs::tree::Node;
use crate::answers::hangs::trend::Trend;
use serde_json::{Value, json};

/// `logs_link` gives the URL of a signature's logs.
pub fn signatures(
    ranking: &Ranking,
    limit: usize,
    logs_link: impl Fn(&Signature) -> String,
) -> Value {
    let resource = |signature: &Signature| {
        let direction = match signature.trend {
            Trend::New | Trend::Up => "UP",
            Trend::Down => "DOWN",
            Trend::Steady | Trend::Unknown => "UNDEFINED",
        };
        let references = signature
            .references
            .iter()
            .map(|each| json!({ "version": each.version, "value": each.rate }));
        let mut resource = json!({
            "type": "diagnosticSignatures",
            "id": signature.id,
            "attributes": {
                "diagnosticType": "HANGS",
                "signature": signature.signature,
                "weight": signature.weight,
                "place": signature.symbol.place(),
                "blockedMs": signature.blocked_ms,
                "rate": signature.rate,
                "sessions": signature.sessions,
                "sources": signature.sources,
                "insight": {
                    "insightType": "TREND",
                    "direction": direction,
                    "referenceVersions": references.collect::<Vec<_>>(),
                },
            },
            "relationships": { "logs": { "links": { "related": logs_link(signature) } } },
        });
        if let Some(lines) = &signature.source_lines {
            resource["attributes"]["sourceLines"] = json!(lines);
        }
        resource
    };
    json!({
        "data": ranking.signatures.iter().map(resource).collect::<Vec<_>>(),
        "meta": {
            "paging": { "total": ranking.total, "limit": limit },
            "sessions": ranking.sessions,
            "oneIn": ranking.one_in,
            "blockedMs": ranking.blocked_ms,
            "unattributedMs": ranking.unattributed_ms,
            "otherMs": ranking.other_ms,
            "namelessMs": ranking.nameless_ms,
            "scripts": ranking.scripts,
            "unusedMaps": ranking.unused_maps,
            "synthetic": ranking.synthetic,
            "areTrendsTested": ranking.are_trends_tested,
        },
    })
}

fn frame(node: &Node) -> Value {
    let mut frame = json!({
        "symbolName": node.symbol.title(),
        "rawFrame": node.symbol.to_string(),
        "sampleCount": node.blocked_ms,
        "isBlameFrame": node.is_blamed,
        "subFrames": node.children.iter().map(frame).collect::<Vec<_>>(),
    });
    if !node.symbol.file.is_empty() {
        frame["fileName"] = json!(node.symbol.file);
    }
    if let Some(line) = node.symbol.line {
        frame["lineNumber"] = json!(line.to_string());
    }
    frame
}

fn log(log: &Log) -> Value {
    let mut metadata = json!({
        "event": "hang",
        "eventDetail": format!("blocked for {} ms", log.blocked_ms),
        "session": log.session,
        "timeMs": log.time_ms,
        "labels": log.labels,
        "context": log.context,
    });
    let fields = [
        ("bundleId", "app"),
        ("appVersion", "version"),
        ("buildVersion", "build"),
        ("osVersion", "firmware"),
        ("deviceType", "model"),
        ("platformArchitecture", "chipset"),
    ];
    for (field, label) in fields {
        if let Some(value) = log.labels.get(label) {
            metadata[field] = json!(value);
        }
    }
    let roots: Vec<_> = log.tree.iter().map(frame).collect();
    json!({
        "diagnosticMetaData": metadata,
        "callStackTree": [{
            "callStackPerThread": false,
            "callStacks": [{ "callStackRootFrames": roots }],
        }],
    })
}

/// The logs of one signature. A frame's `sampleCount` is milliseconds.
pub fn logs(detail: &Detail) -> Value {
    let logs: Vec<_> = detail.logs.iter().map(log).collect();
    json!({
        "version": "1.0.0",
        "productData": [{
            "signatureId": detail.signature.id,
            "diagnosticInsights": [],
            "diagnosticLogs": logs,
        }],
    })
}
