//! Memory figures for the terminal.

use crate::answers::memory::{Figures, Row, Source};
use crate::model::query::Dimension;
use crate::model::text::{count, figure, label, percent, printable};
use crate::render::table::plain_table;

const FIGURES: [&str; 8] =
    ["sessions", "floor p50", "floor p90", "MB/h", "of limit", "nodes", "available", "CPU"];

/// The whole text, for figures that were grouped `by` these dimensions.
pub fn text(figures: &Figures, by: &[Dimension]) -> String {
    if figures.groups.is_empty() {
        return "No memory readings match. They come from the plugin in loopscope/memory.\n".into();
    }
    let names =
        by.iter().map(|dimension| dimension.0.as_str()).chain(["browser", "source"]).chain(FIGURES);
    let header: Vec<_> = names.map(printable).collect();
    let numeric = header.len() - FIGURES.len()..header.len();
    let table = plain_table(header, figures.groups.iter().map(|row| cells(row, by)), numeric);
    let mut text = format!(
        "Memory in MB{}\n\n{table}\n\nThe floor is what garbage collection returns to. MB/h: how \
         fast it rises, over its \
         95% interval.\nThe last four are medians over sessions. Compare only rows of one browser \
         and source.\n",
        if figures.synthetic { " (synthetic)" } else { "" }
    );
    if figures.groups.iter().any(|row| row.frozen_sessions > 0) {
        text += "In some sessions performance.memory stood still; its repeats are left out.\n";
    }
    if figures.one_in > 1 {
        text += &format!(
            "One session in {} was read; filter to read them all.\n",
            count(figures.one_in)
        );
    }
    text
}

fn cells(row: &Row, by: &[Dimension]) -> Vec<String> {
    let rate = row.leak.map(|leak| {
        let [low, high] = leak.interval.map(figure);
        format!("{}\n{low} to {high}", figure(leak.mb_per_hour))
    });
    let rest = [
        row.source.map(Source::name).map(String::from),
        Some(count(row.sessions)),
        row.floor_mb.map(|floor| figure(floor.p50)),
        row.floor_mb.map(|floor| figure(floor.p90)),
        rate,
        row.heap_limit_share.map(|share| percent(share.p50)),
        row.dom_nodes.map(|nodes| count(nodes.p50 as u64)),
        row.available_mb.map(|available| figure(available.p50)),
        row.cpu_load.map(|load| percent(load.p50)),
    ];
    let names = by.iter().filter_map(|dimension| row.key.get(&dimension.0)).chain([&row.browser]);
    names
        .map(|name| label(name))
        .chain(rest.map(|cell| cell.unwrap_or_else(|| "-".into())))
        .collect()
}
