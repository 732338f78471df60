//! Keeps the rows that a report will show, while the store streams any number of groups past.

use super::rows::{Row, Statistic};
use crate::model::group::{Group, Losses};
use crate::stats::order::compare_keys;

/// Of all groups, shown or not.
#[derive(Default)]
pub struct Totals {
    pub rows: usize,
    pub is_synthetic: bool,
    pub exits_without_samples: u64,
    pub losses: Losses,
}

impl Totals {
    pub fn add(&mut self, group: &Group) {
        self.rows += usize::from(Row::is_made_of(group));
        self.is_synthetic |= group.has_synthetic;
        self.losses.add(group.losses);
        if group.samples == 0 {
            self.exits_without_samples += group.unclean_exits;
        }
    }
}

/// The first rows in an order, each with the key of its group.
pub struct Ranking {
    /// `None` sorts by key.
    sort: Option<Statistic>,
    limit: usize,
    rows: Vec<(Vec<String>, Row)>,
}

impl Ranking {
    pub fn new(sort: Option<Statistic>, limit: usize) -> Self {
        Self { sort, limit, rows: Vec::new() }
    }

    pub fn add(&mut self, key: Vec<String>, row: Row) {
        self.rows.push((key, row));
        if self.rows.len() > self.limit.saturating_mul(2) {
            self.keep_the_first();
        }
    }

    pub fn into_first(mut self) -> impl Iterator<Item = (Vec<String>, Row)> {
        self.keep_the_first();
        self.rows.into_iter()
    }

    fn keep_the_first(&mut self) {
        let figure = |row: &Row| self.sort.and_then(|read| read(row)).unwrap_or(-1.0);
        self.rows.sort_by(|(a_key, a), (b_key, b)| {
            let by_key = || compare_keys(a_key, b_key).then_with(|| a_key.cmp(b_key));
            figure(b).total_cmp(&figure(a)).then_with(by_key)
        });
        self.rows.truncate(self.limit);
    }
}
