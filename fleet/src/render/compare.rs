//! The release gate's answer, as text, Markdown and JSON.

use super::table::plain_table;
use crate::answers::compare::{Comparison, Reason, Side, Verdict};
use crate::model::text::{self, count, figure, printable};
use serde::Serialize;

/// The verdict as a sentence.
pub fn summary(comparison: &Comparison) -> String {
    let Comparison { verdict, reason, stat, signal, .. } = comparison;
    let why = match reason {
        Reason::TooFewRuns { side, runs, needed } => {
            format!("{side} has {runs} runs, and each side needs {needed}")
        }
        Reason::TooFewSamples { side, samples, needed } => {
            format!("{side} has {samples} samples, and {stat} needs {}", count(*needed))
        }
        Reason::TooLittleInCommon => {
            "the two sides have too few devices and contexts in common".into()
        }
        Reason::Measured { before_ms, after_ms } => {
            let [before, after] = [*before_ms, *after_ms].map(figure);
            let percent = (after_ms / before_ms - 1.0) * 100.0;
            let doubt = match verdict {
                Verdict::TooLittleData => ", but the runs differ too much to be sure; add runs",
                _ => "",
            };
            format!("{stat} {signal} went from {before} to {after} ms ({percent:+.0}%){doubt}")
        }
    };
    let heading = match verdict {
        Verdict::NoRegression => "No regression",
        Verdict::Regression => "Regression",
        Verdict::TooLittleData => "Too little data",
    };
    printable(&format!("{heading}: {why}."))
}

/// For the terminal.
pub fn text(comparison: &Comparison) -> String {
    let [header, rows @ ..] = rows(comparison, printable);
    let (summary, footnote) = (summary(comparison), printable(&footnote(comparison)));
    format!("{summary}\n\n{}\n\n{footnote}\n", plain_table(header, rows, 2..6))
}

/// For a pull request.
pub fn markdown(comparison: &Comparison) -> String {
    let [header, base, candidate] =
        rows(comparison, text::markdown).map(|cells| format!("| {} |", cells.join(" | ")));
    let [summary, footnote] =
        [summary(comparison), footnote(comparison)].map(|line| text::markdown(&line));
    let table = format!("{header}\n|---|---|--:|--:|--:|--:|\n{base}\n{candidate}");
    format!("### Loopscope\n\n**{summary}**\n\n{table}\n\n{footnote}\n")
}

#[derive(Serialize)]
struct Json<'a> {
    v: u32,
    verdict: Verdict,
    summary: String,
    signal: &'a str,
    stat: &'a str,
    base: &'a Side,
    candidate: &'a Side,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[f64; 2]>,
    alike: &'a [String],
    synthetic: bool,
}

/// In the shape of its JSON.
pub fn json(comparison: &Comparison) -> impl Serialize {
    Json {
        v: 1,
        verdict: comparison.verdict,
        summary: summary(comparison),
        signal: comparison.signal.name(),
        stat: &comparison.stat,
        base: &comparison.base,
        candidate: &comparison.candidate,
        interval: comparison.interval,
        alike: &comparison.alike,
        synthetic: comparison.synthetic,
    }
}

fn rows(comparison: &Comparison, escape: fn(&str) -> String) -> [Vec<String>; 3] {
    let value = format!("{} {} (ms)", comparison.stat, comparison.signal);
    let interval =
        comparison.interval.map(|[low, high]| format!("{} to {}", figure(low), figure(high)));
    let row = |name: &str, side: &Side, interval: Option<String>| {
        let value = side.value.map_or("-".into(), figure);
        vec![
            name.into(),
            escape(&side.selector),
            count(side.sessions),
            count(side.count),
            value,
            interval.unwrap_or_default(),
        ]
    };
    [
        ["side", "selector", "runs", "samples", &value, "95% interval"].map(String::from).into(),
        row("base", &comparison.base, None),
        row("candidate", &comparison.candidate, interval),
    ]
}

fn footnote(comparison: &Comparison) -> String {
    let alike = if comparison.alike.is_empty() {
        String::new()
    } else {
        format!("Compared within the same {}.", comparison.alike.join(", "))
    };
    alike + if comparison.synthetic { " This includes synthetic data." } else { "" }
}
