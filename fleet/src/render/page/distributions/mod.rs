//! The page of distributions: the whole, its groups, their figures and their course over time.

mod dimensions;
mod figures;
mod groups;
mod page;
mod whole;

pub use dimensions::FIRST_CHOICES;
pub use page::Page;

use super::chart::{self, Series};
use super::frame::{Frame, Medium};
use super::{filters, notice};
use crate::answers::distributions::{Distributions, MOST_OVERLAID};
use crate::render::paths::RESOURCES;
use anyhow::Result;
use maud::{Markup, html};

impl Page<'_> {
    /// The whole document.
    pub fn render(&self) -> Result<String> {
        let Distributions { groups: report, whole, .. } = self.data;
        let content = html! {
            (filters::bar(self.address, self.medium))
            @if whole.is_none() && report.groups.is_empty() {
                (notice::no_match(report.signal.name()))
            } @else {
                @if let Some(row) = whole {
                    (whole::section(self, row)?)
                    (groups::section(self)?)
                    div.pair { (self.curve()?) (self.days()?) }
                } @else {
                    (groups::overlay(self)?)
                    div.pair { (groups::section(self)?) (self.curve()?) }
                }
                (figures::section(self))
                @if self.medium == Medium::Served {
                    p {
                        a href=(self.address.same_data_at(RESOURCES).href()) {
                            "Is it the app or the device, in this data?"
                        }
                    }
                }
            }
        };
        let title = format!("{} by {}", report.signal, dimensions::names(&self.data.by));
        Ok(Frame {
            title: &title,
            path: self.address.path,
            medium: self.medium,
            is_synthetic: report.synthetic,
        }
        .around(content))
    }

    fn curve(&self) -> Result<Markup> {
        let (whole, groups) = (self.data.whole.as_ref().map(Series::from), self.series());
        Ok(html! {
            section.card id="curve" {
                header { h2 { "Percentile curve" (self.badge()) } }
                (chart::percentile_curve(whole.as_ref(), &groups)?)
                p.note {
                    "A curve ends where its samples run out."
                    @if groups.len() > MOST_OVERLAID {
                        " Only the first " (MOST_OVERLAID) " groups are drawn."
                    }
                }
            }
        })
    }

    fn days(&self) -> Result<Markup> {
        Ok(html! {
            @if !self.data.days.is_empty() {
                section.card id="days" {
                    header { h2 { "Percentiles by day" (self.badge()) } }
                    (chart::percentiles_by_day(&self.data.days)?)
                    p.note { "Days are UTC. Bands are 95% intervals over sessions." }
                }
            }
        })
    }
}
