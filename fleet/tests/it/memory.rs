//! `loopscope memory`, and leaks in `insights`.

use crate::support::{Folder, summary};
use serde_json::{Value, json};

const HOME: usize = 0;
const PLAYER: usize = 1;

fn with_evidence(session: &str, evidence: Value) -> Value {
    let mut summary = summary(session, 0, "A", &[1000]);
    summary["device"]["browser"] = json!("Chromium 69");
    summary["plugins"] = json!({"memory": evidence});
    summary
}

/// Twelve sessions of an hour. `at` gives the screen and the floor in MB for each minute.
fn sessions(version: &str, at: impl Fn(f64) -> (usize, f64)) -> Vec<Value> {
    many_sessions(12, version, at)
}

fn many_sessions(count: u64, version: &str, at: impl Fn(f64) -> (usize, f64)) -> Vec<Value> {
    let session = |seed: u64| {
        let mut dice = fastrand::Rng::with_seed(seed);
        let point = |step: u32| {
            let (screen, mb) = at(f64::from(step) / 6.0);
            json!([
                step * 10_000,
                screen,
                ((mb + f64::from(step % 3) * 8.0 + dice.f64()) * 1e6).round()
            ])
        };
        let heap: Vec<_> = (0..360).map(point).collect();
        let evidence = json!({"contexts": [{"screen": "home"}, {"screen": "player"}], "heapLimit": 400e6,
            "series": {"heap": heap, "nodes": [[0, 0, 900]], "available": [[0, 0, 250e6]], "cpuLoad": [[0, 0, 0.4]]}});
        let mut summary = with_evidence(&format!("{version}-{seed}"), evidence);
        summary["app"]["version"] = json!(version);
        summary
    };
    (0..count).map(session).collect()
}

/// The screens take turns of ten minutes.
fn screen_at(minute: f64) -> usize {
    (minute / 10.0) as usize % 2
}

fn leaks(folder: &Folder) -> Vec<Value> {
    let answer = folder.json(&["insights"]);
    answer["insights"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|insight| insight["kind"] == "leak")
        .cloned()
        .collect()
}

#[test]
fn a_report_has_each_groups_memory_by_engine_and_source() {
    let mut summaries = sessions("1", |minute| (HOME, 50.0 + minute));
    for (mut other, number) in sessions("other", |_| (HOME, 200.0)).into_iter().zip(0..) {
        other["app"]["version"] = json!("1");
        if number % 2 == 0 {
            other["device"]["browser"] = json!("Chromium 120");
        } else {
            other["plugins"]["memory"]["series"] =
                json!({"app": other["plugins"]["memory"]["series"]["heap"]});
        }
        summaries.push(other);
    }
    let folder = Folder::with(&[summaries, vec![summary("bare", 0, "A", &[1000])]].concat());
    let [measured, bare] = &folder.report(&["--by", "version"])[..] else { panic!() };
    let line = |usage: &Value| {
        let tens = |figure: &Value| (figure.as_f64().unwrap() / 10.0).round() as i64 * 10;
        json!([
            usage["browser"],
            usage["source"],
            tens(&usage["floorMb"]["p50"]),
            tens(&usage["leak"]["mbPerHour"])
        ])
    };
    assert_eq!(
        measured["memory"].as_array().unwrap().iter().map(line).collect::<Value>(),
        json!([
            ["Chromium 69", "heap", 90, 60],
            ["Chromium 69", "app", 200, 0],
            ["Chromium 120", "heap", 200, 0]
        ])
    );
    assert_eq!(bare.get("memory"), None);
    assert!(folder.run(&["report"]).contains("Chromium 120  heap"));
    assert!(folder.run(&["report", "--format", "csv"]).contains(",Chromium 69,heap,"));
}

#[test]
fn blames_the_version_and_the_screen_that_lose_the_memory() {
    let played = |minute: f64| (minute / 20.0).floor() * 10.0 + (minute % 20.0 - 10.0).max(0.0);
    let heavier = |minute| (screen_at(minute), [100.0, 160.0][screen_at(minute)]);
    let leaking = |minute| (screen_at(minute), heavier(minute).1 + played(minute));
    let folder = Folder::with(&[sessions("1.0", heavier), sessions("1.1", leaking)].concat());
    let [leak] = &leaks(&folder)[..] else { panic!("{}", folder.run(&["insights"])) };
    assert_eq!(leak["population"], json!({"version": "1.1", "context.screen": "player"}));
    assert_eq!(
        json!([leak["signal"], leak["unit"], leak["source"]]),
        json!(["memory", "MB/h", "heap"])
    );
    assert!((leak["after"].as_f64().unwrap() - 60.0).abs() < 3.0, "{leak}");

    let rows = folder.json(&["memory", "--by", "screen", "--where", "version=1.1"]);
    for (row, screen, rate) in [(HOME, "home", 0.0), (PLAYER, "player", 60.0)] {
        assert_eq!(rows["groups"][row]["key"], json!({"screen": screen}));
        assert!(
            (rows["groups"][row]["leak"]["mbPerHour"].as_f64().unwrap() - rate).abs() < 3.0,
            "{rows}"
        );
    }
}

#[test]
fn a_leak_is_compared_with_the_version_before_on_the_same_hardware() {
    let of_model = |model: &str, version: &str, mb_an_hour: f64| {
        let mut summaries = many_sessions(60, version, |at| (HOME, 100.0 + mb_an_hour * at / 60.0));
        for summary in &mut summaries {
            summary["session"] = json!(format!("{model}-{}", summary["session"].as_str().unwrap()));
            summary["device"]["model"] = json!(model);
        }
        summaries
    };
    let all = [of_model("A", "1.0", 30.0), of_model("B", "1.0", 0.0), of_model("A", "1.1", 30.0)];
    let folder = Folder::new();
    std::fs::write(folder.path("all.json"), json!(all.concat()).to_string()).unwrap();
    folder.run(&["import", "all.json"]);
    let found = leaks(&folder);
    let of_version = |name| found.iter().find(|leak| leak["version"] == name).unwrap();
    let later = of_version("1.1");
    assert_eq!(later["referenceVersions"], json!(["1.0"]));
    assert!((later["before"].as_f64().unwrap() - 30.0).abs() < 1.0, "{later}");
    assert!(later["summary"].as_str().unwrap().contains("in version 1.0 on the same hardware"));
    assert_eq!(of_version("1.0").get("referenceVersions"), None);
}

#[test]
fn blames_only_the_version_when_each_change_of_screen_loses_memory() {
    let folder = Folder::with(&sessions("1.0", |minute| {
        (screen_at(2.0 * minute), 100.0 + 4.0 * (minute / 5.0).floor())
    }));
    let populations: Vec<_> =
        leaks(&folder).iter().map(|leak| leak["population"].clone()).collect();
    assert_eq!(populations, [json!({"version": "1.0"})]);
}

#[test]
fn takes_no_buffer_that_is_given_back_for_a_leak() {
    let buffering = |minute: f64| (screen_at(minute), 100.0 + (minute % 20.0 - 10.0).max(0.0));
    let folder = Folder::with(&sessions("1.0", buffering));
    assert_eq!(leaks(&folder), [] as [Value; 0]);
}

#[test]
fn keeps_sources_and_engines_apart_and_leaves_out_what_was_not_measured() {
    let mut summaries = sessions("1.0", |_| (HOME, 100.0));
    summaries[0]["device"]["browser"] = json!("Chromium 120");
    let only = |series: Value| json!({"contexts": [{}], "series": series});
    summaries
        .push(with_evidence("a", only(json!({"app": [[0, 0, 7e6], [1, 0, 7e6], [2, 0, 7e6]]}))));
    summaries.push(with_evidence("b", only(json!({"nodes": [[0, 0, 50]]}))));
    let folder = Folder::with(&summaries);
    let answer = folder.json(&["memory"]);
    let rows = answer["groups"].as_array().unwrap();
    let names: Vec<_> =
        rows.iter().map(|row| json!([row["browser"], row["source"], row["sessions"]])).collect();
    let (old, new) = ("Chromium 69", "Chromium 120");
    assert_eq!(
        json!(names),
        json!([[old, "heap", 11], [old, "app", 1], [old, null, 1], [new, "heap", 1]])
    );
    let medians = ["floorMb", "heapLimitShare", "domNodes", "availableMb", "cpuLoad"]
        .map(|name| &rows[0][name]["p50"]);
    for (median, expected) in medians.iter().zip([100.0, 0.25, 900.0, 250.0, 0.4]) {
        assert!((median.as_f64().unwrap() / expected - 1.0).abs() < 0.01, "{median}");
    }
    assert!(["floorMb", "leak", "cpuLoad"].iter().all(|name| rows[2].get(name).is_none()));
    assert!(folder.run(&["memory"]).contains("Chromium 120"));
}

#[test]
fn skips_evidence_of_a_wrong_shape() {
    let bad_points = json!([null, "x", [], [0, 9, 1], [-1, 0, 1], [0, 0, 1e300], [0, -1, 1], [0, 0, 0], {"a": 1}]);
    let shapes = [
        json!(7),
        json!([[]]),
        json!({"contexts": 1, "series": []}),
        json!({"contexts": [3], "series": {"heap": bad_points, "app": 1, "new": [[0, 0, 1]]}, "heapLimit": "x"}),
        json!({"contexts": [{"screen": 1}], "series": {"agent": vec![[5, 0, 1]; 40]}}),
    ];
    let summaries: Vec<_> = shapes
        .into_iter()
        .zip(0..)
        .map(|(shape, n)| with_evidence(&format!("s{n}"), shape))
        .collect();
    let folder = Folder::with(&summaries);
    assert_eq!(folder.json(&["memory"])["groups"].as_array().unwrap().len(), 1);
    assert!(leaks(&folder).is_empty());
}
