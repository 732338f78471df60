//! Importing summaries and vendors' exports.

use crate::support::{BINARY, Folder, summary};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use std::io::Write;

/// Imports `content` as the file `in`. Returns stored, repeats, refused and skipped, and the
/// messages.
pub fn import(folder: &Folder, content: impl AsRef<[u8]>, flags: &[&str]) -> ([u64; 4], String) {
    std::fs::write(folder.path("in"), content).unwrap();
    let output = folder.output(&[&["import", "in", "--format", "json"], flags].concat());
    let messages = String::from_utf8(output.stderr).unwrap();
    let counts: Value = serde_json::from_slice(&output.stdout).expect(&messages);
    let counts =
        ["stored", "repeats", "refused", "skipped"].map(|name| counts[name].as_u64().unwrap());
    assert_eq!(output.status.code(), Some(if counts[2] > 0 { 2 } else { 0 }));
    (counts, messages)
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn export(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/../tests/fixtures/exports/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn one(seq: u32) -> Value {
    summary("s", seq, "A {\"[", &[1000, 2000, 3000])
}

#[test]
fn summaries_are_read_however_they_are_laid_out_or_saved() {
    let (lines, array) = (format!("{}\n{}\n", one(0), one(1)), json!([one(0), one(1)]));
    for content in [
        lines.clone().into_bytes(),
        array.to_string().into_bytes(),
        format!("{array:#}").replace('\n', "\r\n").into_bytes(),
        format!("// saved by hand\n{:#}\n\n{:#}", one(0), one(1)).into_bytes(),
        format!("\u{feff}{}\n\u{feff}{}", one(0), one(1)).into_bytes(),
        utf16(&lines),
        [gzip(&format!("{}\n", one(0))), gzip(&one(1).to_string())].concat(),
    ] {
        let folder = Folder::new();
        assert_eq!(import(&folder, content, &[]), ([2, 0, 0, 0], String::new()));
        assert_eq!(import(&folder, &lines, &[]).0, [0, 2, 0, 0]);
        let group = &folder.report(&["--by", "day"])[0];
        assert_eq!((&group["count"], &group["p50"]), (&json!(6), &json!(2.007)));
        assert_eq!(group["key"]["day"], "2026-03-01");
    }
}

#[test]
fn a_dash_reads_standard_input() {
    let folder = Folder::new();
    std::fs::write(folder.path("in"), gzip(&one(0).to_string())).unwrap();
    let input = std::fs::File::open(folder.path("in")).unwrap();
    let output = folder.command(BINARY).args(["import", "-"]).stdin(input).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "1 stored, 0 repeats, 0 refused, 0 skipped\n"
    );
}

#[test]
fn a_line_cut_at_any_byte_costs_only_itself() {
    let whole = one(9999).to_string();
    let content: String =
        (1..whole.len()).map(|end| format!("{}\n{}\n", &whole[..end], one(end as u32))).collect();
    let cuts = whole.len() as u64 - 1;
    let (counts, messages) = import(&Folder::new(), content, &[]);
    assert_eq!(counts, [cuts, 0, cuts, 0]);
    assert!(
        messages.contains("in: line 3: not valid JSON") && messages.lines().count() == 21,
        "{messages}"
    );
}

#[test]
fn each_refusal_names_its_file_line_and_cause() {
    let mut later = one(1);
    later["v"] = json!(2);
    let content =
        format!("oops\n{later}\n{{\"a\":\"{}\"}}\n{}\n[{},", "x".repeat(3 << 20), one(0), one(2));
    let (counts, messages) = import(&Folder::new(), content, &["absent"]);
    assert_eq!(counts, [2, 0, 5, 0]);
    for message in [
        "in: line 1: \"oops\" is not a JSON object",
        "in: line 2: the summary is version 2",
        "in: line 3: this is past the limit of 1048576 bytes",
        "in: line 5: the file ends inside an array",
        "absent: cannot open it",
    ] {
        assert!(messages.contains(message), "{messages}");
    }
}

#[test]
fn a_gzip_file_that_is_cut_short_gives_what_it_has_and_says_so() {
    let packed = gzip(&format!("{}\n{}\n", one(0), one(1)));
    let (counts, messages) = import(&Folder::new(), &packed[..packed.len() - 4], &[]);
    assert_eq!(counts, [2, 0, 1, 0]);
    assert!(messages.contains("in: line 3: the file is damaged or cut short"), "{messages}");
}

#[test]
fn an_array_may_be_far_longer_than_a_summary_or_a_batch() {
    let template = one(0).to_string();
    let items: Vec<_> =
        (0..12_000).map(|seq| template.replace("\"seq\":0", &format!("\"seq\":{seq}"))).collect();
    assert_eq!(import(&Folder::new(), format!("[{}]", items.join(",")), &[]).0, [12_000, 0, 0, 0]);
}

#[test]
fn each_export_gives_the_original_summaries_at_the_time_they_arrived() {
    let by = ["--by", "session,version,model,screen"];
    let originals = Folder::new();
    assert_eq!(import(&originals, export("summaries.jsonl"), &[]).0, [4, 0, 0, 0]);
    for name in ["datadog-api.json", "datadog-archive.jsonl", "datadog.csv", "mixpanel.jsonl"] {
        let folder = Folder::new();
        assert_eq!(import(&folder, export(name), &[]), ([4, 1, 0, 1], String::new()), "{name}");
        assert_eq!(folder.report(&by), originals.report(&by), "{name}");
        let days = folder.report(&["--by", "day"]);
        assert_eq!((days.len(), &days[0]["key"]["day"]), (1, &json!("2026-01-15")), "{name}");
        assert_eq!(import(&folder, export("summaries.jsonl"), &[]).0, [0, 4, 0, 0], "{name}");
    }
}

#[test]
fn a_summary_that_lacks_slices_waits_for_a_fuller_export() {
    let (folder, events) = (Folder::new(), export("mixpanel.jsonl"));
    let slice =
        |index: u32| events.lines().find(|line| line.contains(&format!("a68-3-{index}"))).unwrap();
    let (counts, messages) = import(&folder, slice(1), &[]);
    assert_eq!(counts, [0, 0, 1, 0]);
    assert!(
        messages.contains("line 1: summary 3 of session 9f2c41d07be35a68 has 1 of its 2 slices"),
        "{messages}"
    );

    std::fs::write(folder.path("rest"), slice(0)).unwrap();
    assert_eq!(import(&folder, slice(1), &["rest"]).0, [1, 0, 0, 0]);
    assert_eq!(folder.report(&[])[0]["count"], 120);

    let lossy = Folder::new();
    assert_eq!(import(&lossy, slice(1), &["--keep-incomplete"]).0, [1, 0, 0, 0]);
    assert_eq!(lossy.report(&[])[0]["count"], 20);
}

#[test]
fn a_datadog_download_may_be_saved_again_with_semicolons() {
    let mut saved = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
    for row in csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(export("datadog.csv").as_bytes())
        .records()
    {
        saved.write_record(&row.unwrap()).unwrap();
    }
    assert_eq!(import(&Folder::new(), saved.into_inner().unwrap(), &[]).0, [4, 1, 0, 1]);
}

#[test]
fn a_datadog_download_without_a_histogram_says_which_column_to_add() {
    let (_, messages) =
        import(&Folder::new(), export("datadog.csv").replace("@loopscope.cpu.hdr", "Other"), &[]);
    assert!(messages.contains("line 3: the event lacks its cpu histogram"), "{messages}");
    assert!(messages.contains("@loopscope.cpu.hdr"), "{messages}");
}

fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn to_lines(values: impl Iterator<Item = Value>) -> String {
    values.map(|value| format!("{value}\n")).collect()
}

#[test]
fn a_zstd_archive_is_read_through_all_its_frames_and_damage_is_named() {
    let archive = export("datadog-archive.jsonl");
    let (first, second) = archive.as_bytes().split_at(archive.len() / 2);
    let frames = [first, second].map(|part| zstd::encode_all(part, 3).unwrap()).concat();
    let skippable = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 7];
    for content in [frames.clone(), [&skippable[..], &frames].concat()] {
        assert_eq!(import(&Folder::new(), content, &[]), ([4, 1, 0, 1], String::new()));
    }
    let (counts, messages) = import(&Folder::new(), &frames[..frames.len() - 9], &[]);
    assert!(counts[2] > 0 && messages.contains("damaged or cut short"), "{messages}");
}

#[test]
fn a_file_that_is_no_text_is_called_what_it_is() {
    let tar = format!("{:\0<257}ustar\0{:\0<300}{}", "in.json", "", one(0));
    for (content, cause) in [
        (b"\xfd7zXZ\0\x01".to_vec(), "packed with xz"),
        (b"PAR1\x15\xff".to_vec(), "a Parquet file"),
        (b"SQLite format 3\0".to_vec(), "loopscope copy"),
        (gzip(&tar), "a tar archive"),
    ] {
        let (counts, messages) = import(&Folder::new(), content, &[]);
        assert!(counts == [0, 0, 1, 0] && messages.contains(cause), "{messages}");
    }
}

#[test]
fn a_summary_that_passed_through_a_data_frame_is_the_same_summary() {
    let mut original = one(3);
    (original["cohort"], original["errors"]) = (json!(7), json!(2));
    original["tags"] = json!({"note": "NaN"});
    let mut framed = original.clone();
    for field in ["v", "seq", "cohort", "errors"] {
        framed[field] = json!(original[field].as_f64());
    }
    for field in ["sent", "tier", "plugins"] {
        framed[field] = json!(null);
    }
    (framed["unclean"], framed["ageMs"]) = (json!(0.0), json!("missing"));
    framed["dropped"] = json!({"hidden": 0.0, "gap": null});
    framed["device"]["chipset"] = json!(null);
    framed["slices"][0]["signals"]["raf"] = json!(null);
    framed["slices"][0]["signals"]["cpu"] = json!({"count": null, "hdr": null});
    let [expected, folder] = [original, framed].map(|summary| {
        let (folder, text) = (Folder::new(), summary.to_string().replace("\"missing\"", "NaN"));
        assert_eq!(import(&folder, text, &[]), ([1, 0, 0, 0], String::new()));
        folder
    });
    let by = ["--by", "model,chipset,tags.note,age"];
    assert_eq!(folder.report(&by), expected.report(&by));
    assert_eq!(import(&folder, one(3).to_string(), &[]).0, [0, 1, 0, 0]);

    for (content, cause) in [
        (one(3).to_string().replace("\"seq\":3", "\"seq\":3.5"), "seq: invalid type"),
        (json!({"v": {"0": 1}, "seq": {"0": 3}}).to_string(), "orient='records'"),
    ] {
        let (counts, messages) = import(&folder, content, &[]);
        assert!(counts == [0, 0, 1, 0] && messages.contains(cause), "{messages}");
    }
}

#[test]
fn rum_actions_are_read_from_the_api_an_archive_the_browser_and_a_download() {
    let archive = export("datadog-archive.jsonl");
    let wrapped = |wrap: fn(&Value, Value) -> Value| {
        let action = |log: &Value| json!({"type": "action", "context": log["attributes"]});
        to_lines(json_lines(&archive).map(|log| wrap(&log["date"], action(&log))))
    };
    let page = wrapped(
        |date, action| json!({"id": "1", "type": "rum", "attributes": {"timestamp": date, "attributes": action}}),
    );
    let logs = Folder::new();
    import(&logs, &archive, &[]);
    for content in [
        format!("{{\"data\":[{}],\"meta\":{{}}}}", page.trim().replace('\n', ",")),
        wrapped(|date, action| json!({"_id": "1", "date": date, "attributes": action})),
        wrapped(|date, action| json!({"date": date, "context": action["context"]})),
        export("datadog.csv").replace("@loopscope.", "@context.loopscope."),
    ] {
        let folder = Folder::new();
        assert_eq!(import(&folder, content, &[]), ([4, 1, 0, 1], String::new()));
        assert_eq!(
            folder.report(&["--by", "session,hour"]),
            logs.report(&["--by", "session,hour"])
        );
    }
}

#[test]
fn a_file_of_which_nothing_is_used_says_why_and_fails_if_no_other_is_of_use() {
    let folder = Folder::new();
    let foreign = export("datadog-archive.jsonl").replace("\"loopscope\":", "\"other\":");
    let (counts, messages) = import(&folder, &foreign, &[]);
    assert!(counts[..3] == [0, 0, 1] && counts[3] > 0, "{counts:?}");
    assert!(messages.contains("in: nothing was used: none of its events"), "{messages}");

    std::fs::write(folder.path("good"), one(0).to_string()).unwrap();
    let (counts, messages) = import(&folder, &foreign, &["good"]);
    assert!(counts[..3] == [1, 0, 0] && messages.lines().count() == 1, "{messages}");

    let (counts, messages) = import(&folder, "{\"data\":[]}", &[]);
    assert!(counts == [0; 4] && messages.contains("holds no summary or event"), "{messages}");
}

#[test]
fn an_event_that_mixpanels_sdk_queued_keeps_the_day_on_which_it_was_measured() {
    let day_of = |library: Value, days_late: i64| {
        let events = export("mixpanel.jsonl");
        let is_first = |event: &Value| event["properties"]["seq"] == 3;
        let events = json_lines(&events).filter(is_first).map(|mut event| {
            let properties = &mut event["properties"];
            let arrival = properties["mp_processing_time_ms"].as_i64().unwrap();
            properties["mp_processing_time_ms"] = json!(arrival + days_late * 86_400_000);
            // A data frame would also give it the lists that only longer events have.
            (properties["mp_lib"], properties["record_1"]) = (library.clone(), json!(null));
            event
        });
        let folder = Folder::new();
        assert_eq!(import(&folder, to_lines(events), &[]).0[0], 1);
        folder.report(&["--by", "day"])[0]["key"]["day"].clone()
    };
    assert_eq!(day_of(json!("web"), 3), "2026-01-15");
    // These can only be wrong clocks: the direct sink has no queue, and the SDK's is not so long.
    assert_eq!(day_of(json!(null), 3), "2026-01-18");
    assert_eq!(day_of(json!("web"), 10), "2026-01-25");
    assert_eq!(day_of(json!("web"), -3), "2026-01-12");
}
