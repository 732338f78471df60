//! Seeded records and queries that reach the corners.

use fastrand::Rng;
use loopscope::model::histogram::Histogram;
use loopscope::model::query::{Condition, Detail, Dimension, Filter, Query};
use loopscope::model::record::{Record, RecordSlice};
use loopscope::model::signal::Signal;
use loopscope::model::time::HOUR_MS;
use loopscope_summary::{Dropped, Labels};
use std::collections::BTreeSet;

/// 2026-03-01.
pub const MIDNIGHT_MS: i64 = 1_772_323_200_000;
/// Each means something to SQL, to `LIKE` or to a regular expression.
pub const TEXTS: [&str; 22] = [
    "a",
    "ab",
    "a.b",
    "a%b",
    "a_b",
    "a*b",
    "a\\b",
    "a\\",
    "a\\%b",
    "a\nb",
    "a\0b",
    "a'b",
    "') OR 1 --",
    "a|b",
    "a(b",
    "a[b",
    "a?b",
    "a{2}b",
    "^a$",
    "A",
    "aéb",
    "a電視😀b",
];
const LABELS: [&str; 5] = ["model", "version", "tier", "tags.partner", "device.userAgent"];
const CONTEXTS: [&str; 2] = ["context.screen", "context.play's"];

fn one_in(rng: &mut Rng, chances: u32) -> bool {
    rng.u32(..chances) == 0
}

fn labels(rng: &mut Rng, names: &[&str]) -> Labels {
    let mut label =
        |name: &&str| Some((name.to_string(), TEXTS[..4].get(rng.usize(..5))?.to_string()));
    names.iter().filter_map(&mut label).collect()
}

/// Some of the labels, and of the names that no summary has as one.
pub fn label_names(rng: &mut Rng) -> Vec<String> {
    let further = ["family", "tags.synthetic", "device.family", "tags.none's", "day", "session"];
    LABELS.into_iter().chain(further).filter(|_| rng.bool()).map(String::from).collect()
}

fn moment(rng: &mut Rng) -> i64 {
    MIDNIGHT_MS + rng.i64(-4..=4) * 12 * HOUR_MS + rng.i64(-1..=1)
}

pub fn signals() -> [Signal; 5] {
    ["lag", "task", "launch", "timing.open", "timing.Open_2"]
        .map(|name| Signal::from_name(name).unwrap())
}

fn slice(rng: &mut Rng) -> RecordSlice {
    let mut signals = Vec::new();
    for signal in self::signals() {
        let values_ms = [0.001, 1.0, 49.9, 50.0, 50.3, 249.8, 250.0, 251.0, 60_000.0];
        let histogram =
            Histogram::of_ms((0..rng.u32(..4)).map(|_| values_ms[rng.usize(..values_ms.len())]));
        signals.extend((!histogram.is_empty()).then_some((signal, histogram)));
    }
    RecordSlice { context: labels(rng, &CONTEXTS), active_ms: rng.u64(..5000), signals }
}

pub fn records(rng: &mut Rng, count: i64) -> Vec<Record> {
    let evidence = [
        r#"{"hangs":{"a":["é\n",1.5]}}"#,
        r#"{"memory":[1],"hangs":null}"#,
        r#"{"other":1}"#,
        "[7]",
    ];
    let record = |seq| {
        let is_sessionless = one_in(rng, 20);
        let mut labels = labels(rng, &LABELS);
        labels.extend(one_in(rng, 30).then(|| ("tags.synthetic".into(), rng.bool().to_string())));
        if one_in(rng, 4) {
            labels.insert(
                "model".into(),
                ["UN43TU8000FXZA", "UE55TU8000UXXU"][rng.usize(..2)].into(),
            );
        }
        labels.extend(one_in(rng, 10).then(|| ("device.family".into(), "ab".into())));
        Record {
            session: if is_sessionless { "samples".into() } else { format!("s{}", rng.u32(..150)) },
            seq: if rng.bool() { seq } else { i64::MAX - seq },
            is_sessionless,
            // A few are from clocks that are decades off.
            time_ms: [-1, 0, 7_000_000_000_000]
                .get(rng.usize(..60))
                .copied()
                .unwrap_or_else(|| moment(rng)),
            duration_ms: rng.u64(..600_000),
            labels,
            sample_interval_ms: [10, 1000, 3_600_000][rng.usize(..3)],
            sample_rate: [1.0, 0.3, 0.000_001][rng.usize(..3)],
            clock_step_micros: [0, 5, 1000][rng.usize(..3)],
            is_unclean: !is_sessionless && one_in(rng, 10),
            errors: [0, 3, 1000, u32::MAX].get(rng.usize(..6)).copied(),
            evidence: evidence
                .get(rng.usize(..8))
                .filter(|_| !is_sessionless)
                .map(|json| json.to_string()),
            slices: (0..rng.u32(..4)).map(|_| slice(rng)).collect(),
            // A session can lose its cohort on the way.
            cohort: rng.bool().then(|| rng.u8(..32)),
            age_ms: [0, 899_999, 900_000, 100 * HOUR_MS as u64].get(rng.usize(..5)).copied(),
            dropped: match one_in(rng, 4) {
                true => Dropped {
                    hidden: rng.u32(..3),
                    gap: rng.u32(..3),
                    gap_ms: [0.0, 2.5, 40_000.4][rng.usize(..3)],
                    summaries: [0, u32::MAX][rng.usize(..2)],
                },
                false => Dropped::default(),
            },
        }
    };
    (0..count).map(record).collect()
}

pub fn query(rng: &mut Rng) -> Query {
    let names = [
        &LABELS[..],
        &CONTEXTS,
        &["session", "day", "hour", "age", "family", "brand", "tags.absent"],
    ]
    .concat();
    let condition = |rng: &mut Rng| {
        let name = names[rng.usize(..names.len())];
        let values: &[&str] = match name {
            "session" => &["s1*", "s7", "", "*", "samples"],
            "day" => &["2026-03-01", "2026-02*", "19*"],
            "hour" => &["2026-02-28T23:00Z", "*T12*"],
            "age" => &["0-0.25h", "0*", ""],
            "family" => &["Samsung TU8000", "a*", ""],
            _ => &["a", "a*", "*b", "a*%*b", "*", ""],
        };
        let text = format!(
            "{name}{}={}",
            if rng.bool() { "!" } else { "" },
            values[rng.usize(..values.len())]
        );
        Condition::parse(&text, &BTreeSet::new()).unwrap()
    };
    let conditions = (0..rng.u32(..3)).map(|_| condition(rng)).collect();
    let [since_ms, until_ms] = [(); 2].map(|()| one_in(rng, 3).then(|| moment(rng)));
    Query {
        filter: Filter { since_ms, until_ms, conditions },
        by: (0..rng.u32(..4)).map(|_| Dimension::named(names[rng.usize(..names.len())])).collect(),
        signal: signals().get(rng.usize(..8)).copied().unwrap_or(Signal::Lag),
        detail: [Detail::Counts, Detail::Histogram, Detail::Cohorts, Detail::Contexts]
            [rng.usize(..4)],
        only: None,
    }
}
