//! Applies a sampling rate of its own to each group of sessions.

use super::sql::{id_lists, value};
use crate::model::query::Dimension;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Keeps a statement short. The server sends all sessions of any further groups.
const MOST_GROUPS_IN_SQL: usize = 4000;

/// The SQL for a number that tells groups apart. Dimensions of contexts are ignored.
pub fn group_hash(by: &[Dimension]) -> String {
    let own = by.iter().filter(|dimension| !dimension.is_context());
    // `materialize`, since an old server cannot group by a constant alone.
    let values: String = own.map(|dimension| format!(", {}", value(dimension))).collect();
    format!("cityHash64(materialize(''){values})")
}

/// The rate of each group that is sampled, by its hash.
#[derive(Default)]
pub struct Rates(FxHashMap<u64, u64>);

impl FromIterator<(u64, u64)> for Rates {
    fn from_iter<I: IntoIterator<Item = (u64, u64)>>(rates: I) -> Self {
        Self(rates.into_iter().filter(|(_, one_in)| *one_in > 1).collect())
    }
}

impl Rates {
    pub fn of(&self, group: u64) -> u64 {
        self.0.get(&group).copied().unwrap_or(1)
    }

    /// A condition that spares the server from sending most of what is not in the sample.
    pub fn condition(&self, group_hash: &str) -> String {
        let mut thinnest: Vec<_> = self.0.iter().map(|(group, one_in)| (*one_in, *group)).collect();
        thinnest.sort_unstable_by(|a, b| b.cmp(a));
        let mut by_rate = BTreeMap::<u64, Vec<u64>>::new();
        for (one_in, group) in thinnest.into_iter().take(MOST_GROUPS_IN_SQL) {
            by_rate.entry(one_in).or_default().push(group);
        }
        let mut condition = "1".to_owned();
        for (one_in, groups) in by_rate {
            for groups in id_lists(groups) {
                condition += &format!(
                    " AND (bitShiftRight(session_hash, 32) % {one_in} = 0 OR is_sessionless
                           OR {group_hash} NOT IN ({groups}))"
                );
            }
        }
        condition
    }
}
