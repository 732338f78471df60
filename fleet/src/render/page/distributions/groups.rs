//! The groups' histograms, side by side.

use super::page::Page;
use crate::answers::distributions::MOST_GROUPS;
use crate::answers::report::Row;
use crate::model::text::{figure, percent};
use crate::render::page::chart::{self, Multiples, Series};
use crate::render::page::parts::card_with;
use crate::render::page::wording::plural;
use crate::render::report::{context_of, title};
use maud::{Markup, html};

/// A longer title, such as a user agent, is set smaller.
const LONG_TITLE_BYTES: usize = 28;

pub fn section(page: &Page) -> Markup {
    let rows: Vec<_> = page.rows_with_samples().take(MOST_GROUPS).collect();
    if rows.is_empty() {
        return html! {};
    }
    let series: Vec<_> = rows.iter().copied().map(Series::from).collect();
    let multiples = Multiples::new(&series, page.view.address.is_linear());
    let content = html! {
        div.multiples {
            @for (index, row) in rows.iter().enumerate() {
                article {
                    div.caption {
                        h3.long[title(row).len() > LONG_TITLE_BYTES] {
                            (page.view.link(&page.inside_group(row), title(row)))
                        }
                        span { "p90 " b { (figure(row.p90)) " ms" } }
                    }
                    (multiples.draw(index))
                    (peaks(row))
                }
            }
        }
        p.note {
            "Each group's share of its own samples, on shared axes."
            @if page.rows_with_samples().count() > rows.len() {
                " Only the first " (MOST_GROUPS) " groups of the table are drawn."
            }
        }
    };
    card_with(
        "groups",
        html! { "The shape of each" (page.badge()) },
        chart::percentile_legend(),
        content,
    )
}

fn peaks(row: &Row) -> Markup {
    html! {
        details {
            summary { (plural(row.modes.len() as u64, "peak")) }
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
