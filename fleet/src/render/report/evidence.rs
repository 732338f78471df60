//! The tables of each group's memory and hang signatures, for the terminal.

use super::words::title;
use crate::answers::hangs::groups;
use crate::answers::memory::Usage;
use crate::answers::report::{Report, Row};
use crate::model::text::{count, excerpt, figure, label, percent};
use crate::render::hangs::sources::listing;
use crate::render::table::plain_table;
use std::collections::BTreeSet;

/// The terminal shows fewer signatures than the JSON has, and only for the first rows.
const MOST_SHOWN_SIGNATURES: usize = 3;
const MOST_SHOWN_GROUPS: usize = 12;

/// The tables of memory and of signatures, where there are any. `name` heads the column of groups.
pub(super) fn tables(report: &Report, name: &str) -> String {
    let memory = |row: &Row| row.memory.iter().map(memory_cells).collect();
    let hangs = |row: &Row| {
        let heaviest =
            row.hangs.iter().flat_map(|hangs| &hangs.signatures).take(MOST_SHOWN_SIGNATURES);
        let cells = |each: &groups::Weighted| {
            let (name, sessions) = (&each.name, count(each.sessions as u64));
            vec![
                name.id.to_string(),
                excerpt(&name.signature),
                excerpt(&name.place),
                percent(each.weight),
                sessions,
            ]
        };
        heaviest.map(cells).collect()
    };
    let memory_columns =
        [name, "browser", "source", "sessions", "floor p50", "floor p90", "MB/h", "95% interval"];
    let hang_columns = [name, "id", "signature", "place", "weight", "sessions"];
    table(
        report,
        "Memory in MB; compare only rows of one browser and source",
        &memory_columns,
        3,
        memory,
    ) + &table(
        report,
        "Hang signatures, by their share of the group's blocked time",
        &hang_columns,
        4,
        hangs,
    ) + &sources(report)
}

/// How the functions begin that are the heaviest of the first groups.
fn sources(report: &Report) -> String {
    let mut seen = BTreeSet::new();
    let heaviest =
        report.groups.iter().filter_map(|row| Some(&row.hangs.as_ref()?.signatures.first()?.name));
    let shown =
        heaviest.take(MOST_SHOWN_GROUPS).filter(|name| seen.insert(name.id)).filter_map(|name| {
            let lines = listing(name.source_lines.as_ref()?, "  ");
            Some(format!("\n{} ({})\n{lines}", name.signature, name.place))
        });
    shown.take(MOST_SHOWN_SIGNATURES).collect()
}

fn memory_cells(usage: &Usage) -> Vec<String> {
    let figures = [
        usage.floor_mb.map(|floor| figure(floor.p50)),
        usage.floor_mb.map(|floor| figure(floor.p90)),
        usage.leak.map(|leak| figure(leak.mb_per_hour)),
        usage.leak.map(|leak| leak.interval.map(figure).join(" to ")),
    ];
    let names = [label(&usage.browser), usage.source.name().into(), count(usage.sessions)];
    names.into_iter().chain(figures.map(|cell| cell.unwrap_or_else(|| "-".into()))).collect()
}

fn table(
    report: &Report,
    heading: &str,
    columns: &[&str],
    first_numeric: usize,
    lines_of: impl Fn(&Row) -> Vec<Vec<String>>,
) -> String {
    let groups: Vec<_> = report
        .groups
        .iter()
        .map(|row| (row, lines_of(row)))
        .filter(|(_, lines)| !lines.is_empty())
        .collect();
    let more = match groups.len() {
        0 => return String::new(),
        1..=MOST_SHOWN_GROUPS => String::new(),
        all => format!(" (the first {MOST_SHOWN_GROUPS} of {} groups)", count(all as u64)),
    };
    let lines = groups.into_iter().take(MOST_SHOWN_GROUPS).flat_map(|(row, lines)| {
        let titles = [title(row)].into_iter().chain(std::iter::repeat(String::new()));
        titles.zip(lines).map(|(name, cells)| [vec![name], cells].concat())
    });
    let header = columns.iter().map(|name| name.to_string()).collect();
    format!("\n{heading}{more}\n\n{}\n", plain_table(header, lines, first_numeric..columns.len()))
}
