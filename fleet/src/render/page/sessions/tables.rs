//! One session's stalls, contexts, signals and windows.

use crate::answers::sessions::Outline;
use crate::answers::sessions::detail::Session;
use crate::model::histogram::Histogram;
use crate::model::text::{count, excerpt};
use crate::render::page::glossary;
use crate::render::page::parts::{card, explained, number_column, table, text_column};
use crate::render::page::view::View;
use crate::render::page::wording::{self, amount_if_known, date_and_time, length, plural};
use crate::render::paths::HANGS;
use crate::stats::comparison::Figure;
use maud::{Markup, html};
use std::cmp::Reverse;

/// A session can last for days.
const MOST_ROWS: usize = 100;
const LAG_FIGURES: [Figure; 3] =
    [Figure::BusyShare, Figure::Percentile(0.9), Figure::Percentile(1.0)];

/// The heads of [`lag_cells`].
pub fn lag_columns() -> [Markup; 3] {
    [
        number_column("Busy", Some(glossary::BUSY)),
        number_column("p90 wait", Some(glossary::PERCENTILES)),
        number_column("Longest wait", None),
    ]
}

pub fn lag_cells(lag: &Histogram) -> Markup {
    html! {
        @for figure in LAG_FIGURES {
            td.number { (amount_if_known(figure.unit(), Some(figure.of(lag)))) }
        }
    }
}

/// Its model. A desktop browser has none.
pub fn set_name(outline: &Outline) -> String {
    let names = ["model", "platform"].map(|name| outline.label(name));
    excerpt(names.into_iter().find(|name| !name.is_empty()).unwrap_or("Unknown set"))
}

/// What went wrong in a session or a window.
pub fn remarks(outline: &Outline) -> Markup {
    html! {
        @if outline.is_unclean { span.pill.poor { "crashed" } " " }
        @if let Some(errors @ 1..) = outline.errors {
            span.pill.fair { (plural(errors, "error")) } " "
        }
        @if outline.losses.gap > 0 { span.pill.fair { (plural(outline.losses.gap, "silence")) } }
    }
}

fn left_out(rows: usize, noun: &str) -> Markup {
    html! {
        @if rows > MOST_ROWS {
            p.note { "Left out: " (plural((rows - MOST_ROWS) as u64, noun)) "." }
        }
    }
}

pub fn stalls(view: &View, session: &Session) -> Markup {
    let heading = explained("Stalls", glossary::BLOCKED);
    let stalls = match session.stalls.as_deref() {
        None => {
            let why =
                html! { p { "Naming stalls needs the plugin in " code { "loopscope/hangs" } "." } };
            return card("stalls", heading, why);
        }
        Some([]) => return card("stalls", heading, html! { p { "The plugin saw no stall." } }),
        Some(stalls) => stalls,
    };
    let hangs = view.address.to(HANGS).with("version", session.outline.label("version"));
    let columns = [
        text_column("Function"),
        text_column("Window opened (UTC)"),
        text_column("Context"),
        number_column("Blocked", None),
        number_column("Longest", None),
    ];
    let rows = html! {
        @for each in stalls.iter().take(MOST_ROWS) {
            tr {
                th.words scope="row" {
                    @if let Some(name) = &each.function {
                        (view.link(
                            &hangs.with("signature", name.id),
                            html! { code { (excerpt(&name.signature)) } },
                        ))
                        " " span.place { (excerpt(&name.place)) }
                    } @else { span.place { "not named" } }
                }
                td { (date_and_time(each.time_ms)) }
                td { (wording::context(&each.context)) }
                td.number { (count(each.blocked_ms)) " ms" }
                td.number {
                    @if let Some(ms) = each.longest_ms {
                        (count(ms)) " ms"
                    } @else {
                        (wording::UNKNOWN)
                    }
                }
            }
        }
    };
    card(
        "stalls",
        heading,
        html! { (table("Stalls", &columns, rows)) (left_out(stalls.len(), "older row")) },
    )
}

pub fn contexts(session: &Session) -> Markup {
    let mut contexts = Vec::from_iter(&session.contexts);
    contexts.sort_by_key(|(_, own)| Reverse(own.active_ms));
    let mut columns = vec![text_column("Context"), number_column("Time", None)];
    columns.extend(lag_columns());
    let rows = html! {
        @for (labels, own) in contexts.iter().take(MOST_ROWS) {
            tr {
                th scope="row" { (wording::context(labels)) }
                td.number { (length(own.active_ms as f64)) }
                (lag_cells(&own.lag))
            }
        }
    };
    let content =
        html! { (table("Contexts", &columns, rows)) (left_out(contexts.len(), "shorter context")) };
    card("contexts", explained("Contexts", glossary::CONTEXT), content)
}

pub fn signals(session: &Session) -> Markup {
    let columns = [
        text_column("Signal"),
        number_column("Samples", None),
        number_column("p50", None),
        number_column("p90", Some(glossary::PERCENTILES)),
        number_column("Longest", None),
    ];
    let rows = html! {
        @for (signal, samples) in &session.signals {
            tr {
                th scope="row" {
                    details { summary { (signal) } small { (wording::explain(*signal)) } }
                }
                td.number { (count(samples.count)) }
                @for share in [0.5, 0.9, 1.0] {
                    td.number { (amount_if_known(None, Some(samples.histogram.ms_at(share)))) }
                }
            }
        }
    };
    card("signals", "Signals", table("Signals", &columns, rows))
}

pub fn windows(session: &Session) -> Markup {
    let mut columns = vec![text_column("Opened (UTC)"), number_column("Length", None)];
    columns.extend(lag_columns().into_iter().chain(["Contexts", "Remarks"].map(text_column)));
    let rows = html! {
        @for window in session.windows.iter().rev().take(MOST_ROWS) {
            tr {
                th.whole scope="row" { (date_and_time(window.outline.first_ms)) }
                td.number { (length(window.outline.measured_ms as f64)) }
                (lag_cells(&window.outline.lag))
                td { @for context in &window.contexts { div { (wording::context(context)) } } }
                td { (remarks(&window.outline)) }
            }
        }
    };
    let content = html! {
        (table("Windows", &columns, rows)) (left_out(session.windows.len(), "older window"))
    };
    card("windows", explained("Windows, the newest first", glossary::WINDOW), content)
}
