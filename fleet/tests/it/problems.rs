//! One change is one problem, of the population that has it; and budgets.

use crate::scenario::{Session, fleet, stalled};
use crate::support::Folder;
use loopscope::model::histogram::{Histogram, wire};
use serde_json::{Value, json};

fn is_released(session: &mut Session) -> bool {
    let is_released = session.is_reached(0.3, 0.7);
    session.version = if is_released { "2.0" } else { "1.0" };
    is_released
}

/// Each insight as its kind, signal and population.
fn told(answer: &Value) -> Vec<String> {
    let one = |each: &Value| format!("{} {} {}", each["kind"], each["signal"], each["population"]);
    answer["insights"].as_array().unwrap().iter().map(|each| one(each).replace('"', "")).collect()
}

fn exit_code(folder: &Folder, args: &[&str]) -> i32 {
    folder.output(args).status.code().unwrap()
}

#[test]
fn the_symptoms_of_one_release_are_one_problem_unless_they_harm_other_models_otherwise() {
    let story = |s: &mut Session| {
        s.model = ["A", "B", "C"][s.number % 3];
        let is_new = is_released(s);
        let factor = if is_new && s.model == "A" { 1.5 } else { 1.0 };
        s.median_ms *= factor;
        let launch_ms = s.dice.log_normal(2000.0 * factor, 0.1);
        let errors = u32::from(is_new && s.model == "C" && s.dice.uniform() < 0.5);
        s.more = json!({"launchMs": launch_ms, "errors": errors});
    };
    let folder = fleet(900, story);
    let answer = folder.json(&["insights"]);
    let mut symptoms = told(&answer);
    symptoms.sort();
    let expected = ["errors {model:C}", "lag {model:A}", "launch {model:A}"];
    assert_eq!(symptoms, expected.map(|each| format!("regression {each}")));
    let problems = answer["problems"].as_array().unwrap();
    let slower = problems.iter().find(|each| each["population"]["model"] == "A").unwrap();
    assert_eq!([problems.len(), slower["insights"].as_array().unwrap().len()], [2, 2]);
    assert_eq!(slower["title"], "The app got slower in version 2.0, on model A");
    assert_eq!(folder.run(&["insights"]).matches("Regression, cause: app").count(), 2);

    let sooner = folder.json(&["insights", "--until", "2026-03-17", "--signal", "lag"]);
    assert_eq!(sooner["insights"][0]["problem"], slower["id"]);
}

/// A page that is idle but for these stalls, each a number of samples of about so many ms.
fn with_stalls(session: &mut Session, stalls: &[(usize, f64)]) {
    let waits = stalls.iter().flat_map(|(count, ms)| vec![*ms; *count]);
    let waits: Vec<_> = waits.map(|ms| session.dice.log_normal(ms, 0.1)).collect();
    let samples = waits.into_iter().chain(std::iter::repeat(1.0)).take(1000);
    let lag = json!({"hdr": wire::encode(&Histogram::of_ms(samples))});
    session.more =
        json!({"slices": [{"context": {}, "activeMs": 100_000, "signals": {"lag": lag}}]});
}

#[test]
fn rare_stalls_that_get_longer_are_found_but_removing_the_short_ones_is_no_regression() {
    let insights = |before: &'static [(usize, f64)], after: &'static [(usize, f64)]| {
        let story = move |s: &mut Session| {
            let stalls = if is_released(s) { after } else { before };
            with_stalls(s, stalls);
        };
        fleet(300, story).json(&["insights"])["insights"].take()
    };
    let longer = insights(&[(5, 100.0)], &[(5, 150.0)]);
    assert_eq!([&longer[0]["kind"], &longer[0]["stat"]], ["regression", "typicalWait"]);
    for (side, truth) in [("before", 100.0), ("after", 150.0)] {
        assert!((longer[0][side].as_f64().unwrap() / truth - 1.0).abs() < 0.02, "{longer}");
    }
    assert_eq!(insights(&[(4, 20.0), (4, 100.0)], &[(4, 100.0)]), json!([]));
}

#[test]
fn a_change_of_a_family_is_not_put_down_to_its_commonest_model() {
    let story = |s: &mut Session| {
        let family = ["UN43TU8000FXZA", "UN50TU8000FXZA", "UN55TU8000FXZA"];
        s.model = match s.number % 20 {
            0..2 => family[1 + s.number % 20],
            2..10 => family[0],
            _ => "B",
        };
        s.median_ms *= if is_released(s) && s.model != "B" { 1.5 } else { 1.0 };
    };
    let answer = fleet(600, story).json(&["insights"]);
    assert_eq!(told(&answer), ["regression lag {family:Samsung TU8000}"]);
}

#[test]
fn a_regression_is_put_down_to_its_release_until_another_takes_it_back() {
    let releases = |last_ms: f64| {
        fleet(800, move |s| {
            let versions = [("1", 40.0), ("2", 60.0), ("3", 60.0), ("4", last_ms)];
            (s.version, s.median_ms) = versions[s.number % 4];
        })
    };
    let [lasting, mended] = [60.0, 40.0].map(|ms| releases(ms).json(&["insights"]));
    assert_eq!(told(&lasting), ["regression lag {model:A}"]);
    assert_eq!(lasting["insights"][0]["version"], "2");
    assert_eq!(told(&mended), ["improvement lag {model:A}"]);
}

#[test]
fn a_release_whose_slow_sessions_die_is_no_improvement() {
    let folder = fleet(800, |s| {
        let is_slow = s.number % 4 == 0;
        s.median_ms *= if is_slow { 1.8 } else { 1.0 };
        if is_released(s) && is_slow {
            s.more = json!({"unclean": true, "slices": []});
        }
    });
    let answer = folder.json(&["insights"]);
    assert_eq!(told(&answer), ["regression unclean {model:A}"]);
    assert!(answer["notes"].to_string().contains("Version 2.0 looks faster"), "{answer}");
    assert_eq!(told(&folder.json(&["insights", "--signal", "lag"])), [""; 0]);
    let gate = folder.output(&["compare", "1.0", "2.0", "--format", "json"]);
    let gate: Value = serde_json::from_slice(&gate.stdout).unwrap();
    assert_eq!([&gate["verdict"], &gate["signal"]], ["regression", "unclean"]);
    assert_eq!(exit_code(&folder, &["compare", "1.0", "2.0", "--stat", "p90"]), 0);
}

#[test]
fn many_sessions_of_two_sets_are_too_little_for_a_verdict() {
    let folder = fleet(400, |s| {
        (s.firmware, s.median_ms) = [("1", 40.0), ("2", 60.0)][s.number % 2];
        s.more = json!({"cohort": s.number % 2});
    });
    let answer = folder.json(&["insights"]);
    assert_eq!(told(&answer), [""; 0]);
    assert!(!answer["notes"].to_string().contains("no cohort"));
}

#[test]
fn a_probe_that_begins_to_measure_the_boot_makes_no_regression() {
    let folder = fleet(400, |s| {
        s.more = stalled(0.02, 100.0);
        if is_released(s) {
            let mut boot = stalled(1.0, 900.0)["slices"][0].take();
            boot["context"] = json!({"boot": "true"});
            s.more["slices"].as_array_mut().unwrap().push(boot);
        }
    });
    assert_eq!(told(&folder.json(&["insights"])), [""; 0]);
    assert_eq!(exit_code(&folder, &["compare", "1.0", "2.0"]), 0);
}

#[test]
fn a_timing_is_judged_by_insights_the_gate_and_budgets() {
    let folder = fleet(400, |s| {
        let median_ms = if is_released(s) { 450.0 } else { 300.0 };
        let timing = Histogram::of_ms((0..5).map(|_| s.dice.log_normal(median_ms, 0.1)));
        s.more = stalled(0.0, 0.0);
        s.more["slices"][0]["signals"]["timing.open-Details"] =
            json!({"hdr": wire::encode(&timing)});
    });
    let answer = folder.json(&["insights", "--budget", "timing.open-Details p50 under 400 ms"]);
    let mut symptoms = told(&answer);
    symptoms.sort();
    let expected =
        ["budget", "regression"].map(|kind| format!("{kind} timing.open-Details {{model:A}}"));
    assert_eq!(symptoms, expected);
    let gate = String::from_utf8(folder.output(&["compare", "1.0", "2.0"]).stdout).unwrap();
    assert!(gate.starts_with("Regression: p90 timing.open-Details went from"), "{gate}");
}

#[test]
fn a_budget_is_for_the_latest_version_and_can_fail_a_pipeline() {
    let folder = fleet(400, |s| {
        let is_new = s.number % 4 == 0;
        s.version = if is_new { "2.0" } else { "1.0" };
        s.more = stalled(if is_new { 0.08 } else { 0.01 }, 300.0);
    });
    for (budget, status, code) in [
        ("busy share under 5%", "broken", 1),
        ("busyShare < 0.1", "met", 0),
        ("busy share on version=1.0 under 5%", "met", 0),
        ("hang rate under 200 s/h", "broken", 1),
        ("Hang rate under 300 s/h", "met", 0),
        ("unclean share under 2%", "met", 0),
        ("p90 on model=Z under 10 ms", "too-little-data", 3),
    ] {
        let args = ["insights", "--budget", budget];
        assert_eq!(folder.json(&args)["budgets"][0]["status"], status, "{budget}");
        assert_eq!(exit_code(&folder, &[&args[..], &["--check"]].concat()), code, "{budget}");
    }
    let met = folder.run(&["insights", "--budget", "busy share under 10%"]);
    assert!(met.contains("The budget of 10% for busy share is met: version 2.0 has 8.0%"), "{met}");
    for (budget, advice) in [("busy share under 5", "percentage"), ("p90 under 5%", "in ms or s")] {
        assert!(folder.fail(&["insights", "--budget", budget]).contains(advice), "{budget}");
    }
}

#[test]
fn raw_samples_that_name_no_app_get_insights() {
    let row = |number: usize| {
        let (session, is_new) = (number / 20, number / 20 % 2 == 1);
        let (version, ms) =
            if is_new { ("2.0", 60 + number % 13) } else { ("1.0", 40 + number % 13) };
        format!("2026-03-02T10:00:00Z,s{session},A,{version},{ms}\n")
    };
    let (folder, rows) = (Folder::new(), (0..4000).map(row).collect::<String>());
    let table = format!("time,session,model,version,latency_ms\n{rows}");
    std::fs::write(folder.path("raw.csv"), table).unwrap();
    folder.run(&["import", "raw.csv"]);
    assert_eq!(
        told(&folder.json(&["insights", "--signal", "task"])),
        ["regression task {model:A}"]
    );
}
