//! Crashes, gaps and other losses in a report.

use crate::support::{Folder, hdr, reference, summary};
use serde_json::{Value, json};

fn exit(session: &str, slices: Value) -> Value {
    let mut exit = summary(session, 9, "A", &[]);
    (exit["unclean"], exit["slices"]) = (json!(true), slices);
    exit
}

fn on_screen(screen: &str) -> Value {
    json!([{"context": {"screen": screen}, "activeMs": 0, "signals": {}}])
}

#[test]
fn a_version_that_crashes_at_every_launch_has_a_row_in_every_format() {
    let no_context = json!([{"context": {}, "activeMs": 0, "signals": {}}]);
    let mut summaries = vec![exit("a", json!([])), exit("b", no_context)];
    summaries.iter_mut().for_each(|exit| exit["app"]["version"] = json!("3.0.0"));
    summaries.push(summary("fine", 0, "A", &[1000]));
    let folder = Folder::with(&summaries);
    let row = &folder.report(&["--by", "version"])[1];
    assert_eq!(
        [&row["sessions"], &row["count"], &row["uncleanShare"]],
        [&json!(2), &json!(0), &json!(1.0)]
    );
    assert!(["p50", "max", "busyShare"].iter().all(|unknown| row.get(unknown).is_none()), "{row}");
    for (format, expected) in [("table", "100%"), ("csv", "3.0.0,2,0,,,,,,,,,1,"), ("html", "100%")]
    {
        let text = folder.run(&["report", "--by", "version", "--format", format]);
        assert!(text.contains(expected) && !text.contains("NaN"), "{text}");
    }
    assert!(!folder.run(&["report", "--by", "version", "--format", "hgrm"]).contains("NaN"));
    let alone = folder.run(&["report", "--where", "version=3.0.0"]);
    assert!(alone.contains("100%") && !alone.contains("NaN"), "{alone}");
}

#[test]
fn the_unclean_share_is_the_same_whichever_signal_is_shown() {
    let mut summaries: Vec<_> =
        (0..8).map(|number| summary(&number.to_string(), 0, "A", &[1])).collect();
    summaries[0]["slices"][0]["signals"]["input"] = json!({"hdr": hdr(&reference(&[9000]))});
    summaries.extend([exit("6", json!([])), exit("7", json!([]))]);
    let folder = Folder::with(&summaries);
    for signal in ["lag", "input"] {
        let row = &folder.report(&["--signal", signal])[0];
        assert_eq!((&row["allSessions"], &row["uncleanShare"]), (&json!(8), &json!(0.25)));
    }
}

#[test]
fn a_crash_counts_on_the_screen_where_it_happened() {
    let sessions = ["a", "b", "c", "d"];
    let mut summaries: Vec<_> = sessions.map(|session| summary(session, 0, "A", &[1])).into();
    let mut playing = summary("a", 1, "A", &[1]);
    playing["slices"][0]["context"]["screen"] = json!("player");
    summaries.extend([playing, exit("b", on_screen("player")), exit("c", on_screen("store"))]);
    let rows = Folder::with(&summaries).report(&["--by", "screen", "--sort", "key"]);
    let shares: Vec<_> =
        rows.iter().map(|row| json!([row["key"]["screen"], row["uncleanShare"]])).collect();
    assert_eq!(json!(shares), json!([["home", 0.0], ["player", 0.5], ["store", 1.0]]));
}

#[test]
fn gaps_and_other_losses_are_shown_but_not_by_context() {
    let mut summaries = [("a", 0), ("a", 1), ("b", 0)].map(|(id, seq)| summary(id, seq, "A", &[1]));
    summaries[0]["dropped"] = json!({"gap": 2, "gapMs": 80_000, "hidden": 1});
    summaries[1]["dropped"] = json!({"gap": 1, "gapMs": 40_000, "summaries": 4});
    summaries[1]["slices"] = json!([]);
    let folder = Folder::with(&summaries);
    let row = &folder.report(&[])[0];
    assert_eq!(row["gapSessionShare"], 0.5);
    assert_eq!(row["dropped"], json!({"gap": 3, "gapMs": 120_000, "hidden": 1, "summaries": 4}));
    assert!(folder.run(&["report"]).contains("gaps: 3 (120 s in all)"));
    let by_screen = &folder.report(&["--by", "screen"])[0];
    assert!(by_screen.get("gapSessionShare").is_none() && by_screen.get("dropped").is_none());
}
