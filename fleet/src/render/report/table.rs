//! A report for the terminal.

use super::words::{describe_mode, notes, title};
use crate::answers::report::{PERCENTILES, Report, Row};
use crate::model::histogram::top_ms;
use crate::model::signal::Signal;
use crate::model::text::{count, figure, percent, printable};
use crate::render::table::plain_table;
use std::fmt::Write;

const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SPARK_CELLS: usize = 24;
/// More rows than this, and the peaks of each would bury the table.
const MOST_ROWS_WITH_MODES: usize = 12;

/// The whole text.
pub fn render(report: &Report) -> String {
    let mut text = String::new();
    // Where no group has a signal, a table of nothing but crashes would hide that.
    let has_samples = report.groups.iter().any(|row| row.count > 0);
    if report.groups.is_empty() || !has_samples && report.signal != Signal::Lag {
        let _ = writeln!(text, "No {} samples match.", report.signal);
    } else {
        let axis = shared_axis(&report.groups);
        let name: String =
            if report.by.is_empty() { "group".into() } else { printable(&report.by.join(" / ")) };
        // For frames, their own late share takes the place of `lag`'s busy share.
        let share = if report.signal.times_frames() { "late" } else { "busy" };
        let figures = [
            "sessions", "p50", "p75", "p90", "p99", "max", share, "hang s/h", "hung", "unclean",
            "gaps", "errors/h",
        ];
        let header = [name.clone()].into_iter().chain(figures.map(String::from)).chain([format!(
            "{} to {} ms",
            figure(axis[0]),
            figure(axis[1])
        )]);
        let table = plain_table(
            header.collect(),
            report.groups.iter().map(|row| cells(row, report.signal, axis)),
            1..figures.len() + 1,
        );
        let _ = writeln!(
            text,
            "{} in ms{}\n\n{table}\n",
            report.signal,
            if report.synthetic { " (synthetic)" } else { "" }
        );
        for row in report.groups.iter().take(MOST_ROWS_WITH_MODES).filter(|row| row.modes.len() > 1)
        {
            let _ = writeln!(text, "{} has {} modes:", title(row), row.modes.len());
            row.modes.iter().for_each(|mode| _ = writeln!(text, "  {}", describe_mode(mode)));
            text.push('\n');
        }
        text += "Under each percentile: its 95% interval. The bars have log scales on both axes.\n\
                 hung, unclean, gaps: the share of sessions with a hang, an unclean exit, or a \
                 silence too long to be a stall.\n";
        if report.signal.times_frames() {
            text += "late: the share of frames that took over 25 ms.\n";
        }
        let evidence = super::evidence::tables(report, &name);
        if !evidence.is_empty() {
            let _ = writeln!(text, "{evidence}");
        }
    }
    notes(report).iter().for_each(|note| _ = writeln!(text, "{note}"));
    text
}

fn cells(row: &Row, signal: Signal, axis: [f64; 2]) -> Vec<String> {
    let known = |ms: f64| if row.count > 0 { figure(ms) } else { "-".into() };
    let percentiles = PERCENTILES.iter().zip([row.p50, row.p75, row.p90, row.p99]).map(
        |((name, _), ms)| match row.intervals.get(name) {
            Some([low, high]) => format!("{}\n{}–{}", figure(ms), figure(*low), figure(*high)),
            None => known(ms),
        },
    );
    let sessions = (row.sessions > 0).then(|| count(row.sessions));
    let rest = [
        if signal.times_frames() { row.late_share } else { row.busy_share }.map(percent),
        row.hang_rate.map(figure),
        row.hang_session_share.map(percent),
        row.unclean_share.map(percent),
        row.gap_session_share.map(percent),
        row.error_rate.map(figure),
    ];
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".into());
    let start =
        [title(row), or_dash(sessions)].into_iter().chain(percentiles).chain([known(row.max)]);
    start.chain(rest.map(or_dash)).chain([sparkline(row, axis)]).collect()
}

/// Whole powers of ten around the samples of all rows. Nothing under 0.1 ms is of interest.
fn shared_axis(rows: &[Row]) -> [f64; 2] {
    let low = rows
        .iter()
        .map(|row| row.histogram.ms_at(0.005))
        .fold(f64::NAN, f64::min)
        .max(0.1)
        .log10()
        .floor();
    let high = rows
        .iter()
        .map(|row| row.histogram.ms_at(0.999))
        .fold(0.0, f64::max)
        .log10()
        .ceil()
        .max(low + 1.0);
    [low, high].map(|exponent| 10f64.powf(exponent))
}

fn sparkline(row: &Row, [low, high]: [f64; 2]) -> String {
    /// A bar of the least height has this many powers of ten less than the highest.
    const DECADES: f64 = 3.0;
    if row.count == 0 {
        return String::new();
    }
    let mut weights = [0.0; SPARK_CELLS];
    for (bucket, weight) in row.histogram.buckets() {
        let cell = ((top_ms(bucket) / low).ln() / (high / low).ln() * SPARK_CELLS as f64) as usize;
        weights[cell.min(SPARK_CELLS - 1)] += weight as f64;
    }
    let highest = weights.iter().copied().fold(0.0, f64::max);
    let bar =
        |weight: f64| BARS[((1.0 + (weight / highest).log10() / DECADES) * 8.0).ceil() as usize];
    format!("▏{}", weights.map(bar).iter().collect::<String>())
}
