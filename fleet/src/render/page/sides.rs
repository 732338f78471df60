//! Two distributions, overlaid: the sides of a finding as they were measured.

use super::chart::{self, Series};
use super::parts::{card, card_with, number_column, synthetic_badge, table, text_column};
use super::view::View;
use super::wording::{self, amount_if_known};
use super::{dimensions, filters, frame, glossary, notice};
use crate::answers::no_match::NoMatch;
use crate::answers::report::{PERCENTILES, Row};
use crate::answers::sides::{Role, Side};
use crate::model::signal::Signal;
use crate::model::text::{count, figure, label, printable};
use crate::render::paths::DISTRIBUTIONS;
use crate::render::report::title;
use maud::{Markup, html};

const MOST_NAMED: usize = 3;

/// Such as "Before: firmware 4.2".
fn name(side: &Side) -> String {
    let (role, bound) = match side.role {
        Role::All => ("All", ""),
        Role::Before => ("Before", "until"),
        Role::After => ("After", "since"),
        Role::RealDevices => ("Real devices", "until"),
        Role::Impostors => ("Impostors", "since"),
    };
    let named = side.values.iter().map(|(dimension, values)| {
        let mut names: Vec<_> = values.iter().take(MOST_NAMED).map(|value| label(value)).collect();
        names.extend(
            (values.len() > MOST_NAMED).then(|| format!("{} more", values.len() - MOST_NAMED)),
        );
        format!("{} {}", dimensions::name(dimension), names.join(", "))
    });
    let split = side.split.iter().map(|day| format!("{bound} {day}"));
    let engine = side.row.iter().filter(|row| !row.key.is_empty()).map(title);
    let terms: Vec<_> = named.chain(split).chain(engine).collect();
    if terms.is_empty() { role.into() } else { printable(&format!("{role}: {}", terms.join("; "))) }
}

/// The whole document. `no_match` is why the selection has no sessions, if it has none.
pub fn render(view: &View, signal: Signal, sides: &[Side], no_match: Option<&NoMatch>) -> String {
    let series: Vec<_> = sides
        .iter()
        .filter_map(|side| Some(Series { label: name(side), ..side.row.as_ref()?.into() }))
        .collect();
    let is_synthetic = sides.iter().filter_map(|side| side.row.as_ref()).any(|row| row.synthetic);
    let title = match sides.len() {
        1 => format!("Distribution of {signal}"),
        _ => format!("Two distributions of {signal}"),
    };
    let chart = || {
        html! {
            (chart::overlay(&series, view.address.is_linear()))
            p.note { "Each one's share of its own samples at each time; further right is slower." }
        }
    };
    let content = html! {
        (filters::bar(view, filters::signal_field(view)))
        (frame::explore_tabs(view))
        @if let Some(why) = no_match {
            (notice::no_match(view, why))
        } @else if series.is_empty() {
            (notice::no_samples(signal.name()))
        } @else {
            div.title {
                h1 { (title) (synthetic_badge(is_synthetic)) } p { (wording::explain(signal)) }
            }
            (card_with("overlay", "All samples, as measured", filters::scale_switch(view), chart()))
            (card(
                "figures",
                html! { "Figures" (synthetic_badge(is_synthetic)) },
                figures(view, signal, sides),
            ))
        }
    };
    frame::page(view, &title, is_synthetic, content)
}

fn figures(view: &View, signal: Signal, sides: &[Side]) -> Markup {
    let mut columns = vec![text_column("Side")];
    columns.extend(["Sessions", "Samples"].map(|name| number_column(name, None)));
    let term = |name| (name == "p90").then_some(glossary::PERCENTILES);
    columns.extend(PERCENTILES.map(|(name, _)| number_column(name, term(name))));
    if signal == Signal::Lag {
        columns.push(number_column("Busy", Some(glossary::BUSY)));
        columns.push(number_column("Freezes", Some(glossary::FREEZES)));
    }
    let explore = view.address.to(DISTRIBUTIONS).with("signal", signal);
    let rows = html! {
        @for side in sides {
            tr {
                th scope="row" {
                    (view.link(&explore.within(side.request.selection.clone()), name(side)))
                }
                @match &side.row {
                    Some(row) => (cells(row, signal)),
                    None => td colspan=(columns.len() - 1) { "No samples" }
                }
            }
        }
    };
    html! {
        (table("The figures of each side", &columns, rows))
        p.note {
            "Times are in ms, over their likely range" (glossary::RANGE.help())
            @if sides.len() > 1 {
                " Each side has its own mix of sets and screens. A finding compares like for like"
                (glossary::LIKE_FOR_LIKE.help()) " so its figures can differ."
            }
        }
    }
}

fn cells(row: &Row, signal: Signal) -> Markup {
    html! {
        td.number { (count(row.sessions)) }
        td.number { (count(row.count)) }
        @for (name, share) in PERCENTILES {
            td.number {
                (figure(row.histogram.ms_at(share)))
                @if let Some([low, high]) = row.intervals.get(name) {
                    small { (figure(*low)) "–" (figure(*high)) }
                }
            }
        }
        @if signal == Signal::Lag {
            td.number { (amount_if_known(Some("share"), row.busy_share)) }
            td.number { (amount_if_known(Some("s/h"), row.hang_rate)) }
        }
    }
}
