//! "The app or the device?", and that `cpu` never crosses engines.

use crate::scenario::fleet;
use serde_json::json;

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
    assert_eq!(sides.matches("fine, wasm").count(), 2, "{sides}");
}
