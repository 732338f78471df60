//! What the plugins add to a report: each group's memory and hang signatures.

use super::{Report, Row};
use crate::answers::hangs::groups::{self, Blocked};
use crate::answers::memory::{self, Usage};
use crate::model::query::Query;
use crate::model::text::{count, excerpt, figure, label, percent};
use crate::render::table::plain_table;
use crate::store::Store;
use anyhow::Result;
use std::collections::BTreeMap;

/// The terminal shows fewer signatures than the JSON has, and only for the first rows.
const MOST_SHOWN_SIGNATURES: usize = 3;
const MOST_SHOWN_GROUPS: usize = 12;

/// By the key of the group.
pub(super) struct Evidence {
    memory: BTreeMap<Vec<String>, Vec<Usage>>,
    hangs: BTreeMap<Vec<String>, Blocked>,
    one_in: u64,
}

impl Evidence {
    pub fn load(store: &dyn Store, Query { filter, by, .. }: &Query) -> Result<Self> {
        let (figures, hangs) =
            (memory::figures(store, filter, by)?, groups::load(store, filter, by)?);
        let mut memory = BTreeMap::<_, Vec<_>>::new();
        for row in figures.groups {
            let key =
                by.iter().filter_map(|dimension| row.key.get(&dimension.0)).cloned().collect();
            memory.entry(key).or_default().extend(row.usage());
        }
        Ok(Self { memory, hangs: hangs.by_key, one_in: figures.one_in.max(hangs.one_in) })
    }

    pub fn add_to(mut self, report: &mut Report) {
        for row in &mut report.groups {
            let key: Vec<_> = row.values().map(String::from).collect();
            (row.memory, row.hangs) =
                (self.memory.remove(&key).unwrap_or_default(), self.hangs.remove(&key));
        }
        report.evidence_one_in = (self.one_in > 1).then_some(self.one_in);
    }
}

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
    )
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
    title: &str,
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
        let titles = [row.title()].into_iter().chain(std::iter::repeat(String::new()));
        titles.zip(lines).map(|(title, cells)| [vec![title], cells].concat())
    });
    let header = columns.iter().map(|name| name.to_string()).collect();
    format!("\n{title}{more}\n\n{}\n", plain_table(header, lines, first_numeric..columns.len()))
}
