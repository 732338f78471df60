//! "The app or the device?", and that `cpu` never crosses engines.

use crate::scenario::{fleet, stalled};
use crate::support::Folder;
use loopscope::model::histogram::Histogram;
use loopscope::model::record::{Record, RecordSlice};
use loopscope::model::signal::Signal;
use serde_json::{Value, json};

#[test]
fn lag_on_a_slow_cpu_is_the_device_and_on_a_usual_one_the_app() {
    let folder = fleet(200, |s| {
        let kinds = [
            ("fine", 10.0, 1.0),
            ("fine", 10.0, 1.0),
            ("busy", 90.0, 1.0),
            ("hot", 90.0, 3.0),
            ("js", 90.0, 3.0),
        ];
        let (model, lag_ms, cpu_ms) = kinds[s.number % 5];
        (s.model, s.median_ms, s.cpu_ms) = (model, lag_ms, Some(cpu_ms));
        if model == "js" {
            s.more =
                json!({"probe": {"version": "0.1.0", "engine": "js", "sampleIntervalMs": 1000}});
        }
    });
    let server = folder.serve(&[]);
    let assess = |model| server.get(&format!("/v1/resources?where=model%3D{model}"), &[]).json();
    assert_eq!(
        ["fine", "busy", "hot", "js", "none"].map(|model| assess(model)["verdict"].clone()),
        ["healthy", "app", "device", "unknown", "unknown"]
    );
    let resources = &assess("hot")["resources"];
    assert!((resources[1]["saturation"][0]["value"].as_f64().unwrap() - 3.0).abs() < 0.05);
    assert_eq!(
        [&resources[0]["errors"], &resources[2]["saturation"], &resources[3]["utilisation"]],
        [&json!([]); 3]
    );
    assert!(
        server
            .get("/resources?where=model%3Dhot", &[])
            .body
            .contains("The device, at least in part")
    );

    let engines: Vec<_> = folder
        .report(&["--signal", "cpu", "--sort", "key"])
        .iter()
        .map(|group| group["key"]["engine"].clone())
        .collect();
    assert_eq!(engines, ["js", "wasm"]);
    let metrics = server
        .get("/v1/apps/tv-app/metrics?filter[metricType]=cpu&filter[deviceType]=all_devices", &[])
        .json();
    let datasets = metrics["metrics"][0]["datasets"].as_array().unwrap().iter();
    let medians = datasets.filter(|each| each["filterCriteria"]["percentile"] == "p50");
    let by_engine =
        medians.map(|each| json!([each["filterCriteria"]["engine"], each["points"][0]["count"]]));
    assert_eq!(by_engine.collect::<Vec<_>>(), [json!(["js", 40]), json!(["wasm", 160])]);
    assert!(
        server.get("/distributions?signal=cpu", &[]).body.contains("Distribution of cpu on wasm")
    );
    let sides = server.get("/sides?signal=cpu&before=model%3Dfine&after=model!%3Dfine", &[]).body;
    assert!(sides.contains("Before: model fine; wasm"), "{sides}");
    assert!(sides.split("After: model").nth(1).unwrap().contains("; wasm"), "{sides}");
}

#[test]
fn a_page_that_freezes_for_8_percent_of_the_time_is_not_healthy() {
    let folder = fleet(60, |s| s.more = stalled(0.08, 2000.0));
    let answer = folder.serve(&[]).get("/v1/resources", &[]).json();
    assert_eq!(answer["verdict"], "unknown");
    assert!(answer["summary"].as_str().unwrap().contains("288 s an hour"), "{answer}");
}

#[test]
fn a_model_that_became_slow_is_told_from_one_that_always_was() {
    let folder = fleet(1200, |s| {
        let (is_late, is_bad_day) = (s.time >= 0.6, (0.3..0.35).contains(&s.time));
        let (model, lag_ms, cpu_ms) = match s.number % 4 {
            0 => ("always", 90.0, 3.0),
            1 if is_late => ("hot", 90.0, 1.5),
            1 => ("hot", 10.0, 0.8),
            2 => ("heavier", if is_late { 90.0 } else { 10.0 }, 1.0),
            _ => ("one-day", if is_bad_day { 60.0 } else { 10.0 }, 1.0),
        };
        (s.model, s.median_ms) = (model, lag_ms);
        s.cpu_ms = Some(s.dice.log_normal(cpu_ms, 0.05));
        s.version = if is_late { "2.0" } else { "1.0" };
    });
    let server = folder.serve(&[]);
    let assess = |query: &str| {
        let answer = server.get(&format!("/v1/resources?where=model%3D{query}"), &[]).json();
        let changes = answer["changes"].as_array().unwrap().iter();
        let changes: Value = changes.map(|each| json!([each["signal"], each["date"]])).collect();
        json!([answer["verdict"], answer["history"], changes])
    };
    let [lag, cpu] = ["lag", "cpu"].map(|signal| [signal, "2026-03-13"]);
    assert_eq!(assess("always"), json!(["device", "steady", []]));
    assert_eq!(assess("one-day"), json!(["healthy", "steady", []]));
    assert_eq!(assess("hot"), json!(["device", "became-slower", [lag, cpu]]));
    for selection in ["", "&since=2026-03-13", "&where=version%3D2.0"] {
        let answer = assess(&format!("heavier{selection}"));
        assert_eq!(answer, json!(["app", "became-slower", [lag]]), "{selection}");
    }
}

#[test]
fn cpu_is_not_compared_with_another_app() {
    let folder = fleet(200, |s| {
        let is_other = s.number % 2 == 0;
        (s.median_ms, s.cpu_ms) = (90.0, Some(if is_other { 1.0 } else { 3.0 }));
        if is_other {
            s.more = json!({"app": {"name": "other", "version": "1.0"}});
        }
    });
    let answer = folder.serve(&[]).get("/v1/resources?where=app%3Dtv-app", &[]).json();
    assert_eq!(answer["verdict"], "unknown");
}

#[test]
fn a_large_population_is_compared_by_a_sample_and_that_is_said() {
    let folder = Folder::new();
    let record = |number: u32| Record {
        session: number.to_string(),
        labels: [("model".into(), "A".into())].into(),
        sample_interval_ms: 1000,
        sample_rate: 1.0,
        slices: vec![RecordSlice {
            signals: vec![(Signal::Lag, Histogram::of_ms([1.0]))],
            ..RecordSlice::default()
        }],
        ..Record::default()
    };
    folder.store().insert(&(0..10_001).map(record).collect::<Vec<_>>()).unwrap();
    let summary = folder.serve(&[]).get("/v1/resources", &[]).json()["summary"].to_string();
    assert!(summary.contains("one session in 2 of a large group"), "{summary}");
}
