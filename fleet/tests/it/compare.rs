//! The release gate.

use crate::scenario::{Session, fleet};
use crate::support::Folder;
use serde_json::json;

fn exit_code(folder: &Folder, args: &[&str]) -> i32 {
    folder.output(&[&["compare"], args].concat()).status.code().unwrap()
}

fn lab(runs: usize, factor: f64) -> Folder {
    fleet(2 * runs, |s| {
        (s.version, s.median_ms) = [("1.0", 40.0), ("1.1", 40.0 * factor)][s.number % 2]
    })
}

#[test]
fn the_exit_code_is_the_verdict() {
    let slower = lab(5, 2.0);
    for (args, code) in [
        (&["1.0", "1.1"][..], 1),
        (&["1.1", "1.0"], 0),
        (&["version=1.0", "version!=1.0", "--stat", "p50"], 1),
        (&["1.0", "1.1", "--threshold", "150%"], 0),
        (&["1.0", "1.1", "--threshold-ms", "200"], 0),
        (&["1.0", "1.1", "--min-runs", "6"], 3),
        (&["1.0", "1.1", "--stat", "p99"], 3),
        (&["1.0", "1.1", "--signal", "raf"], 3),
        (&["1.0", "9.9"], 3),
        (&["1.0", "1.0"], 2),
        (&["1.0", "nothing=1"], 2),
        (&["1.0", "1.1", "--stat", "mean"], 2),
        (&["1.0", "1.1", "--store", "missing.db"], 2),
    ] {
        assert_eq!(exit_code(&slower, args), code, "{args:?}");
    }
    assert_eq!(
        [lab(4, 2.0), lab(12, 1.0), lab(200, 1.25)]
            .map(|folder| exit_code(&folder, &["1.0", "1.1"])),
        [3, 0, 1]
    );
}

#[test]
fn one_wild_run_is_not_a_verdict() {
    let folder = fleet(10, |s| {
        (s.version, s.median_ms) =
            (["1.0", "1.1"][s.number % 2], if s.number == 1 { 400.0 } else { 40.0 })
    });
    assert_eq!(exit_code(&folder, &["1.0", "1.1"]), 3);
}

#[test]
fn arms_are_compared_like_for_like() {
    let arms = |share_on_grid: f64| {
        fleet(400, move |s: &mut Session| {
            let is_candidate = s.number % 2 == 1;
            s.more = json!({"tags": {"arm": if is_candidate { "b" } else { "a" }}});
            if is_candidate && s.dice.uniform() < share_on_grid
                || s.number.is_multiple_of(20) && share_on_grid < 1.0
            {
                (s.screen, s.median_ms) = ("grid", 200.0);
            }
        })
    };
    assert_eq!(
        [arms(0.7), arms(1.0)].map(|folder| exit_code(&folder, &["arm=a", "arm=b"])),
        [0, 3]
    );
}

#[test]
fn markdown_keeps_labels_as_text() {
    let folder =
        fleet(10, |s| (s.version, s.median_ms) = [("1.0", 40.0), ("<b>|@all", 80.0)][s.number % 2]);
    let text = String::from_utf8(
        folder.output(&["compare", "1.0", "<b>|@all", "--format", "markdown"]).stdout,
    )
    .unwrap();
    assert!(
        text.contains("**Regression: p90 lag went from ")
            && text.contains(r"| candidate | \<b\>\|@&#8203;all | 5 | 300 |"),
        "{text}"
    );
}

#[test]
fn runs_that_never_overlap_fail_however_much_they_differ() {
    let folder = fleet(10, |s| {
        let candidates_ms = [100.0, 150.0, 200.0, 300.0, 20_000.0];
        let runs = [("1.0", 10.0), ("1.1", candidates_ms[s.number / 2])];
        (s.version, s.median_ms) = runs[s.number % 2];
    });
    assert_eq!(exit_code(&folder, &["1.0", "1.1"]), 1);
}

#[test]
fn the_many_runs_of_one_set_are_a_lab() {
    let folder = fleet(120, |s| {
        (s.version, s.median_ms) = [("1.0", 40.0), ("1.1", 50.0)][s.number % 2];
        s.more = json!({"cohort": 7});
    });
    assert_eq!(exit_code(&folder, &["1.0", "1.1"]), 1);
    assert_eq!(folder.json(&["compare", "1.1", "1.0"])["lab"], true);
}

#[test]
fn time_without_a_counterpart_is_said_and_much_of_it_does_not_pass() {
    let with_new_model = |one_in: usize| {
        fleet(400, move |s| {
            s.version = ["1.0", "1.1"][s.number % 2];
            if s.number % (2 * one_in) == 1 {
                s.model = "new";
            }
        })
    };
    let little = with_new_model(10).json(&["compare", "1.0", "1.1"]);
    assert_eq!([&little["verdict"], &little["leftOut"]], [&json!("no-regression"), &json!(0.1)]);
    assert!(little["notes"].to_string().contains("10% of the candidate's time is left out"));
    assert_eq!(exit_code(&with_new_model(2), &["1.0", "1.1"]), 3);
}

#[test]
fn a_renamed_screen_with_little_of_the_time_does_not_pass_if_it_is_slower() {
    let renamed = |factor: f64| {
        fleet(1200, move |s| {
            s.version = ["1.0", "1.1"][s.number % 2];
            if s.number % 30 < 2 {
                (s.screen, s.median_ms) = [("list", 10.0), ("grid", 10.0 * factor)][s.number % 2];
            }
        })
    };
    let slower = renamed(2.0).output(&["compare", "1.0", "1.1"]);
    let text = String::from_utf8(slower.stdout).unwrap();
    assert!(text.contains("of the candidate's time is on screens that the base lacks"), "{text}");
    let same = exit_code(&renamed(1.0), &["1.0", "1.1"]);
    assert_eq!([slower.status.code().unwrap(), same], [3, 0]);
}
