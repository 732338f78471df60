//! The groups' histograms: side by side, or overlaid.

use super::dimensions;
use super::page::Page;
use crate::answers::distributions::MOST_GROUPS;
use crate::answers::report::Row;
use crate::model::text::{count, figure, label, percent};
use crate::render::page::chart::{self, Multiples};
use crate::render::page::frame::{Medium, link, synthetic_badge};
use crate::render::report::{context_of, title};
use anyhow::Result;
use maud::{Markup, html};

/// A longer title, such as a user agent, is set smaller.
const LONG_TITLE_BYTES: usize = 28;

pub fn overlay(page: &Page) -> Result<Markup> {
    let name = dimensions::names(&page.data.by);
    Ok(html! {
        section.card id="overlay" {
            header {
                h1 {
                    (page.data.groups.signal) " by " (name) ", overlaid" (page.badge())
                } (page.scale_switch())
            }
            (chart::overlay(&page.series(), ("p90", 0.9), (1000, 320), page.address.is_linear)?)
            p.note { "Each group's share of its own samples in each bin." }
            @for value in &page.data.absent {
                p.note { "Nothing to draw for " (name) " " (label(value)) "." }
            }
        }
    })
}

pub fn section(page: &Page) -> Result<Markup> {
    let (rows, series) = (&page.data.groups.groups, page.series());
    let multiples = Multiples::new(&series, page.address.is_linear);
    Ok(html! {
        section.card id="groups" {
            header { h2 { "By " (dimensions::names(&page.data.by)) (page.badge()) } (tabs(page)) }
            (chart::percentile_legend())
            div.multiples {
                @for (index, row) in rows.iter().enumerate() {
                    article {
                        @let content = html! { (caption(row)) (multiples.draw(index)?) };
                        (link(page.drill_href(row), content))
                        (modes(row))
                    }
                }
            }
            p.note {
                "Each group's share of its own samples, on shared axes."
                @if page.medium == Medium::Served { " Click a group to look inside it." }
                (left_out(page))
            }
        }
    })
}

fn caption(row: &Row) -> Markup {
    html! {
        div.caption {
            h3.long[title(row).len() > LONG_TITLE_BYTES] { (title(row)) }
            span.figure { "p90 " b { (figure(row.p90)) " ms" } }
        }
    }
}

fn modes(row: &Row) -> Markup {
    html! {
        details {
            summary {
                @if row.sessions > 0 { (plural(row.sessions, "session")) } @else {
                    (plural(row.count, "sample"))
                }
                " · " (plural(row.modes.len() as u64, "mode")) (synthetic_badge(row.synthetic))
            }
            ul {
                @for mode in &row.modes {
                    li {
                        b { (figure(mode.peak_ms)) " ms" } ", " (percent(mode.share)) " of samples"
                        @if let Some(why) = &mode.explained_by {
                            ": " (percent(why.share)) " is " (context_of(mode))
                        }
                    }
                }
            }
        }
    }
}

fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

fn tabs(page: &Page) -> Markup {
    let (usual, others) = dimensions::choices(&page.data.known);
    let tab = |dimension: &str| {
        let is_current = matches!(&page.data.by[..], [only] if only.0 == dimension);
        html! {
            a href={ (page.address.by(dimension).href()) "#groups" }
                aria-current=[is_current.then_some("true")] {
                (dimensions::name(dimension))
            }
        }
    };
    html! {
        @if page.medium == Medium::Served {
            nav.tabs aria-label="Group by" {
                @for dimension in usual { (tab(dimension)) }
                details { summary { "more" } div { @for dimension in others { (tab(dimension)) } } }
            }
        }
    }
}

fn left_out(page: &Page) -> Markup {
    let (report, request) = (&page.data.groups, &page.address.request);
    let (shown, omitted) = (report.groups.len(), report.omitted_groups);
    let samples: u64 = report.groups.iter().map(|row| row.count).sum();
    let noun = if page.data.is_own_order { "smaller group" } else { "further group" };
    let more = page.address.with(|next| next.request.limit = Some(MOST_GROUPS));
    html! {
        @if let Some(whole) = page.data.whole.as_ref().filter(|_| omitted > 0) {
            " " strong {
                "Left out: " (plural(omitted as u64, noun))
                ", with " (percent(1.0 - samples as f64 / whole.count as f64)) " of the samples."
            }
            @if let Some(href) =
                page.href(more).filter(|_| shown < MOST_GROUPS && request.min_sessions == 0) {
                " " a href={ (href) "#groups" } { "Show up to " (MOST_GROUPS) }
            }
        }
    }
}
