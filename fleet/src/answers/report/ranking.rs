//! Keeps the rows that a report will show, while the store streams any number of groups past.

use super::rows::{Row, Statistic};
use crate::model::group::{Group, Losses};
use crate::model::signal::Signal;
use crate::stats::order::compare_keys;

/// With a limit up to this, whole groups are kept, and only the winners get their costly figures.
const MOST_KEPT_GROUPS: usize = 200;

/// A row that may be shown.
pub struct Candidate {
    key: Vec<String>,
    row: Row,
    /// If the row still lacks its costly figures.
    group: Option<Group>,
}

impl Candidate {
    /// This is most of the work, and needs no lock.
    pub fn new(row: Row, group: Group, signal: Signal, limit: usize) -> Self {
        let key = group.key.clone();
        if limit <= MOST_KEPT_GROUPS {
            Self { key, row, group: Some(group) }
        } else {
            Self { key, row: row.completed(&group, signal), group: None }
        }
    }
}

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

pub struct Ranking {
    /// `None` sorts by key.
    sort: Option<Statistic>,
    limit: usize,
    candidates: Vec<Candidate>,
}

impl Ranking {
    pub fn new(sort: Option<Statistic>, limit: usize) -> Self {
        Self { sort, limit, candidates: Vec::new() }
    }

    pub fn add(&mut self, candidate: Candidate) {
        self.candidates.push(candidate);
        if self.candidates.len() > self.limit.saturating_mul(2) {
            self.keep_the_first();
        }
    }

    pub fn into_rows(mut self, signal: Signal) -> Vec<Row> {
        self.keep_the_first();
        let complete = |Candidate { row, group, .. }| match group {
            Some(group) => row.completed(&group, signal),
            None => row,
        };
        self.candidates.into_iter().map(complete).collect()
    }

    fn keep_the_first(&mut self) {
        let figure = |each: &Candidate| self.sort.and_then(|read| read(&each.row)).unwrap_or(-1.0);
        self.candidates.sort_by(|a, b| {
            let by_key = || compare_keys(&a.key, &b.key).then_with(|| a.key.cmp(&b.key));
            figure(b).total_cmp(&figure(a)).then_with(by_key)
        });
        self.candidates.truncate(self.limit);
    }
}
