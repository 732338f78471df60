//! Everything that passes the filters as one distribution: its headline figures, histogram and
//! peaks.

use super::page::Page;
use crate::answers::report::{PERCENTILES, Row};
use crate::model::query::{CONTEXT, Condition, Dimension};
use crate::model::signal::Signal;
use crate::model::text::{count, figure, percent};
use crate::render::page::parts::{card_with, explained, tile};
use crate::render::page::wording::{UNKNOWN, amount, percentile_meaning, samples_of};
use crate::render::page::{chart, filters, glossary};
use crate::render::report::context_of;
use crate::stats::modes::Mode;
use maud::{Markup, html};

/// A clock with finer steps than this leaves no mark on a chart.
const NOTABLE_STEP_MS: f64 = 0.05;

pub fn section(page: &Page, row: &Row) -> Markup {
    let (signal, all_samples) = (page.data.groups.signal, page.data.all_samples);
    let content = html! {
        div.beside {
            div {
                (chart::overall(&row.into(), &row.modes, page.view.address.is_linear()))
                p.note {
                    "How many " (samples_of(signal)) " took each time; further right is slower."
                    @if row.clock_step_ms >= NOTABLE_STEP_MS && signal != Signal::Launch {
                        " Readings of clocks that step by up to " (figure(row.clock_step_ms))
                        " ms are spread over that step."
                    }
                    @if row.count < all_samples {
                        " Engines and browsers cannot be merged, so this is the commonest. The \
                         others have " (percent(1.0 - row.count as f64 / all_samples as f64))
                        " of the samples, and are in the groups below."
                    }
                }
            }
            div {
                h3 { (explained("Peaks", glossary::PEAKS)) }
                ol.modes { @for mode in &row.modes { li { (describe(page, mode)) } } }
            }
        }
    };
    html! {
        (headline(signal, row))
        (card_with(
            "overall",
            html! { "All of the selection" (page.badge()) },
            filters::scale_switch(page.view),
            content,
        ))
    }
}

/// Only `lag` says how busy the page was, so no other signal has those tiles.
fn headline(signal: Signal, row: &Row) -> Markup {
    let sessions = if row.sessions > 0 { count(row.sessions) } else { UNKNOWN.into() };
    let is_lag = signal == Signal::Lag;
    let shares = [
        ("Busy", glossary::BUSY, Some("share"), row.busy_share.filter(|_| is_lag), "of the time"),
        (
            "Freezes",
            glossary::FREEZES,
            Some("s/h"),
            row.hang_rate.filter(|_| is_lag),
            "seconds an hour",
        ),
        (
            "Crashes",
            glossary::CRASHES,
            Some("share"),
            row.unclean_share.filter(|_| is_lag),
            "of sessions",
        ),
        ("Late", glossary::LATE, Some("share"), row.late_share, "of frames"),
    ];
    html! {
        dl.tiles {
            (tile(
                explained("Sessions", glossary::SESSION),
                &sessions,
                html! { (count(row.count)) " samples" },
            ))
            @for (name, share) in PERCENTILES {
                @let meaning =
                    if share == 0.5 { "typical".into() } else { percentile_meaning(signal, share) };
                (tile(
                    explained(name, glossary::PERCENTILES),
                    &amount(None, row.histogram.ms_at(share)),
                    meaning,
                ))
            }
            @for (name, term, unit, value, meaning) in shares {
                @if let Some(value) = value {
                    (tile(explained(name, term), &amount(unit, value), meaning))
                }
            }
        }
    }
}

fn describe(page: &Page, mode: &Mode) -> Markup {
    html! {
        b { (figure(mode.peak_ms)) " ms" } " · " (percent(mode.share)) " of samples"
        @if let Some(explanation) = &mode.explained_by {
            @let conditions = explanation.context.iter().map(|(key, value)| {
                Condition::equals(Dimension(format!("{CONTEXT}{key}")), value)
            });
            small {
                (percent(explanation.share)) " is "
                (page.view.link(&page.inside(conditions), context_of(mode)))
            }
        }
    }
}
