//! `export`, as its users run it. `tests/export/` at the root reads its figures back from real
//! receivers.

use crate::otlp_receiver::receiver;
use crate::support::{BINARY, Folder, Server, eventually, sample, summary, terminate};
use loopscope::model::time::{HOUR_MS, now_ms};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const ONE_OFF: [&str; 5] = ["export", "--since", "2026-03-01", "--until", "2026-03-01T00:05"];
const SECRET: &str = "s3cret-key";

fn scrape(folder: &Folder, flags: &[&str]) -> String {
    folder.run(&[&ONE_OFF, flags, &["--format", "prometheus"]].concat())
}

#[test]
fn lag_is_weighted_by_its_interval_and_the_times_are_the_reports() {
    let (mut rare, often) =
        (summary("a", 0, "A", &[300_000]), summary("b", 0, "A", &[1000, 1000, 1000, 60_000]));
    rare["probe"] =
        json!({"version": "1", "engine": "js", "sampleIntervalMs": 5000, "sampleRate": 0.5});
    let folder = Folder::with(&[rare, often]);
    let printed = folder.json(&[&ONE_OFF[..], &["--temporality", "delta"]].concat());
    let metrics = printed["resourceMetrics"][0]["scopeMetrics"][0]["metrics"].as_array().unwrap();
    let (lag, report) =
        (&metrics[0]["exponentialHistogram"]["dataPoints"][0], &folder.report(&[])[0]);
    let counts =
        lag["positive"]["bucketCounts"].as_array().unwrap().iter().filter(|count| *count != "0");
    assert_eq!(
        json!([lag["count"], counts.collect::<Vec<_>>()]),
        json!(["9000", ["3000", "1000", "5000"]])
    );
    assert_eq!((&lag["max"], &report["observedMs"]), (&report["max"], &json!(9000)));
    let text = scrape(&folder, &[]);
    for (metric, (name, ms)) in metrics[1..5].iter().zip([
        ("observed", 9000),
        ("busy", 6000),
        ("hang", 5000),
        ("represented", 14_000),
    ]) {
        assert_eq!(metric["name"], format!("loopscope.{name}"));
        assert_eq!(metric["sum"]["dataPoints"][0]["asInt"], ms.to_string());
        assert_eq!(sample(&text, &format!("loopscope_{name}_milliseconds_total")), f64::from(ms));
    }
    assert!(!folder.path("loopscope-export.json").exists());
    assert_eq!(folder.json(&["export"]), json!({"resourceMetrics": []}));
}

#[test]
fn engines_and_synthetic_data_stay_apart_also_in_the_overflow_and_labels_stay_text() {
    let with = |session: &str, model, engine, synthetic, samples| {
        let mut summary = summary(session, 0, model, &vec![1000; samples]);
        summary["slices"][0]["signals"]["cpu"] = summary["slices"][0]["signals"]["lag"].clone();
        (summary["probe"]["engine"], summary["tags"]) =
            (json!(engine), json!({"synthetic": synthetic}));
        summary
    };
    let folder = Folder::with(&[
        with("a", "x\"} 1\nup{a=\"\\", "wasm", "no", 8),
        with("b", "B", "wasm", "no", 1),
        with("c", "B", "js", "no", 2),
        with("d", "B", "js", "true", 4),
    ]);
    let text = scrape(
        &folder,
        &["--by", "model", "--signal", "cpu,lag", "--max-series", "1", "--prefix", "tv.perf"],
    );
    let counts: Vec<_> = text.lines().filter(|line| line.contains("_count{")).collect();
    let expected = [
        r#"tv_perf_cpu_milliseconds_count{engine="js",otel_metric_overflow="true"} 2"#,
        r#"tv_perf_cpu_milliseconds_count{engine="js",otel_metric_overflow="true",synthetic="true"} 4"#,
        r#"tv_perf_cpu_milliseconds_count{engine="wasm",model="x\"} 1\nup{a=\"\\"} 8"#,
        r#"tv_perf_cpu_milliseconds_count{engine="wasm",otel_metric_overflow="true"} 1"#,
        r#"tv_perf_lag_milliseconds_count{model="x\"} 1\nup{a=\"\\"} 8000"#,
        r#"tv_perf_lag_milliseconds_count{otel_metric_overflow="true"} 3000"#,
        r#"tv_perf_lag_milliseconds_count{otel_metric_overflow="true",synthetic="true"} 4000"#,
    ];
    assert_eq!(counts, expected);
    assert_eq!(
        sample(&scrape(&folder, &["--where", "engine=wasm"]), "loopscope_lag_milliseconds_count"),
        9000.0
    );
}

#[test]
fn the_standard_variables_configure_it_and_no_output_has_their_secrets() {
    let folder = Folder::with(&[summary("s", 0, "A", &[1000])]);
    let (url, posts) =
        receiver(&[&format!("400\n\nno quota for {SECRET} at /{SECRET}-path/v1/metrics\x1b[2J")]);
    let run = |flags: &[&str], headers: &str| {
        let mut command = folder.command(BINARY);
        command
            .args(ONE_OFF)
            .args(["--state", "state.json", "--log-level", "debug"])
            .args(flags)
            .envs([
                ("OTEL_EXPORTER_OTLP_ENDPOINT", &*format!("{url}/{SECRET}-path/")),
                ("OTEL_EXPORTER_OTLP_HEADERS", "unused=1"),
                ("OTEL_EXPORTER_OTLP_METRICS_HEADERS", headers),
                ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip"),
                ("OTEL_SERVICE_NAME", "living-room"),
            ]);
        let output = command.output().unwrap();
        let state = std::fs::read(folder.path("state.json")).unwrap_or_default();
        let all = String::from_utf8([output.stdout, output.stderr, state].concat()).unwrap();
        assert!(!all.contains(SECRET) && !all.contains('\x1b'), "{all}");
        all
    };
    let headers = format!("dd-api-key={SECRET}, x-team=a%2Cb");
    assert!(run(&[], &headers).contains("400 Bad Request: no quota for [hidden]"));
    let post = posts.try_recv().unwrap();
    assert!(
        post.head.starts_with(&format!("post /{SECRET}-path/v1/metrics "))
            && !post.head.contains("unused")
    );
    for header in [
        &format!("dd-api-key: {SECRET}"),
        "x-team: a,b",
        "content-type: application/x-protobuf",
        "gzip",
    ] {
        assert!(post.head.contains(header), "{}", post.head);
    }
    assert!(
        post.histograms().len() == 1 && String::from_utf8_lossy(&post.body).contains("living-room")
    );
    assert!(run(&["--temporality", "cumulative"], &headers).contains("Datadog takes only"));
    assert!(run(&[], SECRET).contains("OTEL_EXPORTER_OTLP_METRICS_HEADERS must be KEY=VALUE"));
    assert!(run(&[], &format!("a={SECRET}%0A")).contains("an HTTP header cannot have"));
    assert!(run(&["--endpoint", SECRET], "").contains("--endpoint must be a URL"));
    assert!(run(&["--help"], &headers).contains("--settle"));
}

#[test]
fn a_wrong_request_is_explained() {
    let folder = Folder::with(&[]);
    for (flags, advice) in [
        (&["--by", "partner"][..], "as context.partner or tags.partner"),
        (&["--where", "screen!=home"], "as context.screen or tags.screen"),
        (&["--by", "session"], "new series without end"),
        (&["--by", "tags.a-b,tags.a_b"], "one label in Prometheus"),
        (&["--signal", "lagg"], "there is no signal"),
        (&["--interval", "1500ms"], "whole seconds"),
        (&["--prefix", "a b"], "--prefix must"),
        (&["--until", "1h"], "--until needs --since"),
        (&["--since", "2000-01-01"], "a longer --interval"),
    ] {
        let message = folder.fail(&[&["export", "--format", "json"], flags].concat());
        assert!(message.contains(advice), "{message}");
    }
    assert!(folder.fail(&["export"]).contains("say where the figures go"));
    std::fs::write(folder.path("notes.txt"), "mine").unwrap();
    assert!(
        folder
            .fail(&["export", "--listen", "127.0.0.1:0", "--state", "notes.txt"])
            .contains("is not the state")
    );
    assert_eq!(std::fs::read(folder.path("notes.txt")).unwrap(), b"mine");
}

#[test]
fn as_a_service_it_is_scraped_with_the_token_runs_alone_and_ends_cleanly() {
    let mut recent = summary("s", 0, "A", &[1000]);
    recent["start"] = json!(now_ms() - HOUR_MS);
    let folder = Folder::with(&[recent]);
    let flags = ["export", "--listen", "127.0.0.1:0", "--state", "state.json"];
    let (url, _posts) = receiver(&[]);
    folder.run(&["export", "--state", "state.json", "--endpoint", &url, "--since", "2h"]);
    let mut command = folder.command(BINARY);
    command
        .args(flags)
        .args(["--log-level", "info"])
        .envs([("LOOPSCOPE_TOKEN", "secret"), ("LOOPSCOPE_LOG_FORMAT", "json")]);
    let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = line.strip_prefix("Metrics: ").unwrap().replace("/metrics", "");
    let mut server = Server::at(process, url);
    assert_eq!(
        [server.get("/healthz", &[]).status, server.get("/metrics", &[]).status],
        [200, 401]
    );
    let scrape = || server.get("/metrics", &[("Authorization", "Bearer secret")]).body;
    eventually(|| scrape().contains("loopscope_observed_milliseconds_total 1000\n"));
    assert!(sample(&scrape(), "loopscope_exporter_done_until_seconds") > 1_772_323_200.0);
    assert!(folder.fail(&flags).contains("another export is using state.json"));
    terminate(&server.process);
    let log = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        server.process.wait().unwrap().success() && events.last().unwrap()["message"] == "stopped",
        "{log}"
    );
}
