//! The distributions behind an insight, overlaid.

use super::address::Address;
use super::chart::{self, Series};
use super::frame::{Frame, Medium, synthetic_badge};
use super::{filters, notice};
use crate::answers::api::users_fault;
use crate::answers::report::{PERCENTILES, Request, Row};
use crate::model::query::parse_signal;
use crate::model::text::{count, figure, percent, printable};
use crate::model::time::parse_moment;
use crate::store::Store;
use anyhow::{Result, anyhow};
use maud::{Markup, html};

/// One distribution.
pub struct Side {
    name: &'static str,
    /// What sets it apart from the other.
    terms: Vec<String>,
    request: Request,
    /// `None` if it has no samples.
    row: Option<Row>,
}

/// Asks the store for the two sides of `address`, or for the one distribution if it has no sides.
pub fn load(address: &Address, store: &dyn Store, now_ms: i64) -> Result<Vec<Side>> {
    let known = store.label_names()?;
    let shared = address.request.selection.resolve(&known, now_ms).map_err(users_fault)?;
    let split = address.values("split").pop();
    let split_ms =
        split.as_deref().map(|day| parse_moment(day, now_ms)).transpose().map_err(users_fault)?;
    let is_impostor = match address.values("kind").pop().as_deref() {
        None => false,
        Some("impostor") => true,
        Some(_) => return Err(users_fault(anyhow!("the only kind is impostor"))),
    };
    let names: &[_] = match address.own.iter().any(|(name, _)| *name != "kind") {
        false => &["All"],
        true if is_impostor => &["Real devices", "Impostors"],
        true => &["Before", "After"],
    };
    let side = |(&name, parameter): (&&'static str, &str)| {
        let (mut request, mut terms) = (address.request.clone(), address.values(parameter));
        request.selection.conditions.extend(terms.iter().cloned());
        let mut plan = request.plan(&known, now_ms).map_err(users_fault)?;
        plan.query.with_contexts = false;
        // A split outside the shared span of time must not widen it.
        if let Some((day, split_ms)) = split.as_ref().zip(split_ms) {
            let is_before = parameter == "before";
            terms.push(format!("{} {day}", if is_before { "until" } else { "since" }));
            if is_before && shared.until_ms.is_none_or(|until_ms| split_ms < until_ms) {
                (plan.query.filter.until_ms, request.selection.until) =
                    (Some(split_ms), split.clone());
            } else if !is_before && shared.since_ms.is_none_or(|since_ms| split_ms > since_ms) {
                (plan.query.filter.since_ms, request.selection.since) =
                    (Some(split_ms), split.clone());
            }
        }
        Ok((Side { name, terms, request, row: None }, plan.run(store)?.groups))
    };
    let loaded = names.iter().zip(["before", "after"]).map(side).collect::<Result<Vec<_>>>()?;

    // `cpu` has a row for each engine. The sides must show the same one: that of which the smaller side has the most.
    let samples = |row: &&Row| {
        let of_side = |rows: &[Row]| {
            rows.iter().find(|other| other.key == row.key).map_or(0, |other| other.count)
        };
        (loaded.iter().map(|(_, rows)| of_side(rows)).min(), row.count)
    };
    let key =
        loaded.iter().flat_map(|(_, rows)| rows).max_by_key(samples).map(|row| row.key.clone());
    let with_row = |(mut side, rows): (Side, Vec<Row>)| {
        side.row = rows.into_iter().find(|row| Some(&row.key) == key.as_ref());
        side.terms.extend(side.row.iter().filter(|row| !row.key.is_empty()).map(Row::title));
        side
    };
    Ok(loaded.into_iter().map(with_row).collect())
}

/// The whole document.
pub fn render(address: &Address, sides: &[Side]) -> Result<String> {
    let signal = parse_signal(address.request.signal.as_deref().unwrap_or("lag"))?;
    let series: Vec<_> = sides
        .iter()
        .filter_map(|side| Some(Series { label: side.name.into(), ..side.row.as_ref()?.into() }))
        .collect();
    let is_synthetic = sides.iter().filter_map(|side| side.row.as_ref()).any(|row| row.synthetic);
    let title = match sides {
        [first, second] => {
            format!("{signal}, {} and {}", first.name.to_lowercase(), second.name.to_lowercase())
        }
        _ => format!("Distribution of {signal}"),
    };
    let content = html! {
        (filters::bar(address, Medium::Served))
        @if series.is_empty() {
            (notice::no_match(signal.name()))
        } @else {
            section.card id="overlay" {
                header { h1 { (title) (synthetic_badge(is_synthetic)) } (filters::scale_switch(address)) }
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
                @for name in [&["Side", "Sessions", "Samples"][..], &percentiles, &["Busy", "Hang s/h"]].concat() {
                    th scope="col" { (name) }
                }
            } }
            tbody {
                @for side in sides {
                    tr {
                        th scope="row" {
                            a href=(Address::distributions(side.request.clone()).href()) { (side.name) }
                            small { (printable(&side.terms.join(", "))) }
                        }
                        @match &side.row { Some(row) => { (cells(row)) } None => { td colspan="8" { "No samples" } } }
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
                @if let Some([low, high]) = row.intervals.get(name) { small { (figure(*low)) "–" (figure(*high)) } }
            }
        }
        td { (row.busy_share.map_or("–".into(), percent)) }
        td { (row.hang_rate.map_or("–".into(), figure)) }
    }
}
