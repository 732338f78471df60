//! The table of groups: how to divide them, their figures, which to compare, and what is left out.

use super::page::Page;
use crate::answers::distributions::{MOST_OVERLAID, can_divide};
use crate::answers::report::{Row, STATISTICS};
use crate::model::signal::Signal;
use crate::model::text::{count, figure, percent};
use crate::render::page::glossary::{self, Term};
use crate::render::page::parts::{card_with, notes, pager, table};
use crate::render::page::wording::{UNKNOWN, plural};
use crate::render::page::{dimensions, filters};
use crate::render::paths::{DISTRIBUTIONS, relative};
use crate::render::report::{self, title};
use maud::{Markup, html};

const ANCHOR: &str = "figures";
const FEW_SESSIONS: u64 = 20;

/// A heading, the figure's name in a report, how to write it, and what explains it.
type Column = (&'static str, &'static str, fn(f64) -> String, Option<Term>);

fn whole_number(value: f64) -> String {
    // Raw samples can have no sessions.
    if value > 0.0 { count(value as u64) } else { UNKNOWN.into() }
}

const OF_ANY_SIGNAL: [Column; 7] = [
    ("Sessions", "sessions", whole_number, None),
    ("Samples", "count", |samples| count(samples as u64), None),
    ("p50", "p50", figure, None),
    ("p75", "p75", figure, None),
    ("p90", "p90", figure, Some(glossary::PERCENTILES)),
    ("p99", "p99", figure, None),
    ("Longest", "max", figure, None),
];
const OF_LAG: [Column; 6] = [
    ("Busy", "busyShare", percent, Some(glossary::BUSY)),
    ("Freezes s/h", "hangRate", figure, Some(glossary::FREEZES)),
    ("Froze", "hangSessionShare", percent, Some(glossary::FROZE)),
    ("Crashes", "uncleanShare", percent, Some(glossary::CRASHES)),
    ("Silences", "gapSessionShare", percent, Some(glossary::GAPS)),
    ("Errors/h", "errorRate", figure, Some(glossary::ERRORS)),
];
const OF_FRAMES: Column = ("Late", "lateShare", percent, Some(glossary::LATE));

fn columns(signal: Signal) -> Vec<Column> {
    let of_lag = OF_LAG.into_iter().filter(|_| signal == Signal::Lag);
    OF_ANY_SIGNAL
        .into_iter()
        .chain(of_lag)
        .chain(signal.times_frames().then_some(OF_FRAMES))
        .collect()
}

pub fn section(page: &Page) -> Markup {
    let (view, report) = (page.view, &page.data.groups);
    let (columns, name) = (columns(report.signal), dimensions::names(&page.data.by));
    let can_compare = view.is_served() && report.by.len() - engine_dimensions(page) == 1;
    let mut heads = vec![head(page, &name, "key", None)];
    heads.extend(columns.iter().map(|(text, sort, _, term)| head(page, text, sort, *term)));
    let rows = html! {
        @for row in &report.groups {
            tr { th scope="row" { (group_name(page, row, can_compare)) } (cells(row, &columns)) }
        }
        @if let Some(whole) = &page.data.whole {
            tr.total { th scope="row" { (title(whole)) } (cells(whole, &columns)) }
        }
    };
    let table = table("The figures of each group", &heads, rows);
    let other_notes =
        report::notes(report).into_iter().filter(|note| !note.starts_with("Groups not"));
    let content = html! {
        @if can_compare { (comparison_form(page, table)) } @else { (table) }
        (pager(view, page.number, page.data.has_more, ANCHOR))
        p.note {
            (order(page)) " Times are in ms, over their likely range" (glossary::RANGE.help())
            (left_out(page))
        }
        (notes(other_notes))
    };
    card_with(ANCHOR, html! { "By " (name) (page.badge()) }, tabs(page), content)
}

/// How many of the dimensions were added because the signal cannot be merged across them.
fn engine_dimensions(page: &Page) -> usize {
    let asked = page.view.address.all("by").iter().flat_map(|list| list.split(',')).count();
    page.data.by.len() - asked.max(1)
}

fn head(page: &Page, text: &str, sort: &str, term: Option<Term>) -> Markup {
    let address = &page.view.address;
    let usual = if page.data.by[0].is_ordered() { "key" } else { "p90" };
    let is_ascending = sort == "key" && !page.data.is_newest_first;
    let order = if is_ascending { "ascending" } else { "descending" };
    let sorted = address.without(&["page"]).with("sort", sort);
    html! {
        th.number[sort != "key"] scope="col"
            aria-sort=[(address.get("sort").unwrap_or(usual) == sort).then_some(order)] {
            @if page.view.is_served() {
                a href={ (sorted.href()) "#" (ANCHOR) } { (text) }
            } @else {
                (text)
            }
            @if let Some(term) = term { (term.help()) }
        }
    }
}

fn group_name(page: &Page, row: &Row, can_compare: bool) -> Markup {
    let value = row.values().next().unwrap_or_default();
    let is_ticked = page.view.address.all("only").iter().any(|own| own == value);
    html! {
        div.ticked {
            @if can_compare {
                input type="checkbox" name="only" value=(value) checked[is_ticked]
                    aria-label={ "Compare " (title(row)) };
            }
            (page.view.link(&page.inside_group(row), title(row)))
        }
    }
}

fn cells(row: &Row, columns: &[Column]) -> Markup {
    let value =
        |name| STATISTICS.iter().find(|(own, _)| *own == name).and_then(|(_, read)| read(row));
    html! {
        @for (_, name, write, _) in columns {
            td.number data-figure=(name) {
                span { (value(*name).map_or(UNKNOWN.into(), write)) }
                @let range = row.intervals.get(name).filter(|_| name.starts_with('p'));
                @if let Some([low, high]) = range {
                    small { (figure(*low)) "–" (figure(*high)) }
                }
            }
        }
    }
}

/// Ticks that were made on other pages stay, as hidden fields.
fn comparison_form(page: &Page, table: Markup) -> Markup {
    let (view, dimension) = (page.view, &page.data.by[0].0);
    let is_here = |value: &String| {
        page.data.groups.groups.iter().any(|row| row.values().next() == Some(value))
    };
    html! {
        form #compare action=(relative(DISTRIBUTIONS)) aria-label="Compare groups"
            data-most=(MOST_OVERLAID) {
            (filters::hidden_fields(&view.address.with("by", dimension), &["only"]))
            @for value in view.address.all("only").iter().filter(|value| !is_here(value)) {
                input type="hidden" name="only" value=(value);
            }
            (table)
            div.filters {
                label.wide {
                    "Tick up to " (MOST_OVERLAID) " groups, or search for any "
                    (dimensions::name(dimension))
                    input name="add" list="groups-to-add" autocomplete="off" spellcheck="false";
                }
                datalist #groups-to-add data-values=(filters::values_href(view))
                    data-of=(dimension) {}
                button { "Compare" }
            }
        }
    }
}

fn tabs(page: &Page) -> Markup {
    let (mut usual, mut others) = dimensions::choices(&page.view.directory.labels);
    for list in [&mut usual, &mut others] {
        list.retain(|dimension| can_divide(page.data.groups.signal, dimension));
    }
    let tab = |dimension: &str| {
        let is_current = page.data.by[0].0 == dimension;
        let to = page.view.address.without(&["only", "page"]).with("by", dimension);
        html! {
            a href={ (to.href()) "#" (ANCHOR) } aria-current=[is_current.then_some("true")] {
                (dimensions::name(dimension))
            }
        }
    };
    html! {
        @if page.view.is_served() {
            nav.tabs aria-label="Group by" {
                @for dimension in usual { (tab(dimension)) }
                details.menu {
                    summary { "more" } div { @for dimension in others { (tab(dimension)) } }
                }
            }
        }
    }
}

fn order(page: &Page) -> &'static str {
    match page.view.address.get("sort") {
        _ if page.data.is_newest_first => "The newest first.",
        None if !page.data.by[0].is_ordered() => "The slowest first, by p90.",
        None | Some("key") => "In their own order.",
        Some(_) => "The greatest first.",
    }
}

fn left_out(page: &Page) -> Markup {
    let (report, skipped) = (&page.data.groups, page.data.skipped);
    let (shown, omitted) = (report.groups.len(), report.omitted_groups);
    let samples: u64 = report.groups.iter().map(|row| row.count).sum();
    let share = 1.0 - samples as f64 / page.data.all_samples.max(1) as f64;
    html! {
        @if omitted > 0 {
            " " strong #left-out {
                @if shown > 0 { "These are " (skipped + 1) " to " (skipped + shown) ". " }
                "Left out here: " (plural(omitted as u64, "group")) ", with " (percent(share))
                " of the samples."
            }
            @if page.view.is_served() && page.view.address.get("min-sessions").is_none()
                && report.groups.iter().any(|row| (1..FEW_SESSIONS).contains(&row.sessions)) {
                @let larger =
                    page.view.address.without(&["page"]).with("min-sessions", FEW_SESSIONS);
                " A small group can be slow by chance: "
                a href={ (larger.href()) "#" (ANCHOR) } {
                    "leave out those under " (FEW_SESSIONS) " sessions"
                } "."
            }
        }
    }
}
