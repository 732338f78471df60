//! The page of distributions: the whole, its groups, their figures and their course over time.

mod data;
mod dimensions;
mod figures;
mod groups;
mod whole;

pub use data::{Data, Questions};

use super::address::Address;
use super::chart::{self, MOST_SERIES, Series};
use super::frame::{Frame, Medium, synthetic_badge};
use super::{filters, notice};
use crate::answers::report::Row;
use crate::model::query::Condition;
use anyhow::Result;
use maud::{Markup, html};
use std::collections::BTreeSet;

/// Everything that the page is made from.
pub struct Page<'a> {
    /// What was asked for.
    pub address: &'a Address,
    /// The answers.
    pub data: &'a Data,
    /// The names of the store's labels.
    pub known: &'a BTreeSet<String>,
    /// How it reaches its reader.
    pub medium: Medium,
}

impl Page<'_> {
    /// The whole document.
    pub fn render(&self) -> Result<String> {
        let Data { groups: report, whole, .. } = self.data;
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
                    p { a href=(self.address.same_data_at(super::address::RESOURCES).href()) { "Is it the app or the device, in this data?" } }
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

    fn href(&self, address: Address) -> Option<String> {
        (self.medium == Medium::Served).then(|| address.href())
    }

    /// Where a click on a group leads.
    fn drill_href(&self, row: &Row) -> Option<String> {
        let key = self.data.by.iter().zip(row.values());
        self.href(
            self.address.narrowed(
                key.map(|(dimension, value)| Condition::equals(dimension.clone(), value)),
            ),
        )
    }

    fn series(&self) -> Vec<Series<'_>> {
        self.data.groups.groups.iter().map(Series::from).collect()
    }

    fn badge(&self) -> Markup {
        synthetic_badge(self.data.groups.synthetic)
    }

    fn scale_switch(&self) -> Markup {
        html! { @if self.medium == Medium::Served { (filters::scale_switch(self.address)) } }
    }

    fn curve(&self) -> Result<Markup> {
        let (whole, groups) = (self.data.whole.as_ref().map(Series::from), self.series());
        Ok(html! {
            section.card id="curve" {
                header { h2 { "Percentile curve" (self.badge()) } }
                (chart::percentile_curve(whole.as_ref(), &groups)?)
                p.note {
                    "A curve ends where its samples run out."
                    @if groups.len() > MOST_SERIES { " Only the first " (MOST_SERIES) " groups are drawn." }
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
