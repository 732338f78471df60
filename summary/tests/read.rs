//! What readers accept.

use loopscope_summary::{Dropped, Summary};
use serde_json::{Value, json};

fn least_summary() -> Value {
    json!({"v": 1, "session": "9f2c41d07be35a68", "seq": 3, "start": 1760000000000u64, "durationMs": 5000,
        "app": {"name": "tv-app", "version": "2.4.0"},
        "probe": {"version": "0.1.0", "engine": "wasm", "sampleIntervalMs": 1000},
        "slices": [{"context": {}, "activeMs": 5000, "signals": {"lag": {"hdr": "HISTF"}}}]})
}

#[test]
fn optional_fields_take_their_defaults() {
    let summary: Summary = serde_json::from_value(least_summary()).unwrap();
    assert_eq!(
        (summary.sent, summary.probe.sample_rate, summary.dropped),
        (None, 1.0, Dropped::default())
    );
    assert!(summary.tags.is_empty() && summary.device.is_empty());
}

#[test]
fn unknown_fields_and_signals_are_ignored() {
    let mut newer = least_summary();
    newer["future"] = json!([1]);
    newer["slices"][0]["signals"]["future"] = json!({"shape": "other"});
    newer["slices"][0]["signals"]["timing.search"] = json!({"hdr": "HISTF"});
    let summary: Summary = serde_json::from_value(newer).unwrap();
    let signals: Vec<_> = summary.slices[0].signals.0.iter().map(|(name, _)| name).collect();
    assert_eq!(signals, ["lag", "timing.search"]);
}

#[test]
fn what_is_written_reads_back() {
    let summary: Summary = serde_json::from_value(least_summary()).unwrap();
    assert_eq!(
        serde_json::from_str::<Summary>(&serde_json::to_string(&summary).unwrap()).unwrap(),
        summary
    );
}
