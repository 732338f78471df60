//! `insights` and `tiers`, on fleets whose story is known.

use crate::scenario::{Session, fleet};
use crate::support::Folder;
use serde_json::{Value, json};

fn insights(folder: &Folder, args: &[&str]) -> Vec<Value> {
    folder.json(&[&["insights"], args].concat())["insights"].as_array().unwrap().clone()
}

/// Each insight as its kind, cause and population.
fn verdicts(folder: &Folder, args: &[&str]) -> Vec<String> {
    let verdict = |insight: &Value| {
        format!("{} {} {}", insight["kind"], insight["cause"], insight["population"])
            .replace('"', "")
    };
    let mut verdicts: Vec<_> = insights(folder, args).iter().map(verdict).collect();
    verdicts.sort();
    verdicts
}

fn release(session: &mut Session, factor: f64) {
    session.version = "2.9";
    if session.is_reached(0.3, 0.7) {
        session.version = "2.10";
        session.median_ms *= factor;
    }
}

#[test]
fn a_regression_is_one_sentence_about_its_model_with_a_stable_id() {
    let story = |session: &mut Session| {
        session.model = ["A", "B", "C"][session.number % 3];
        release(session, [1.5, 1.0, 1.0][session.number % 3]);
    };
    let folder = fleet(900, story);
    let [insight] = &insights(&folder, &[])[..] else { panic!("{:?}", verdicts(&folder, &[])) };
    let [before, after, low, high] =
        [&insight["before"], &insight["after"], &insight["interval"][0], &insight["interval"][1]]
            .map(|ms| ms.as_f64().unwrap());
    assert!(
        (before / 60.0 - 1.0).abs() < 0.05
            && low < after
            && after < high
            && (low..high).contains(&(before * 1.5)),
        "{insight}"
    );
    assert_eq!(
        [&insight["stat"], &insight["version"], &insight["referenceVersions"]],
        [&json!("p90"), &json!("2.10"), &json!(["2.9"])]
    );
    assert!(insight["summary"].as_str().unwrap().starts_with("On model A, p90 lag rose from "));
    assert_eq!(insights(&fleet(1200, story), &[])[0]["id"], insight["id"]);
    assert!(folder.run(&["insights"]).contains("http://127.0.0.1:8787/problem?id="));
}

#[test]
fn each_change_gets_its_cause() {
    fn update(session: &mut Session, factor: f64) {
        if session.is_reached(0.4, 0.8) {
            session.firmware = "2";
            session.median_ms *= factor;
        }
    }
    type Story = fn(&mut Session);
    let stories: [(Story, &[&str]); 8] = [
        (|s| (release(s, 0.7), update(s, 1.0)).0, &["improvement app"]),
        (|s| (release(s, 1.0), update(s, 1.4)).0, &["regression firmware"]),
        (|s| (release(s, 1.3), update(s, 1.3)).0, &["regression app", "regression firmware"]),
        (|s| (release(s, 1.4), s.firmware = s.version).0, &["regression confounded"]),
        (
            |s| (release(s, 1.0), s.median_ms *= if s.time >= 0.55 { 1.4 } else { 1.0 }).0,
            &["regression unknown"],
        ),
        (
            |s| {
                (s.version, s.median_ms) = if s.time >= 0.5 { ("2.0", 56.0) } else { ("1.0", 40.0) }
            },
            &["regression app"],
        ),
        (
            |s| {
                (s.version, s.median_ms) =
                    [("1", 40.0), ("2", 43.0), ("3", 46.0), ("4", 49.0), ("5", 52.0)][s.number % 5]
            },
            &["trend app"],
        ),
        (|s| (release(s, 1.0), update(s, 1.0)).0, &[]),
    ];
    for (number, (story, expected)) in stories.into_iter().enumerate() {
        let expected: Vec<_> =
            expected.iter().map(|verdict| format!("{verdict} {{model:A}}")).collect();
        assert_eq!(verdicts(&fleet(800, story), &[]), expected, "story {number}");
    }
}

#[test]
fn a_chipset_does_not_repeat_what_its_models_say() {
    let folder = fleet(1200, |s| {
        s.model = ["A", "B"][s.number % 2];
        release(s, [1.5, 1.0][s.number % 2]);
        if s.model == "B" && s.is_reached(0.4, 0.8) {
            (s.firmware, s.median_ms) = ("2", s.median_ms * 1.5);
        }
    });
    assert_eq!(
        verdicts(&folder, &[]),
        ["regression app {model:A}", "regression firmware {model:B}"]
    );
}

#[test]
fn a_step_has_its_date_and_a_drift_is_called_gradual() {
    let step =
        &insights(&fleet(800, |s| s.median_ms *= if s.time >= 0.3 { 1.4 } else { 1.0 }), &[])[0];
    assert!(
        step["date"] == "2026-03-07"
            && step["summary"].as_str().unwrap().contains("from 2026-03-07"),
        "{step}"
    );
    let drift = &insights(&fleet(800, |s| s.median_ms *= 1.0 + 0.6 * s.time), &[])[0];
    assert!(
        drift["cause"] == "unknown" && drift["summary"].as_str().unwrap().contains("gradually"),
        "{drift}"
    );
}

#[test]
fn a_shift_towards_slow_models_or_heavy_screens_is_no_change() {
    let folder = fleet(1200, |s| {
        release(s, 1.0);
        let chance = if s.version == "2.10" { 0.75 } else { 0.25 };
        if s.dice.uniform() < chance {
            (s.model, s.median_ms) = ("B", s.median_ms * 3.0);
        }
        if s.dice.uniform() < chance {
            (s.screen, s.median_ms) = ("grid", s.median_ms * 4.0);
        }
    });
    assert_eq!(verdicts(&folder, &[]), [""; 0]);
    assert!(folder.fail(&["insights", "--alike", "tier"]).contains("latency itself decides it"));
}

#[test]
fn after_a_rollback_the_latest_is_what_devices_run() {
    let folder = fleet(900, |s| {
        (s.version, s.median_ms) = match s.time {
            0.5..0.75 if s.number % 2 == 0 => ("3.0", 80.0),
            0.25.. => ("2.0", 40.0),
            _ => ("1.0", 40.0),
        };
    });
    let answer = folder.json(&["insights"]);
    assert_eq!(
        answer["notes"],
        json!([
            "The latest version is 2.0.",
            "Version 3.0 was rolled back; judge it with --latest.",
            loopscope::render::insights::NO_COHORTS
        ])
    );
    assert_eq!(answer["insights"], json!([]));
    assert_eq!(verdicts(&folder, &["--latest", "3.0"]), ["regression app {model:A}"]);
    assert!(folder.fail(&["insights", "--latest", "9"]).contains("version \"9\""));
}

#[test]
fn too_little_data_is_said_to_be_too_little() {
    let answer =
        fleet(80, |s| release(s, 3.0)).json(&["insights", "--budget", "p90 on grid under 5 ms"]);
    assert_eq!(answer["insights"], json!([]));
    assert!(answer["tooLittleData"].as_array().unwrap().contains(&json!({"model": "A"})));
    let notes = answer["notes"].to_string();
    assert!(
        notes.contains("too little data to compare")
            && notes.contains("too little data to check the budget"),
        "{notes}"
    );
}

#[test]
fn impostors_get_their_filter_and_cause_no_regression() {
    // The lab runs the old version more, and itself gets slower with the new one.
    let folder = fleet(900, |s| {
        release(s, 1.0);
        if s.dice.uniform() < if s.version == "2.9" { 0.4 } else { 0.2 } {
            (s.more, s.median_ms) =
                (json!({"tags": {"site": "lab's"}}), if s.version == "2.9" { 1.0 } else { 1.5 });
        }
    });
    assert_eq!(verdicts(&folder, &[]), ["impostor unknown {model:A}"]);
    let insight = &insights(&folder, &[])[0];
    assert_eq!(
        [&insight["separatedBy"], &insight["filter"]],
        [&json!("tags.site"), &json!(["tags.site!=lab's"])]
    );
    assert!(insight["summary"].as_str().unwrap().contains(r"--where 'tags.site!=lab'\''s'"));
    assert_eq!(verdicts(&folder, &["--where", "tags.site!=lab's"]), [""; 0]);
}

#[test]
fn impostors_that_have_no_model_are_told_under_their_chipset() {
    let folder = fleet(400, |s| {
        if s.number % 4 == 0 {
            (s.model, s.median_ms) = ("", 1.0);
        }
    });
    assert_eq!(verdicts(&folder, &[]), ["impostor unknown {chipset:X}"]);
}

#[test]
fn budgets_are_read_as_people_write_them() {
    let folder = fleet(400, |s| {
        (s.model, s.screen, s.median_ms) =
            [("A", "home", 100.0), ("B", "home", 20.0), ("B", "grid", 300.0), ("B", "home", 20.0)]
                [s.number % 4]
    });
    for budget in [
        "p90 on home under 100 ms",
        "lag P90<100 where screen=home",
        "p90 of lag on screen=home, version=1.0 below 0.1s",
    ] {
        assert_eq!(
            verdicts(&folder, &["--budget", budget]),
            ["budget unknown {chipset:X}", "budget unknown {model:A}"],
            "{budget}"
        );
    }
    assert_eq!(verdicts(&folder, &["--budget", "p90 on home under 200 ms"]), [""; 0]);
    assert!(
        folder.fail(&["insights", "--budget", "fast please"]).contains("p90 on home under 100 ms")
    );
}

#[test]
fn launch_time_and_errors_reach_reports_and_insights() {
    let folder = fleet(600, |s| {
        release(s, 1.0);
        let is_new = s.version == "2.10";
        s.more = json!({"launchMs": s.dice.log_normal(if is_new { 3000.0 } else { 2000.0 }, 0.1), "errors": u32::from(is_new) * 2});
    });
    let mut signals: Vec<_> =
        insights(&folder, &[]).iter().map(|insight| insight["signal"].to_string()).collect();
    signals.sort();
    signals.dedup();
    assert_eq!(signals, ["\"errors\"", "\"launch\""]);
    assert!(insights(&folder, &[]).iter().all(|insight| insight["affectedMs"] != 0));
    assert!(
        insights(&folder, &["--signal", "errors"])
            .iter()
            .map(|insight| &insight["signal"])
            .eq(["errors"])
    );
    let metrics =
        folder.serve(&[]).get("/v1/apps/tv-app/metrics?filter[metricType]=errorRate", &[]).json();
    assert_eq!(metrics["metrics"][0]["datasets"][0]["points"][1]["value"], 1440.0);
    assert_eq!(metrics["insights"]["regressions"][0]["signal"], "errors");
    let by_version = folder.report(&["--by", "version", "--signal", "launch"]);
    assert_eq!([&by_version[0]["errorRate"], &by_version[1]["errorRate"]], [0.0, 1440.0]);
    assert!((by_version[1]["p50"].as_f64().unwrap() / 3000.0 - 1.0).abs() < 0.03);
    assert_eq!(fleet(5, |_| ()).report(&[])[0].get("errorRate"), None);
}

#[test]
fn tiers_follow_p90_but_not_back_up_and_ignore_impostors() {
    let folder = fleet(620, |s| {
        (s.model, s.median_ms) = [
            ("fast", 10.0),
            ("fair", 40.0),
            ("slow", 90.0),
            ("eased", 10.0),
            ("slow", 0.5),
            ("slow", 90.0),
        ][s.number % 6];
        match s.number {
            600.. => s.model = "rare",
            number if number % 6 == 3 => s.more = json!({"tier": "low"}),
            number if number % 6 == 4 => s.more = json!({"tags": {"site": "lab"}}),
            _ => {}
        }
    });
    let table = folder.json(&["tiers"]);
    assert_eq!(
        table["models"],
        json!({"eased": "low", "fair": "mid", "fast": "high", "slow": "low"})
    );
    let evidence = |name: &str| {
        table["evidence"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
    };
    assert_eq!(
        [&evidence("slow")["sessions"], &evidence("rare")["tier"]],
        [&json!(200), &Value::Null]
    );
    assert!(folder.run(&["tiers"]).contains("too little data"));
    assert_eq!(folder.json(&["tiers", "--no-evidence"]).get("evidence"), None);
}
