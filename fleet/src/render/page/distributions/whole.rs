//! Everything that passes the filters as one distribution: its headline figures, histogram and
//! modes.

use super::page::Page;
use crate::answers::report::{PERCENTILES, Row};
use crate::model::query::{CONTEXT, Condition, Dimension};
use crate::model::text::{count, figure, percent};
use crate::render::page::chart;
use crate::render::page::frame::link;
use crate::render::report::{context_of, title};
use crate::stats::modes::Mode;
use anyhow::Result;
use maud::{Markup, html};

/// A clock with finer steps than this leaves no mark on a chart.
const NOTABLE_STEP_MS: f64 = 0.05;

pub fn section(page: &Page, row: &Row) -> Result<Markup> {
    Ok(html! {
        (headline(row))
        section.card id="overall" {
            header {
                h1 {
                    "Distribution of " (page.data.groups.signal)
                    @if !row.key.is_empty() { " on " (title(row)) }
                    (page.badge())
                }
                (page.scale_switch())
            }
            div.beside {
                div {
                    (chart::overall(&row.into(), &row.modes, page.address.is_linear)?)
                    p.note {
                        "Samples in each bin; percentiles in ms."
                        @if row.clock_step_ms >= NOTABLE_STEP_MS {
                            " Readings are spread over the clock's step of "
                            (figure(row.clock_step_ms)) " ms."
                        }
                    }
                }
                div {
                    h3 { "Modes" }
                    ol.modes { @for mode in &row.modes { li { (describe(page, mode)) } } }
                }
            }
        }
    })
}

fn headline(row: &Row) -> Markup {
    let tile = |name: &str, value: String, unit: &str, detail: String| {
        html! { div { dt { (name) } dd { b { (value) } " " (unit) small { (detail) } } } }
    };
    let interval = |name| {
        row.intervals.get(name).map(|[low, high]| format!("{}–{}", figure(*low), figure(*high)))
    };
    let sessions = if row.sessions > 0 { count(row.sessions) } else { "–".into() };
    html! {
        dl.headline {
            (tile("Sessions", sessions, "", format!("{} samples", count(row.count))))
            @for (name, share) in PERCENTILES {
                @let interval = interval(name).unwrap_or("no interval".into());
                (tile(name, figure(row.histogram.ms_at(share)), "ms", interval))
            }
            @if let Some(share) = row.busy_share {
                (tile("Busy", percent(share), "", "waits over 50 ms".into()))
            }
            @if let Some(share) = row.late_share {
                (tile("Late", percent(share), "", "frames over 25 ms".into()))
            }
            @if let Some(rate) = row.hang_rate {
                (tile("Hang rate", figure(rate), "s/h", "waits over 250 ms".into()))
            }
        }
    }
}

fn describe(page: &Page, mode: &Mode) -> Markup {
    html! {
        b { (figure(mode.peak_ms)) " ms" } " · " (percent(mode.share)) " of samples"
        small {
            @if let Some(explanation) = &mode.explained_by {
                @let conditions = explanation.context.iter().map(|(key, value)| {
                    Condition::equals(Dimension(format!("{CONTEXT}{key}")), value)
                });
                (percent(explanation.share)) " is "
                (link(page.href(page.address.narrowed(conditions)), html! { (context_of(mode)) }))
            } @else {
                "No one context stands out"
            }
        }
    }
}
