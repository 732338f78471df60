//! What the sections of the page share.

use crate::answers::distributions::Distributions;
use crate::answers::report::Row;
use crate::model::query::Condition;
use crate::render::page::address::Address;
use crate::render::page::chart::Series;
use crate::render::page::filters;
use crate::render::page::frame::{Medium, synthetic_badge};
use maud::{Markup, html};

/// Everything that the page is made from.
pub struct Page<'a> {
    /// What was asked for.
    pub address: &'a Address,
    /// The answers.
    pub data: &'a Distributions,
    /// How it reaches its reader.
    pub medium: Medium,
}

impl Page<'_> {
    pub(super) fn href(&self, address: Address) -> Option<String> {
        (self.medium == Medium::Served).then(|| address.href())
    }

    /// Where a click on a group leads.
    pub(super) fn drill_href(&self, row: &Row) -> Option<String> {
        let key = self.data.by.iter().zip(row.values());
        self.href(
            self.address.narrowed(
                key.map(|(dimension, value)| Condition::equals(dimension.clone(), value)),
            ),
        )
    }

    pub(super) fn series(&self) -> Vec<Series<'_>> {
        self.data.groups.groups.iter().map(Series::from).collect()
    }

    pub(super) fn badge(&self) -> Markup {
        synthetic_badge(self.data.groups.synthetic)
    }

    pub(super) fn scale_switch(&self) -> Markup {
        html! { @if self.medium == Medium::Served { (filters::scale_switch(self.address)) } }
    }
}
