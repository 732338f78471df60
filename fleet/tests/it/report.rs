//! `report`, against figures worked out by hand or by the `hdrhistogram` crate.

use crate::support::{Folder, hdr, reference, summary};
use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::histogram::{Histogram, wire};
use loopscope::stats::order::compare;
use serde_json::{Value, json};

fn column(groups: &[Value], dimension: &str) -> Vec<Value> {
    groups.iter().map(|group| group["key"][dimension].clone()).collect()
}

#[test]
fn merged_percentiles_agree_with_an_independent_implementation() {
    let mut dice = Dice::new(1);
    let mut values = [Vec::new(), Vec::new(), Vec::new()];
    let summaries = (0..600).map(|number| {
        let (model, median) = (number % 3, dice.log_normal(5000.0, 1.5));
        let micros: Vec<_> = (0..1 + number % 200)
            .map(|_| dice.log_normal(median, 1.5).clamp(1.0, 6e7) as u64)
            .collect();
        values[model].extend_from_slice(&micros);
        summary(&(number / 6).to_string(), number as u32, &model.to_string(), &micros)
    });
    let groups =
        Folder::with(&summaries.collect::<Vec<_>>()).report(&["--by", "model", "--sort", "key"]);
    assert_eq!(groups.len(), 3);
    for (group, values) in groups.iter().zip(&values) {
        let expected = reference(values);
        assert_eq!((&group["count"], &group["sessions"]), (&json!(values.len()), &json!(100)));
        for (name, share) in
            [("p50", 0.5), ("p75", 0.75), ("p90", 0.9), ("p99", 0.99), ("max", 1.0)]
        {
            assert_eq!(group[name], expected.value_at_quantile(share) as f64 / 1000.0, "{name}");
        }
        let bounds = [&group["intervals"]["p90"][0], &group["p90"], &group["intervals"]["p90"][1]]
            .map(|ms| ms.as_f64().unwrap());
        assert!(bounds[0] < bounds[1] && bounds[1] < bounds[2]);
        let ours = Histogram::of_ms(values.iter().map(|micros| *micros as f64 / 1000.0));
        assert_eq!(
            [wire::decode(&hdr(&expected)).unwrap(), wire::decode(&wire::encode(&ours)).unwrap()],
            [ours.clone(), ours]
        );
    }
}

#[test]
fn lag_is_weighed_by_the_sample_interval() {
    let mut dense = summary("lab", 0, "A", &[300_000; 100]);
    dense["probe"]["sampleIntervalMs"] = json!(10);
    let group = &Folder::with(&[dense, summary("tv", 0, "A", &[100; 9])]).report(&[])[0];
    assert_eq!(
        [&group["count"], &group["p90"], &group["p99"]],
        [&json!(109), &json!(0.1), &json!(301.055)]
    );
    assert_eq!(
        [&group["busyShare"], &group["hangRate"], &group["observedMs"]],
        [&json!(0.1), &json!(360.0), &json!(10_000)]
    );
}

#[test]
fn hangs_and_unclean_exits_are_shares_of_sessions() {
    let exit = |session, model| {
        let mut exit = summary(session, 9, model, &[]);
        (exit["unclean"], exit["slices"]) =
            (json!(true), json!([{"context": {}, "activeMs": 0, "signals": {}}]));
        exit
    };
    let hanging = [0, 1].map(|seq| summary("hangs", seq, "A", &[1000, 60_000, 400_000, 400_000]));
    let others = [
        summary("fine", 0, "A", &[49_000]),
        summary("dies", 0, "A", &[1000]),
        exit("dies", "A"),
        exit("young", "A"),
        exit("b", "B"),
    ];
    let folder = Folder::with(&[&hanging[..], &others].concat());
    let figures = |group: &Value| {
        ["sessions", "busyShare", "hangRate", "hangSessionShare", "uncleanShare"]
            .map(|name| group[name].as_f64().unwrap())
    };
    let report = folder.json(&["report", "--by", "model"]);
    assert_eq!(figures(&report["groups"][0]), [4.0, 0.6, 1440.0, 0.25, 0.5]);
    assert_eq!(report["uncleanSessionsWithoutSamples"], 1);
    assert_eq!(report["groups"][1]["uncleanShare"], 1.0);
    let by_screen = folder.report(&["--by", "screen"]);
    assert_eq!(
        (by_screen.len(), figures(&by_screen[0])),
        (1, [3.0, 0.6, 1440.0, 1.0 / 3.0, 1.0 / 3.0])
    );
}

fn small_fleet() -> Folder {
    let mut summaries =
        [("a", "UN55", 3000), ("b", "UN55", 3000), ("c", "QN*?", 9000), ("d", "", 1000)]
            .map(|(session, model, micros)| summary(session, 0, model, &[micros]));
    summaries[0]["tags"] = json!({"partner": "acme", "arm": "x"});
    summaries[0]["slices"][0]["context"] = json!({"screen": "player", "arm": "y"});
    summaries[1]["start"] = json!(1_772_323_200_000u64 + 25 * 3_600_000);
    summaries[1]["app"]["version"] = json!("2.10.0");
    Folder::with(&summaries)
}

#[test]
fn conditions_and_times_choose_the_data() {
    let folder = small_fleet();
    for (args, sessions) in [
        (&["--where", "model=UN*"][..], "ab"),
        (&["--where", "model!=UN*"], "cd"),
        (&["--where", "Model = *55", "--where", "screen!=player"], "b"),
        (&["--where", "model=QN\\*?"], "c"),
        (&["--where", "model=UN5?"], ""),
        (&["--where", "model="], "d"),
        (&["--where", "model=*"], "abc"),
        (&["--where", "partner=acme"], "a"),
        (&["--where", "tags.arm=y"], ""),
        (&["--where", "model=' OR 1=1 --"], ""),
        (&["--where", "hour=2026-03-02T01*"], "b"),
        (&["--since", "2026-03-02"], "b"),
        (&["--until", "2026-03-02 01:00"], "acd"),
        (&["--until", "2026-03-02T01:00-01:00"], "abcd"),
    ] {
        let groups = folder.report(&[&["--by", "session", "--sort", "key"], args].concat());
        assert_eq!(
            column(&groups, "session").iter().map(|id| id.as_str().unwrap()).collect::<String>(),
            sessions,
            "{args:?}"
        );
    }
}

#[test]
fn groups_are_sorted_and_limited() {
    let folder = small_fleet();
    let models = |args: &[&str]| {
        json!(column(&folder.report(&[&["--by", "model"], args].concat()), "model"))
    };
    assert_eq!(models(&[]), json!(["QN*?", "UN55", null]));
    assert_eq!(models(&["--sort", "sessions", "--limit", "1"]), json!(["UN55"]));
    // Two of three groups are ranked first, and three are not.
    let all = folder.report(&["--by", "model"]);
    for limit in [2, 3] {
        assert_eq!(folder.report(&["--by", "model", "--limit", &limit.to_string()]), all[..limit]);
    }
    assert_eq!(models(&["--min-sessions", "2"]), json!(["UN55"]));
    assert_eq!(column(&folder.report(&["--by", "version"]), "version"), ["2.4.0", "2.10.0"]);
    let key = json!({"screen": "home", "day": "2026-03-02", "model": "UN55", "session": "b"});
    assert_eq!(
        folder.report(&["--by", "screen,day,model,session", "--where", "version=2.10.0"])[0]["key"],
        key
    );
    let versions =
        ["1.9", "2.0-beta.2", "2.0-beta.10", "2.0-rc1", "2.0", "v2.0.1", "2.9", "2.10", "10.0"];
    assert!(versions.is_sorted_by(|a, b| compare(a, b).is_lt()));
}

#[test]
fn a_mistake_is_named() {
    let folder = small_fleet();
    for (args, message) in [
        (["--by", "arm"], "write context.arm or tags.arm"),
        (["--by", "modle"], "there is no dimension \"modle\"; this store has app, version"),
        (["--by", "model,Model"], "twice"),
        (["--where", "model"], "write DIM=VALUE"),
        (["--since", "01/02/2026"], "is not a time"),
        (["--signal", "lags"], "choose from lag, task"),
        (["--sort", "speed"], "cannot sort by"),
    ] {
        let error = folder.fail(&[&["report"], &args[..]].concat());
        assert!(error.contains(message), "{error}");
    }
    assert!(folder.run(&["report", "--signal", "task"]).contains("No task samples match"));
}

#[test]
fn labels_stay_text_in_the_terminal_and_in_a_spreadsheet() {
    let label = "=cmd|'x',\"y\"\u{1b}[2J\n\u{202e}";
    let folder = Folder::with(&[summary("s", 0, label, &[1000])]);
    assert_eq!(column(&folder.report(&["--by", "model"]), "model"), [label]);
    let [table, hgrm, sheet] = ["table", "hgrm", "csv"]
        .map(|format| folder.run(&["report", "--by", "model", "--format", format]));
    assert!(
        [&table, &hgrm, &sheet]
            .iter()
            .all(|text| !text.contains(['\u{1b}', '\u{202e}']) && text.contains("[2J\\n"))
    );
    let rows: Vec<_> =
        csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(rows.len() == 1 && rows[0][0].starts_with("'=cmd|'x',\"y\"") && &rows[0][3] == "1.003");
}

#[test]
fn hgrm_has_the_steps_that_hdrhistogram_prints() {
    let values: Vec<_> = (1..=997).map(|value| value * value).collect();
    let text = Folder::with(&[summary("s", 0, "A", &values)]).run(&["report", "--format", "hgrm"]);
    let lines: Vec<Vec<f64>> = text
        .lines()
        .filter_map(|line| line.split_whitespace().map(|cell| cell.parse().ok()).collect())
        .collect();
    let ours: Vec<_> = lines
        .iter()
        .filter(|cells| cells.len() >= 3)
        .map(|cells| (cells[0], format!("{:.9}", cells[1])))
        .collect();
    let expected = reference(&values);
    let steps = expected.iter_quantiles(5).map(|step| {
        (step.value_iterated_to() as f64 / 1000.0, format!("{:.9}", step.quantile_iterated_to()))
    });
    assert_eq!(ours, steps.collect::<Vec<_>>());
}

#[test]
fn intervals_widen_for_sets_that_come_back_and_say_when_they_cannot() {
    let fleet = |has_cohorts: bool| {
        let session = |number: u64| {
            let set = number % 10;
            let micros: Vec<_> = (0..20).map(|i| if i <= set { 300_000 } else { 1000 }).collect();
            let mut summary = summary(&number.to_string(), 0, "A", &micros);
            if has_cohorts {
                summary["cohort"] = json!(set);
            }
            summary
        };
        Folder::with(&(0..400).map(session).collect::<Vec<_>>())
    };
    let folders = [true, false].map(fleet);
    let [with, without] = folders.each_ref().map(|folder| folder.report(&[]).remove(0));
    for figure in ["busyShare", "hangRate"] {
        let width = |row: &Value| {
            let [low, high] = [0, 1].map(|side| row["intervals"][figure][side].as_f64().unwrap());
            assert!((low..high).contains(&row[figure].as_f64().unwrap()));
            high - low
        };
        assert!(width(&with) > 4.0 * width(&without), "{with} {without}");
    }
    assert_eq!((with.get("lacksCohorts"), &without["lacksCohorts"]), (None, &json!(true)));
    assert_eq!(folders.map(|folder| folder.run(&["report"]).contains("too narrow")), [false, true]);
}
