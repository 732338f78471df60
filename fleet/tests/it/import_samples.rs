//! Importing raw samples.

use crate::import::{import, utf16};
use crate::support::Folder;
use serde_json::json;

const CLEAN: &str = "time,model,screen,latency_ms\n2026-03-14T18:00:00Z,A,home,12\n\
                     2026-03-14T18:00:00Z,A,home,1250.5\n2026-03-02T09:30:00Z,B,player,0.25\n";

/// Each group as `key count max`, in the order of the keys.
pub fn groups(folder: &Folder, by: &str) -> Vec<String> {
    let groups = folder.report(&["--signal", "task", "--by", by, "--sort", "key"]);
    let line = |group: &serde_json::Value| {
        let key: Vec<_> = group["key"]
            .as_object()
            .unwrap()
            .values()
            .map(|value| value.as_str().unwrap_or(""))
            .collect();
        format!("{} {} {}", key.join("/"), group["count"], group["max"])
    };
    groups.iter().map(line).collect()
}

#[test]
fn a_table_gives_the_same_samples_however_it_was_saved_and_only_once() {
    let german = "Latency report\r\n\r\nDate;Time;Device Model;Screen Name;Latency (ms);\r\n;;;;\r\n\
                  14.03.2026;18:00;A;home;12;\r\n14.03.2026;18:00;A;home;1.250,5;\r\n02.03.2026;09:30;B;player;0,25;";
    let american = "LATENCY, Screen, MODEL, Timestamp\r\"12 ms\",home,A,3/14/26 6:00 PM\r\
                    \"1,250.5 ms\",home, \"A\",\"March 14, 2026 19:00 +01:00\"\r250 µs,player,B,3/2/2026 9:30 am\r";
    let sorted = "ts\tmodel\tscreen\tdelay\n\t\t\ts\n1772443800\tB\tplayer\t2.5e-4\n\
                  1773511200000\tA\thome\t0.012\n46095.75\tA\thome\t1.2505\nTotal\t\t\t1.26275\n";
    for content in
        [CLEAN.into(), format!("\u{feff}{german}").into_bytes(), american.into(), utf16(sorted)]
    {
        let folder = Folder::new();
        let (counts, messages) = import(&folder, content, &[]);
        assert_eq!((&counts[..3], &*messages), (&[3, 0, 0][..], ""));
        assert_eq!(import(&folder, CLEAN, &[]).0, [0, 3, 0, 0]);
        let expected = ["A/home/2026-03-14T18:00Z 2 1253.375", "B/player/2026-03-02T09:00Z 1 0.25"];
        assert_eq!(groups(&folder, "model,context.screen,hour"), expected);
    }
}

#[test]
fn different_files_that_share_rows_both_count() {
    let folder = Folder::new();
    import(&folder, "model,latency\nA,4\nA,4\nB,5\n", &[]);
    assert_eq!(import(&folder, "model,latency\nA,4\nA,4\nB,6\n", &[]).0, [3, 0, 0, 0]);
    for (content, label) in [("latency\n4\n", "model=C"), ("latency\n4\n", "model=D")] {
        assert_eq!(import(&folder, content, &["--label", label]).0, [1, 0, 0, 0]);
    }
    for content in ["request_id,model,latency\nx,E,4\n", "request_id,model,latency\ny,E,4\n"] {
        assert_eq!(import(&folder, content, &[]).0, [1, 0, 0, 0]);
    }
    assert_eq!(
        groups(&folder, "model"),
        ["A 4 4.015", "B 2 6.015", "C 1 4.015", "D 1 4.015", "E 2 4.015"]
    );
}

#[test]
fn rows_with_a_session_and_a_time_count_once_in_exports_that_overlap() {
    let (folder, first) =
        (Folder::new(), "sessionId,time,lag\ns,2026-03-01 10:00:01,4\ns,2026-03-01 10:00:01,4\n");
    assert_eq!(import(&folder, first, &[]).0, [2, 0, 0, 0]);
    assert_eq!(import(&folder, format!("{first}t,2026-03-01 10:00:01,4\n"), &[]).0, [1, 2, 0, 0]);
    assert_eq!(groups(&folder, "session"), ["s 2 4.015", "t 1 4.015"]);
}

#[test]
fn intervals_need_a_session_column_and_allow_for_a_whole_millisecond_clock() {
    let rows: String = (0..200).map(|row| format!("s{row},10\n")).collect();
    let interval = |header: &str| {
        let folder = Folder::new();
        import(&folder, format!("{header},latency\n{rows}"), &[]);
        folder.report(&["--signal", "task"])[0]["intervals"]["p50"].clone()
    };
    assert_eq!(interval("row"), json!(null));
    let interval = interval("Session ID");
    assert!(interval[1].as_f64().unwrap() - interval[0].as_f64().unwrap() >= 0.99, "{interval}");
}

#[test]
fn what_reads_two_ways_stops_the_file_until_a_flag_settles_it() {
    for (content, message, flags, expected) in [
        (
            "date,lag\n03/04/2026,1\n",
            "line 2: \"03/04/2026\" could",
            ["--date-order", "dmy"],
            "2026-04-03 1 1.003",
        ),
        (
            "date;lag\n2026-04-03;1,000\n",
            "line 2: \"1,000\" could",
            ["--decimal", "comma"],
            "2026-04-03 1 1.003",
        ),
        (
            "date,lag,delay\n2026-04-03,9,1\n",
            "line 1: both",
            ["--latency-column", "Delay"],
            "2026-04-03 1 1.003",
        ),
        (
            "date,rtt\n2026-04-03,1\n",
            "line 1: this is neither",
            ["--latency-column", "rtt"],
            "2026-04-03 1 1.003",
        ),
        (
            "date,lag\n2026-04-03,1000000\n",
            "line 2: the latency",
            ["--unit", "ns"],
            "2026-04-03 1 1.003",
        ),
        (
            "date,ts,lag\nx,2026-04-03,1\n",
            "mean the same",
            ["--column", "ts=time"],
            "2026-04-03 1 1.003",
        ),
    ] {
        let folder = Folder::new();
        let (counts, messages) = import(&folder, content, &[]);
        assert!(
            counts == [0, 0, 1, 0] && messages.contains(message) && messages.contains(flags[0]),
            "{messages}"
        );
        assert_eq!(import(&folder, content, &flags).0, [1, 0, 0, 0]);
        assert_eq!(groups(&folder, "day"), [expected]);
    }
}

#[test]
fn times_without_an_offset_take_the_given_one() {
    let folder = Folder::new();
    import(
        &folder,
        "time,lag\n2026-03-01 22:00,1\n2026-03-01 22:00 UTC,1\n",
        &["--utc-offset", "-05:00"],
    );
    assert_eq!(groups(&folder, "hour"), ["2026-03-01T22:00Z 1 1.003", "2026-03-02T03:00Z 1 1.003"]);
}

#[test]
fn invisible_characters_do_not_split_a_label() {
    let folder = Folder::new();
    import(&folder, "model,lag\nA 1,1\nA\u{a0}1,1\n\u{200b}A 1\0,1\n", &[]);
    assert_eq!(groups(&folder, "model"), ["A 1 3 1.003"]);
}

#[test]
fn a_bad_row_costs_only_itself() {
    let folder = Folder::new();
    let content =
        b"model,latency\r\n\r\nA,fast\r\n\"A,1\r\nA,2\r\nA,-3\r\nA,4,5\r\n\xe9,6\r\nA,\r\n\"B\nb\",7\r\nA\r\n";
    let (counts, messages) = import(&folder, content, &[]);
    assert_eq!(counts, [2, 0, 6, 1], "{messages}");
    for message in [
        "in: line 3: the latency \"fast\" is not a number",
        "in: line 4: a quote is opened",
        "in: line 6: the latency \"-3\" is negative",
        "in: line 7: the row has 3 cells",
        "in: line 8: the text is not UTF-8",
        "in: line 12: the row has 1 of",
    ] {
        assert!(messages.contains(message), "{messages}");
    }
    assert_eq!(groups(&folder, "model"), ["A 1 2.007", "B\nb 1 7.007"]);
}

#[test]
fn ids_and_free_text_do_not_become_dimensions() {
    let folder = Folder::new();
    let rows: String =
        (0..11_000).map(|row| format!("r{row},u1,fine,acme,Tizen 6.0,4\n")).collect();
    let (counts, messages) =
        import(&folder, format!("trace,userId,Notes,Partner,User-Agent,latency\n{rows}"), &[]);
    assert_eq!((counts, messages.matches("left out the column").count()), ([11_000, 0, 0, 0], 3));
    assert_eq!(groups(&folder, "tags.partner,browser"), ["acme/Chromium 76 11000 4.015"]);
    for left_out in ["tags.trace", "tags.user_id", "tags.notes"] {
        assert!(folder.fail(&["report", "--by", left_out]).contains("there is no dimension"));
    }
}

#[test]
fn a_date_with_a_short_year_is_never_guessed() {
    for (dates, order, expected) in [
        (["26-03-14", "26-03-15"], "ymd", ["2026-03-14", "2026-03-15"]),
        (["26/03/14 18:00", "26/03/15 18:00"], "ymd", ["2026-03-14", "2026-03-15"]),
        (["14.03.26", "15.03.26"], "dmy", ["2026-03-14", "2026-03-15"]),
        (["03/04/26", "03/05/26"], "mdy", ["2026-03-04", "2026-03-05"]),
    ] {
        let (folder, content) =
            (Folder::new(), format!("date,lag\n{},1\n{},1\n", dates[0], dates[1]));
        let (counts, messages) = import(&folder, &content, &[]);
        let advice = format!("--date-order {order} for {}", expected[0]);
        assert!(counts == [0, 0, 1, 0] && messages.contains(&advice), "{messages}");
        assert_eq!(import(&folder, &content, &["--date-order", order]).0, [2, 0, 0, 0]);
        assert_eq!(groups(&folder, "day"), expected.map(|day| format!("{day} 1 1.003")));
    }
    // One date that has a single reading settles the rest, and so does a spreadsheet's form.
    for dates in [["03/04/26", "03/14/26"], ["4/3/26", "14/3/2026"], ["4-Mar-26", "14-Mar-26"]] {
        let folder = Folder::new();
        import(&folder, format!("date,lag\n{},1\n{},1\n", dates[0], dates[1]), &[]);
        assert_eq!(groups(&folder, "day"), ["2026-03-04 1 1.003", "2026-03-14 1 1.003"]);
    }
}

#[test]
fn a_column_of_counts_weighs_its_rows() {
    for (content, flags) in [
        ("latency_ms,count\n2,5000\n800,3\n", &[][..]),
        ("Samples;Latency (ms);Percent\n5.000;2;99,9\n0;40;0\n3;800;0,1\n", &[]),
        ("latency_ms,n\n2,\"5,000\"\n800,3\n", &[]),
        ("latency_ms,frequency\n2,5000.0\n800,3.0\n", &[]),
        ("latency_ms,times\n2,5e3\n800,3\n", &["--column", "times=count"]),
    ] {
        let folder = Folder::new();
        assert_eq!(import(&folder, content, flags).0[..3], [2, 0, 0], "{content}");
        let all = &folder.report(&["--signal", "task"])[0];
        assert_eq!((&all["count"], &all["p90"]), (&json!(5003), &json!(2.007)), "{content}");
        assert_eq!(import(&folder, "latency,count\n800,3\n2,5000\n", &[]).0, [0, 2, 0, 0]);
        assert_eq!(import(&folder, "latency,count\n800,4\n2,5000\n", &[]).0, [2, 0, 0, 0]);
    }
}

#[test]
fn counts_may_add_up_to_more_than_one_record_holds() {
    let folder = Folder::new();
    let content = format!("model,latency,count\n{}", "A,1,900000000\n".repeat(6));
    assert_eq!(import(&folder, content, &[]).0, [6, 0, 0, 0]);
    assert_eq!(groups(&folder, "model"), ["A 5400000000 1.003"]);
}

#[test]
fn what_only_looks_like_counts_is_not_taken_for_them() {
    for content in ["n,model,lag\n1,A,1\n2,A,1\n", "weight,model,lag\nbold,A,1\nlight,A,1\n"] {
        let folder = Folder::new();
        import(&folder, content, &[]);
        assert_eq!(groups(&folder, "model"), ["A 2 1.003"]);
    }
    for (content, cause) in [
        ("lag,count\n1,2.5\n", "line 2: the count \"2.5\" is not a whole number"),
        ("lag,count\n1,-2\n", "line 2: the count \"-2\" is not a whole number"),
        ("lag,count\n1,5.000\n2,3.000\n", "--decimal"),
        ("lag,count\n1,0\n", "every count is 0"),
        ("Value,Percentile,TotalCount\n1,0.5,50\n9,1,100\n", "a point of a distribution"),
        ("model,avg_latency\nA,4\n", "not of averages or percentiles"),
    ] {
        let (counts, messages) = import(&Folder::new(), content, &[]);
        assert!(counts[..3] == [0, 0, 1] && messages.contains(cause), "{messages}");
    }
}

#[test]
fn the_latency_is_the_column_of_numbers_and_not_one_about_it() {
    for (name, value) in [
        ("lag_reason", "gc"),
        ("lag_reason", "3"),
        ("lag", "gc"),
        ("is_lag", "1"),
        ("delay_why", "gc"),
    ] {
        let folder = Folder::new();
        let content = format!("{name},duration_ms\n{value},12\n{value},40\n");
        assert_eq!(import(&folder, content, &[]), ([2, 0, 0, 0], String::new()));
        assert_eq!(groups(&folder, &format!("tags.{name}")), [format!("{value} 2 40.191")]);
    }
}
