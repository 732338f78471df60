//! Explore's distributions: the whole, its groups, their figures and their course over time.

mod compared;
mod figures;
mod groups;
mod page;
mod whole;

pub use page::Page;

use super::chart::{self, Series};
use super::parts::card;
use super::{dimensions, filters, frame, glossary, notice, wording};
use crate::answers::distributions::{Distributions, MOST_OVERLAID};
use crate::answers::report::Row;
use crate::render::report::title;
use maud::{Markup, html};

impl Page<'_> {
    /// The whole document.
    pub fn render(&self) -> String {
        let (view, Distributions { groups: report, whole, no_match, .. }) = (self.view, self.data);
        let is_comparing = !view.address.all("only").is_empty();
        let content = html! {
            (filters::bar(view, filters::signal_field(view)))
            (frame::explore_tabs(view))
            @if let Some(why) = no_match {
                (notice::no_match(view, why))
            } @else if whole.is_none() && report.groups.is_empty() {
                (notice::no_samples(report.signal.name()))
            } @else {
                div.title {
                    h1 {
                        "Distribution of " (report.signal)
                        @if let Some(row) = whole.as_ref().filter(|row| !row.key.is_empty()) {
                            " on " (title(row))
                        }
                        (self.badge())
                    }
                    p { (wording::explain(report.signal)) }
                }
                @if is_comparing {
                    (compared::sections(self))
                } @else if let Some(row) = whole {
                    (whole::section(self, row))
                }
                (figures::section(self))
                (groups::section(self))
                @if !is_comparing && whole.is_some() { div.pair { (self.days()) (self.curve()) } }
            }
        };
        let title = format!("{} by {}", report.signal, dimensions::names(&self.data.by));
        frame::page(view, &title, report.synthetic, content)
    }

    fn curve(&self) -> Markup {
        let whole = self.data.whole.as_ref().map(Series::from);
        let groups: Vec<_> = self.rows_with_samples().map(Series::from).collect();
        let content = html! {
            (chart::percentile_curve(whole.as_ref(), &groups))
            p.note {
                "Further right is rarer. A curve ends where its samples run out."
                @if groups.len() > MOST_OVERLAID {
                    " Only the first " (MOST_OVERLAID) " groups are drawn."
                }
            }
        };
        card(
            "curve",
            html! { "Percentile curve" (glossary::PERCENTILES.help()) (self.badge()) },
            content,
        )
    }

    fn days(&self) -> Markup {
        let day = |row: Option<&Row>| {
            row.and_then(|row| row.values().next()).unwrap_or_default().to_owned()
        };
        let days = &self.data.days;
        let content = html! {
            (chart::percentiles_by_day(days))
            p.note {
                (day(days.first())) " to " (day(days.last())) ", in UTC. Bands are likely ranges"
                (glossary::RANGE.help())
            }
        };
        card("days", html! { "Percentiles by day" (self.badge()) }, content)
    }
}
