//! Adds up the slices of each group: for any number of queries in one pass, on several threads.

use super::blocks::reader::{Blocks, Snapshot};
use super::exits::Exits;
use super::histograms::ArrayBudget;
use super::pending::PendingSums;
use super::scan::{Scan, can_use_totals};
use super::tally::Tally;
use crate::model::group::Group;
use crate::model::query::Query;
use crate::store::interface::SharedVisitor;
use crate::store::threads::{for_each_on_threads, on_threads};
use anyhow::Result;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// The position of a query, and the key of one of its groups.
type GroupId = (usize, Vec<String>);

/// What one thread, or all, found of one group.
struct Sums {
    tally: Tally,
    histograms: PendingSums,
}

pub fn for_each_group(snapshot: &Snapshot, queries: &[Query], visit: &SharedVisitor) -> Result<()> {
    let selections = queries.iter().map(|query| (&query.filter, &query.by[..]));
    let mut blocks = snapshot.blocks(selections)?.with_slices(&[]);
    if queries.iter().any(can_use_totals) {
        blocks = blocks.with_totals();
    }

    let mut all = HashMap::<GroupId, Box<Sums>>::new();
    let found = on_threads(blocks.count(), || add_blocks(snapshot, &blocks, queries))?;
    for (id, sums) in found.into_iter().flatten() {
        match all.entry(id) {
            Entry::Occupied(earlier) => earlier.into_mut().merge(*sums),
            Entry::Vacant(place) => _ = place.insert(sums),
        }
    }

    let exits = Exits::read(&snapshot.db(), queries)?;
    let unclean: Vec<_> = queries.iter().map(|query| exits.unclean_everywhere(query)).collect();
    for_each_on_threads(all.into_iter(), |((at, key), sums)| {
        snapshot.cancel.check()?;
        let Sums { tally, mut histograms } = *sums;
        let mut group = Group { key, ..tally.finish(&unclean[at]) };
        let by_context;
        (group.by_session_group, by_context) = histograms.sums()?;
        for (id, sum) in by_context {
            group.by_context.push((snapshot.context(id)?, sum));
        }
        group.by_context.sort_by(|a, b| a.0.cmp(&b.0));
        if group.samples > 0 || group.unclean_exits > 0 { visit(at, group) } else { Ok(()) }
    })
}

impl Sums {
    fn merge(&mut self, other: Self) {
        self.tally.merge(other.tally);
        self.histograms.merge(other.histograms);
    }
}

/// Takes blocks until there are no more.
fn add_blocks(
    snapshot: &Snapshot,
    blocks: &Blocks,
    queries: &[Query],
) -> Result<Vec<(GroupId, Box<Sums>)>> {
    let mut scans: Vec<_> = queries.iter().map(Scan::new).collect();
    let mut budget = ArrayBudget::default();
    while let Some(mut block) = blocks.next()? {
        for scan in &mut scans {
            scan.add(snapshot, &mut block, &mut budget)?;
        }
    }
    let mut all = Vec::new();
    for (at, Scan { keys, tallies, histograms, .. }) in scans.into_iter().enumerate() {
        for ((key, tally), histograms) in keys.keys.into_iter().zip(tallies).zip(histograms) {
            all.push(((at, key), Box::new(Sums { tally, histograms: histograms.into_pending() })));
        }
    }
    Ok(all)
}
