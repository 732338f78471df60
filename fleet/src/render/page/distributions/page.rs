//! What the sections of the page share.

use crate::answers::distributions::Distributions;
use crate::answers::report::Row;
use crate::model::query::Condition;
use crate::render::page::address::Address;
use crate::render::page::parts::synthetic_badge;
use crate::render::page::view::View;
use maud::Markup;

/// Everything that the page is made from.
pub struct Page<'a> {
    /// What was asked for.
    pub view: &'a View,
    /// The answers.
    pub data: &'a Distributions,
    /// Its number among the pages of groups, from 1.
    pub number: usize,
}

impl Page<'_> {
    /// The page of part of the data, which chooses for itself how to divide that further.
    pub(super) fn inside(&self, conditions: impl IntoIterator<Item = Condition>) -> Address {
        self.view.address.without(&["by", "only", "page"]).narrowed(conditions)
    }

    /// Where a click on a group leads.
    pub(super) fn inside_group(&self, row: &Row) -> Address {
        let key = self.data.by.iter().zip(row.values());
        self.inside(key.map(|(dimension, value)| Condition::equals(dimension.clone(), value)))
    }

    /// The groups that can be drawn.
    pub(super) fn rows_with_samples(&self) -> impl Iterator<Item = &Row> {
        self.data.groups.groups.iter().filter(|row| row.count > 0)
    }

    pub(super) fn badge(&self) -> Markup {
        synthetic_badge(self.data.groups.synthetic)
    }
}
