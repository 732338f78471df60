//! What the plugins add to a report: each group's memory and hang signatures.

use super::rows::Report;
use crate::answers::hangs::groups::{self, Blocked};
use crate::answers::memory::{self, Usage};
use crate::model::query::Query;
use crate::store::Store;
use anyhow::Result;
use std::collections::BTreeMap;

/// By the key of the group.
pub(super) struct Evidence {
    memory: BTreeMap<Vec<String>, Vec<Usage>>,
    hangs: BTreeMap<Vec<String>, Blocked>,
    one_in: u64,
}

impl Evidence {
    pub fn load(store: &dyn Store, Query { filter, by, .. }: &Query) -> Result<Self> {
        let (figures, hangs) =
            (memory::figures(store, filter, by)?, groups::load(store, filter, by)?);
        let mut memory = BTreeMap::<_, Vec<_>>::new();
        for row in figures.groups {
            let key =
                by.iter().filter_map(|dimension| row.key.get(&dimension.0)).cloned().collect();
            memory.entry(key).or_default().extend(row.usage());
        }
        Ok(Self { memory, hangs: hangs.by_key, one_in: figures.one_in.max(hangs.one_in) })
    }

    pub fn add_to(mut self, report: &mut Report) {
        for row in &mut report.groups {
            let key: Vec<_> = row.values().map(String::from).collect();
            (row.memory, row.hangs) =
                (self.memory.remove(&key).unwrap_or_default(), self.hangs.remove(&key));
        }
        report.evidence_one_in = (self.one_in > 1).then_some(self.one_in);
    }
}
