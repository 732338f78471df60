//! `timing.NAME` works wherever a signal does.

use crate::support::{Folder, hdr, reference, summary};
use serde_json::json;

const TIMING: &str = "timing.openDetails-2";

fn folder() -> Folder {
    let mut summary = summary("s", 0, "A", &[1000]);
    summary["slices"][0]["signals"][TIMING] = json!({"hdr": hdr(&reference(&[240_000; 3]))});
    Folder::with(&[summary])
}

#[test]
fn a_timing_is_exported_under_a_name_that_the_receiver_takes() {
    let folder = folder();
    let export = |signal| {
        ["export", "--signal", signal, "--since", "2026-03-01", "--until", "2026-03-01T00:05"]
    };
    let otlp = folder.json(&export(TIMING)).to_string();
    assert!(otlp.contains(r#""name":"loopscope.timing.openDetails-2""#), "{otlp}");
    let scrape = folder.run(&[&export(TIMING)[..], &["--format", "prometheus"]].concat());
    let count = scrape
        .lines()
        .find(|line| line.starts_with("loopscope_timing_openDetails_2_milliseconds_count"));
    assert!(count.is_some_and(|line| line.ends_with(" 3")), "{scrape}");
    let twins =
        folder.fail(&[&export("timing.a-b,timing.a_b")[..], &["--format", "json"]].concat());
    assert!(twins.contains("one metric in Prometheus"), "{twins}");
}

#[test]
fn a_timing_is_in_the_api_and_the_pages() {
    let folder = folder();
    let server = folder.serve(&[]);
    assert_eq!(
        server.get(&format!("/v1/report?signal={TIMING}"), &[]).json()["groups"][0]["count"],
        3
    );
    let metrics =
        server.get(&format!("/v1/apps/tv-app/metrics?filter[metricType]={TIMING}"), &[]).json();
    let metric = &metrics["metrics"][0];
    assert_eq!(
        (&metric["identifier"], &metric["datasets"][0]["points"][0]["count"]),
        (&json!(TIMING), &json!(3))
    );
    assert!(server.get("/distributions", &[]).body.contains(&format!("<option>{TIMING}</option>")));
    for path in ["/", "/distributions", "/sides"] {
        let page = server.get(&format!("{path}?signal={TIMING}"), &[]);
        assert!(
            page.status == 200 && page.body.contains(&format!("<option selected>{TIMING}<")),
            "{path}"
        );
        assert!(!page.body.contains("samples match"), "{path}");
    }
}
