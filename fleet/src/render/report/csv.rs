//! A report for a spreadsheet.

use super::words::describe_mode;
use crate::answers::report::{PERCENTILES, Report, Row, STATISTICS};
use crate::model::group::Losses;
use crate::model::text::spreadsheet_cell;
use anyhow::Result;

/// The last column, so that the older ones keep their places.
const LATE: &str = "lateShare";
const EVIDENCE: [&str; 7] = [
    "memoryBrowser",
    "memorySource",
    "floorMb",
    "mbPerHour",
    "hangSignature",
    "hangSignatureId",
    "hangSignatureWeight",
];

/// A line has room for the commonest source and engine of memory readings, and for the heaviest
/// signature.
fn evidence(row: &Row) -> [String; EVIDENCE.len()] {
    let memory = row.memory.iter().max_by_key(|usage| usage.sessions);
    let heaviest = row.hangs.as_ref().and_then(|hangs| hangs.signatures.first());
    let cells = [
        memory.map(|usage| spreadsheet_cell(&usage.browser)),
        memory.map(|usage| usage.source.name().into()),
        memory.and_then(|usage| Some(usage.floor_mb?.p50.to_string())),
        memory.and_then(|usage| Some(usage.leak?.mb_per_hour.to_string())),
        heaviest.map(|each| spreadsheet_cell(&each.name.signature)),
        heaviest.map(|each| each.name.id.to_string()),
        heaviest.map(|each| each.weight.to_string()),
    ];
    cells.map(Option::unwrap_or_default)
}

/// Scripts read columns by their position, so these come after those of the first release.
const LOSSES: [&str; 6] =
    ["allSessions", "gapSessionShare", "gaps", "gapMs", "droppedHidden", "droppedSummaries"];

fn losses(row: &Row) -> [String; LOSSES.len()] {
    let lost = |read: fn(Losses) -> u64| row.dropped.map(|losses| read(losses).to_string());
    let cells = [
        Some(row.all_sessions.to_string()),
        row.gap_session_share.map(|share| share.to_string()),
        lost(|losses| losses.gap),
        lost(|losses| losses.gap_ms),
        lost(|losses| losses.hidden),
        lost(|losses| losses.summaries),
    ];
    cells.map(Option::unwrap_or_default)
}

/// One line for each group. What cannot be known is an empty cell.
pub fn render(report: &Report) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let statistics =
        || STATISTICS.into_iter().filter(|(name, _)| !LOSSES.contains(name) && *name != LATE);
    let bounds =
        PERCENTILES.iter().flat_map(|(name, _)| [format!("{name}Low"), format!("{name}High")]);
    let names = report
        .by
        .iter()
        .map(|name| spreadsheet_cell(name))
        .chain(statistics().map(|(name, _)| name.into()));
    let rest = ["modes", "signal", "synthetic"]
        .into_iter()
        .chain(EVIDENCE)
        .chain(LOSSES)
        .chain([LATE])
        .map(String::from);
    writer.write_record(names.chain(bounds).chain(rest))?;
    for row in &report.groups {
        let bounds = PERCENTILES.iter().flat_map(|(name, _)| {
            [0, 1].map(|side| row.intervals.get(name).map(|bounds| bounds[side]))
        });
        let figures = statistics().map(|(_, read)| read(row)).chain(bounds);
        let modes = row.modes.iter().map(describe_mode).collect::<Vec<_>>().join("; ");
        let cells = row
            .values()
            .map(spreadsheet_cell)
            .chain(figures.map(|value| value.map(|value| value.to_string()).unwrap_or_default()));
        writer.write_record(
            cells
                .chain([modes, report.signal.to_string(), row.synthetic.to_string()])
                .chain(evidence(row))
                .chain(losses(row))
                .chain([row.late_share.map(|share| share.to_string()).unwrap_or_default()]),
        )?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
