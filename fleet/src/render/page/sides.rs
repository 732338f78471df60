//! The distributions behind an insight, overlaid.

use super::address::Address;
use super::chart::{self, Series};
use super::frame::{Frame, Medium, synthetic_badge};
use super::{filters, notice};
use crate::answers::report::{PERCENTILES, Row};
use crate::answers::sides::{Role, Side};
use crate::model::query::parse_signal;
use crate::model::text::{count, figure, percent, printable};
use crate::render::report::title;
use anyhow::Result;
use maud::{Markup, html};

fn name(side: &Side) -> &'static str {
    match side.role {
        Role::All => "All",
        Role::Before => "Before",
        Role::After => "After",
        Role::RealDevices => "Real devices",
        Role::Impostors => "Impostors",
    }
}

/// What sets a side apart from the other.
fn terms(side: &Side) -> String {
    let bound =
        if matches!(side.role, Role::Before | Role::RealDevices) { "until" } else { "since" };
    let split = side.split.iter().map(|day| format!("{bound} {day}"));
    let key = side.row.iter().filter(|row| !row.key.is_empty()).map(title);
    printable(
        &side.conditions.iter().cloned().chain(split).chain(key).collect::<Vec<_>>().join(", "),
    )
}

/// The whole document.
pub fn render(address: &Address, sides: &[Side]) -> Result<String> {
    let signal = parse_signal(address.request.signal.as_deref().unwrap_or("lag"))?;
    let series: Vec<_> = sides
        .iter()
        .filter_map(|side| Some(Series { label: name(side).into(), ..side.row.as_ref()?.into() }))
        .collect();
    let is_synthetic = sides.iter().filter_map(|side| side.row.as_ref()).any(|row| row.synthetic);
    let title = match sides {
        [first, second] => {
            format!("{signal}, {} and {}", name(first).to_lowercase(), name(second).to_lowercase())
        }
        _ => format!("Distribution of {signal}"),
    };
    let content = html! {
        (filters::bar(address, Medium::Served))
        @if series.is_empty() {
            (notice::no_match(signal.name()))
        } @else {
            section.card id="overlay" {
                header {
                    h1 { (title) (synthetic_badge(is_synthetic)) } (filters::scale_switch(address))
                }
                (chart::overlay(&series, ("p90", 0.9), (1000, 280), address.is_linear)?)
                p.note { "The share of each distribution's own samples in each bin." }
            }
            section.card id="figures" {
                header { h2 { "Figures" (synthetic_badge(is_synthetic)) } }
                div.scroll { (table(sides)) }
                p.note {
                    "Times are in ms, with 95% intervals over sessions."
                    @if sides.len() > 1 {
                        " These figures are raw: each side has its own mix of devices and screens. "
                        "An insight's figures compare like for like, so they can differ."
                    }
                }
            }
        }
    };
    Ok(Frame { title: &title, path: address.path, medium: Medium::Served, is_synthetic }
        .around(content))
}

fn table(sides: &[Side]) -> Markup {
    let percentiles = PERCENTILES.map(|(name, _)| name);
    html! {
        table {
            thead { tr {
                @for name in
                    [&["Side", "Sessions", "Samples"][..], &percentiles, &["Busy", "Hang \
                        s/h"]].concat() {
                    th scope="col" { (name) }
                }
            } }
            tbody {
                @for side in sides {
                    tr {
                        th scope="row" {
                            a href=(Address::distributions(side.request.clone()).href()) {
                                (name(side))
                            }
                            small { (terms(side)) }
                        }
                        @match &side.row {
                            Some(row) => { (cells(row)) } None => {
                                td colspan="8" { "No samples" }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn cells(row: &Row) -> Markup {
    html! {
        td { (count(row.sessions)) }
        td { (count(row.count)) }
        @for (name, share) in PERCENTILES {
            td {
                b { (figure(row.histogram.ms_at(share))) }
                @if let Some([low, high]) = row.intervals.get(name) {
                    small { (figure(*low)) "–" (figure(*high)) }
                }
            }
        }
        td { (row.busy_share.map_or("–".into(), percent)) }
        td { (row.hang_rate.map_or("–".into(), figure)) }
    }
}
