//! The table of each group's figures.

use super::dimensions;
use super::page::Page;
use crate::answers::report::{PERCENTILES, Row};
use crate::model::text::{count, figure, percent};
use crate::render::page::frame::link;
use crate::render::report::{notes, title};
use maud::{Markup, html};

/// Each column's heading, and its name for `sort`.
const COLUMNS: [(&str, &str); 12] = [
    ("Sessions", "sessions"),
    ("Samples", "count"),
    ("p50", "p50"),
    ("p75", "p75"),
    ("p90", "p90"),
    ("p99", "p99"),
    ("Max", "max"),
    ("Busy", "busyShare"),
    ("Hang s/h", "hangRate"),
    ("Hung", "hangSessionShare"),
    ("Unclean", "uncleanShare"),
    ("Gaps", "gapSessionShare"),
];

pub fn section(page: &Page) -> Markup {
    let heading = |text: &str, sort: &str| {
        let sorted = page.address.with(|next| next.request.sort = Some(sort.into()));
        let href = page
            .href(sorted)
            .filter(|_| page.address.only.is_empty())
            .map(|href| href + "#figures");
        let order = if sort == "key" { "ascending" } else { "descending" };
        let is_sorted = page.address.request.sort.as_deref() == Some(sort);
        html! {
            th scope="col" aria-sort=[is_sorted.then_some(order)] { (link(href, html! { (text) })) }
        }
    };
    // For frames, their own late share takes the place of `lag`'s busy share.
    let times_frames = page.data.groups.signal.times_frames();
    let columns = COLUMNS.map(|(text, sort)| match sort {
        "busyShare" if times_frames => ("Late", "lateShare"),
        _ => (text, sort),
    });
    html! {
        section.card id="figures" {
            header { h2 { "Figures" (page.badge()) } }
            div.scroll {
                table {
                    thead { tr {
                        (heading(&dimensions::names(&page.data.by), "key"))
                        @for (text, sort) in columns { (heading(text, sort)) }
                    } }
                    tbody {
                        @for row in &page.data.groups.groups {
                            (line(row, times_frames, page.drill_href(row)))
                        }
                        @for row in &page.data.crashed { (line(row, times_frames, None)) }
                    }
                    @if let Some(whole) = &page.data.whole {
                        tfoot { (line(whole, times_frames, None)) }
                    }
                }
            }
            p.note {
                "Times are in ms, with 95% intervals. Busy is the share of time in which a task "
                "would wait over 50 ms. Hung, unclean and gaps are the shares of sessions with a "
                "hang, an unclean exit, or a silence too long to be a stall."
                @if times_frames { " Late is the share of frames that took over 25 ms." }
                @for note in notes(&page.data.groups) { " " (note) }
            }
        }
    }
}

fn line(row: &Row, times_frames: bool, href: Option<String>) -> Markup {
    let known = |ms: f64| if row.count > 0 { figure(ms) } else { "–".into() };
    let share = if times_frames { row.late_share } else { row.busy_share };
    let cell = |text: Option<String>| html! { td { (text.as_deref().unwrap_or("–")) } };
    html! {
        tr {
            th scope="row" { (link(href, html! { (title(row)) })) }
            (cell((row.sessions > 0).then(|| count(row.sessions))))
            td { (count(row.count)) }
            @for (name, share) in PERCENTILES {
                td {
                    b { (known(row.histogram.ms_at(share))) }
                    @if let Some([low, high]) = row.intervals.get(name) {
                        small { (figure(*low)) "–" (figure(*high)) }
                    }
                }
            }
            td { (known(row.max)) }
            (cell(share.map(percent)))
            (cell(row.hang_rate.map(figure)))
            (cell(row.hang_session_share.map(percent)))
            (cell(row.unclean_share.map(percent)))
            (cell(row.gap_session_share.map(percent)))
        }
    }
}
