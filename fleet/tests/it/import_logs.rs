//! Importing HdrHistogram's interval logs, as the library's own writer makes them.

use crate::import::{import, utf16};
use crate::import_samples::groups;
use crate::support::Folder;
use base64::prelude::*;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::interval_log::{IntervalLogWriterBuilder, Tag};
use hdrhistogram::serialization::{Serializer, V2DeflateSerializer, V2Serializer};
use std::time::{Duration, UNIX_EPOCH};

/// 2026-03-01.
const START: Duration = Duration::from_secs(1_772_323_200);
const EXPECTED: [&str; 2] =
    ["loop/2026-03-01T00:00Z 5003 802.815", "net/2026-03-01T01:00Z 1 40.191"];

/// With values in the unit of which a millisecond has `per_ms`.
fn histogram(counts: &[(u64, u64)], per_ms: u64) -> Histogram<u64> {
    let mut histogram = Histogram::new(3).unwrap();
    counts.iter().for_each(|(ms, count)| histogram.record_n(ms * per_ms, *count).unwrap());
    histogram
}

/// Three intervals an hour apart, of which the last is empty.
fn log(builder: &mut IntervalLogWriterBuilder, first: Duration, per_ms: u64) -> String {
    let (mut bytes, mut serializer) = (Vec::new(), V2DeflateSerializer::new());
    builder.with_max_value_divisor(per_ms as f64);
    let mut writer = builder.begin_log_with(&mut bytes, &mut serializer).unwrap();
    let intervals = [("loop", &[(2, 5000), (800, 3)][..]), ("net", &[(40, 1)]), ("loop", &[])];
    for (hour, (tag, counts)) in (0..).zip(intervals) {
        let (start, length) = (first + Duration::from_secs(3600 * hour), Duration::from_secs(60));
        writer.write_histogram(&histogram(counts, per_ms), start, length, Tag::new(tag)).unwrap();
    }
    String::from_utf8(bytes).unwrap()
}

fn dated_log(per_ms: u64) -> String {
    log(&mut IntervalLogWriterBuilder::new(), START, per_ms)
}

#[test]
fn a_log_gives_its_samples_at_their_times_whatever_its_unit_and_origin() {
    let builder = IntervalLogWriterBuilder::new;
    for (content, unit) in [
        (dated_log(1000).into_bytes(), "microseconds"),
        (dated_log(1_000_000).into_bytes(), "nanoseconds"),
        (utf16(dated_log(1000).replace('\n', "\r\n\r\n").trim()), "microseconds"),
        (log(builder().with_base_time(UNIX_EPOCH + START), Duration::ZERO, 1000).into(), "micro"),
        (log(builder().with_start_time(UNIX_EPOCH + START), Duration::ZERO, 1000).into(), "micro"),
        (log(builder().with_start_time(UNIX_EPOCH + START), START, 1000).into(), "micro"),
    ] {
        let folder = Folder::new();
        let (counts, messages) = import(&folder, &content, &[]);
        assert!(counts == [2, 0, 0, 1] && messages.contains(unit), "{messages}");
        assert_eq!(import(&folder, &content, &[]).0, [0, 2, 0, 1]);
        assert_eq!(groups(&folder, "tags.tag,hour"), EXPECTED);
    }
}

#[test]
fn a_log_that_does_not_show_its_unit_asks_for_it() {
    let folder = Folder::new();
    let (counts, messages) = import(&folder, dated_log(1), &[]);
    assert!(counts == [0, 0, 1, 0] && messages.contains("pass --unit"), "{messages}");
    let flags = ["--unit", "ms", "--label", "model=A"];
    assert_eq!(import(&folder, dated_log(1), &flags), ([2, 0, 0, 1], String::new()));
    assert_eq!(groups(&folder, "model"), ["A 5004 802.815"]);
    let (_, messages) = import(&folder, dated_log(1000), &["--unit", "ms"]);
    assert!(messages.contains("past the limit of 60 s"), "{messages}");
}

#[test]
fn a_bad_line_costs_only_itself_and_a_header_cannot_ask_for_memory() {
    let mut plain = Vec::new();
    V2Serializer::new().serialize(&histogram(&[(7, 1)], 1000), &mut plain).unwrap();
    let line = |at: usize, bytes: &[u8]| {
        let mut changed = plain.clone();
        changed[at..at + bytes.len()].copy_from_slice(bytes);
        format!("1772323200.000,1.000,7.003,{}\n", BASE64_STANDARD.encode(changed))
    };
    let (as_javascript_writes_it, huge) = (line(8, &[0, 0, 0, 1]), line(4, &[0xff; 4]));
    let content = format!("oops\n{huge}1.0,1.0,1.0,HISTFAAA\n{as_javascript_writes_it}");
    let folder = Folder::new();
    let (counts, messages) = import(&folder, content, &[]);
    assert_eq!(counts, [1, 0, 3, 0], "{messages}");
    for message in ["line 1: \"oops\" is not", "line 2: the histogram is damaged", "line 3: the"] {
        assert!(messages.contains(message), "{messages}");
    }
    assert_eq!(groups(&folder, "day"), ["2026-03-01 1 7.007"]);
}
