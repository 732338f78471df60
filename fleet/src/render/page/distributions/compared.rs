//! The groups that were ticked, in one chart.

use super::page::Page;
use crate::answers::report::Row;
use crate::model::text::label;
use crate::render::page::chart::{self, Series};
use crate::render::page::parts::card_with;
use crate::render::page::{dimensions, filters};
use maud::{Markup, html};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// One chart, or for `cpu` one for each engine and browser: they cannot be compared with each
/// other, and no group is then dropped for want of a colour.
pub fn sections(page: &Page) -> Markup {
    let mut engines = BTreeMap::<Vec<String>, Vec<&Row>>::new();
    for row in &page.data.compared {
        engines.entry(row.values().skip(1).map(label).collect()).or_default().push(row);
    }
    let mut engines = Vec::from_iter(engines);
    engines.sort_by_key(|(_, rows)| Reverse(rows.iter().map(|row| row.count).sum::<u64>()));
    let name = dimensions::names(&page.data.by[..1]);
    let content = html! {
        @for (engine, rows) in &engines {
            @let series: Vec<_> = rows.iter().copied().map(series_of).collect();
            article {
                @if !engine.is_empty() { h3 { "On " (engine.join(" / ")) } }
                div.pair {
                    div { (chart::overlay(&series, page.view.address.is_linear())) }
                    div { (chart::percentile_curve(None, &series)) }
                }
                (absent(page, &name, rows))
            }
        }
        @if engines.is_empty() { (absent(page, &name, &[])) } @else {
            p.note {
                "First, each group's share of its own samples at each time; then the time at each \
                 percentile. As measured: each group has its own mix of sets and screens."
            }
        }
    };
    card_with(
        "overlay",
        html! { "Compared by " (name) (page.badge()) },
        filters::scale_switch(page.view),
        content,
    )
}

fn series_of(row: &Row) -> Series<'_> {
    Series { label: label(value_of(row)), ..row.into() }
}

fn value_of(row: &Row) -> &str {
    row.values().next().unwrap_or_default()
}

/// Names the groups that were asked for and are not among `rows`.
fn absent(page: &Page, name: &str, rows: &[&Row]) -> Markup {
    html! {
        @for value in page.view.address.all("only") {
            @if rows.iter().all(|row| value_of(row) != value) {
                p.note { "Nothing to draw for " (name) " " (label(&value)) "." }
            }
        }
    }
}
