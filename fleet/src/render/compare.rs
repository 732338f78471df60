//! The release gate's answer, as text, Markdown and JSON.

use super::figures;
use super::insights::{NO_COHORTS, SAMPLED};
use super::table::plain_table;
use crate::answers::compare::{Comparison, Judged, Reason, Side, Verdict};
use crate::model::text::{self, count, percent, printable};
use crate::stats::comparison::TimeMatch;
use crate::stats::gate::Outcome;
use serde::Serialize;
use serde_json::{Value, json};

/// A smaller share of the time is not worth a note.
const LEAST_NOTED_SHARE: f64 = 0.01;

/// The verdict as a sentence.
pub fn summary(comparison: &Comparison) -> String {
    let Comparison { verdict, reason, figure, .. } = comparison;
    let why = match (reason, verdict) {
        (Reason::TooFewRuns { side, runs, needed }, _) => {
            format!("{side} has {runs} runs, and each side needs {needed}")
        }
        (Reason::TooFewSamples { side, samples, needed }, _) => {
            format!("{side} has {samples} samples, and {} needs {}", figure.name(), count(*needed))
        }
        (Reason::TooLittleInCommon, _) => {
            "the two sides have too few devices and contexts in common".into()
        }
        (Reason::MuchNotCompared(share), _) => {
            format!("{} of the candidate's time has no counterpart in the base", percent(*share))
        }
        (Reason::WorseWithoutContext(share), _) => format!(
            "{} of the candidate's time is on screens that the base lacks, and it is slower than \
             the screens that only the base has; give the same screen the same name on both sides",
            percent(*share)
        ),
        (Reason::ConfoundedWithTime, _) => format!(
            "{}, but one side ran only at weekends and the other only on weekdays, so the release \
             and the time cannot be told apart",
            change(comparison)
        ),
        (Reason::Measured, Verdict::TooLittleData) => {
            format!("{}, but the runs differ too much to be sure; add runs", change(comparison))
        }
        (Reason::Measured, Verdict::NoRegression) if comparison.figures.len() > 1 => {
            format!("{}, and no other figure is clearly worse", change(comparison))
        }
        (Reason::Measured, _) => change(comparison),
    };
    let heading = match verdict {
        Verdict::NoRegression => "No regression",
        Verdict::Regression => "Regression",
        Verdict::TooLittleData => "Too little data",
    };
    printable(&format!("{heading}: {why}."))
}

fn change(Comparison { measure, figure, base, candidate, .. }: &Comparison) -> String {
    let [before, after] = [base, candidate].map(|side| side.value.unwrap_or(f64::NAN));
    let relative = figures::relative_change(*figure, before, after);
    format!(
        "{} went from {}{}",
        figures::description(*measure, *figure),
        figures::range(*figure, [before, after]),
        relative.map(|relative| format!(" ({relative})")).unwrap_or_default()
    )
}

/// What a reader must know beside the verdict.
fn notes(comparison: &Comparison) -> Vec<String> {
    let coverage = &comparison.coverage;
    let of_time = |share: f64, what: &str| {
        (share >= LEAST_NOTED_SHARE)
            .then(|| format!("{} of the candidate's time {what}", percent(share)))
    };
    let notes = [
        (!coverage.alike.is_empty())
            .then(|| format!("Compared within the same {}.", coverage.alike.join(", "))),
        of_time(
            coverage.without_context,
            "is in contexts that the base lacks, such as a new or renamed screen. It is compared, \
             without its context, with any of the base's that the candidate lacks.",
        ),
        of_time(
            coverage.left_out,
            "is left out, since the base has nothing with the same hardware, env and age.",
        ),
        match coverage.time {
            Some(TimeMatch::SameHoursOfWeek) => Some(
                "The sides did not run side by side, so the same hours of different weeks are \
                 compared."
                    .into(),
            ),
            Some(TimeMatch::SameKindOfDay | TimeMatch::Unmatched) => Some(
                "The sides did not run side by side, so anything else that changed between them \
                 cannot be told apart from the release."
                    .into(),
            ),
            Some(TimeMatch::SideBySide) | None => None,
        },
        comparison.lacks_cohorts.then(|| NO_COHORTS.into()),
        comparison.is_sampled.then(|| SAMPLED.into()),
        comparison.synthetic.then(|| "This includes synthetic data.".into()),
    ];
    notes.into_iter().flatten().map(|note| printable(&note)).collect()
}

/// A header and its rows, in which the cells from the third on are numbers.
type Cells = Vec<Vec<String>>;

fn sides(comparison: &Comparison, escape: fn(&str) -> String) -> Cells {
    let figure = comparison.figure;
    let row = |name: &str, side: &Side, interval: Option<[f64; 2]>| {
        vec![
            name.into(),
            escape(&side.selector),
            count(side.sessions),
            count(side.count),
            side.value.map_or("-".into(), |value| figures::value(figure, value)),
            interval.map(|interval| figures::range(figure, interval)).unwrap_or_default(),
        ]
    };
    let name = escape(&figures::name(comparison.measure, figure));
    vec![
        ["side", "selector", "runs", "samples", &name, "95% interval"].map(String::from).into(),
        row("base", &comparison.base, None),
        row("candidate", &comparison.candidate, comparison.interval),
    ]
}

fn all_figures(comparison: &Comparison, escape: fn(&str) -> String) -> Cells {
    let row = |Judged { measure, shift, outcome }: &Judged| {
        vec![
            escape(&figures::name(*measure, shift.figure)),
            format!("{outcome:?}").to_lowercase(),
            escape(&figures::value(shift.figure, shift.before)),
            escape(&figures::value(shift.figure, shift.after)),
            escape(&figures::range(shift.figure, shift.interval)),
        ]
    };
    let header = ["figure", "is", "base", "candidate", "95% interval"].map(String::from).into();
    [header].into_iter().chain(comparison.figures.iter().map(row)).collect()
}

fn tables(comparison: &Comparison, escape: fn(&str) -> String) -> impl Iterator<Item = Cells> {
    let figures = (comparison.figures.len() > 1).then(|| all_figures(comparison, escape));
    [sides(comparison, escape)].into_iter().chain(figures)
}

/// For the terminal.
pub fn text(comparison: &Comparison) -> String {
    let table = |mut cells: Cells| {
        let header = cells.remove(0);
        let numbers = 2..header.len();
        format!("{}\n\n", plain_table(header, cells, numbers))
    };
    let tables: String = tables(comparison, printable).map(table).collect();
    format!("{}\n\n{tables}{}\n", summary(comparison), notes(comparison).join("\n"))
}

/// For a pull request.
pub fn markdown(comparison: &Comparison) -> String {
    let table = |cells: Cells| {
        let mut lines: Vec<_> =
            cells.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
        lines.insert(1, format!("|---|---|{}", "--:|".repeat(cells[0].len() - 2)));
        lines.join("\n") + "\n\n"
    };
    let tables: String = tables(comparison, text::markdown).map(table).collect();
    let [summary, notes] =
        [summary(comparison), notes(comparison).join(" ")].map(|line| text::markdown(&line));
    format!("### Loopscope\n\n**{summary}**\n\n{tables}{notes}\n")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FigureJson<'a> {
    signal: &'a str,
    stat: String,
    unit: &'static str,
    outcome: Outcome,
    base: f64,
    candidate: f64,
    interval: [f64; 2],
}

/// In the shape of its JSON.
pub fn json(comparison: &Comparison) -> Value {
    let figures = comparison.figures.iter().map(|Judged { measure, shift, outcome }| FigureJson {
        signal: measure.name(),
        stat: shift.figure.name(),
        unit: shift.figure.unit().unwrap_or("ms"),
        outcome: *outcome,
        base: shift.before,
        candidate: shift.after,
        interval: shift.interval,
    });
    let share = |share: f64| (share * 1e4).round() / 1e4;
    let mut body = json!({
        "v": 1,
        "verdict": comparison.verdict,
        "summary": summary(comparison),
        "signal": comparison.measure.name(),
        "stat": comparison.figure.name(),
        "unit": comparison.figure.unit().unwrap_or("ms"),
        "base": comparison.base,
        "candidate": comparison.candidate,
        "interval": comparison.interval,
        "figures": figures.collect::<Vec<_>>(),
        "alike": comparison.coverage.alike,
        "withoutContext": share(comparison.coverage.without_context),
        "leftOut": share(comparison.coverage.left_out),
        "lab": comparison.is_lab,
        "notes": notes(comparison),
        "synthetic": comparison.synthetic,
    });
    if let Value::Object(fields) = &mut body {
        fields.retain(|_, value| !value.is_null());
    }
    body
}
