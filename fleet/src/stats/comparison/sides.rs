//! Rows on two sides, and how much each side has.

use crate::stats::table::{Catalog, Label, Row};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A finer match is taken if it keeps this share of the information that a coarser one has.
pub(super) const LEAST_KEPT_SHARE: f64 = 0.25;

/// A row on one of two sides. It has copies of what a test reads, since strata scatter the rows.
#[derive(Clone, Copy)]
pub(super) struct Sided<'a> {
    pub row: &'a Row,
    /// Its position among the rows that were given.
    pub index: u32,
    /// Counts the sessions of both sides from 0.
    pub session: u32,
    pub is_after: bool,
    pub group: u8,
    pub model: u32,
    /// Whether its context is compared with the same one on the other side.
    pub has_common_context: bool,
    /// Its whole, times its weight.
    pub size: f32,
    pub weight: f32,
    pub test_weight: f32,
    pub stratum: u64,
}

/// The weight of each side under each key.
pub(super) type Totals = FxHashMap<u64, [f64; 2]>;

/// What two sides of these sizes can tell: Mantel and Haenszel's weight of a stratum.
pub(super) fn information([before, after]: [f64; 2]) -> f64 {
    if before > 0.0 && after > 0.0 { before * after / (before + after) } else { 0.0 }
}

pub(super) fn sum<'a>(parts: impl IntoIterator<Item = &'a [f64; 2]>) -> [f64; 2] {
    parts.into_iter().fold([0.0; 2], |all, part| [all[0] + part[0], all[1] + part[1]])
}

pub(super) fn add(totals: &mut Totals, key: u64, sides: [f64; 2]) {
    let total = totals.entry(key).or_default();
    *total = sum([&*total, &sides]);
}

/// The weight of each side.
pub(super) fn sizes(members: &[Sided]) -> [f64; 2] {
    let mut sizes = [0.0; 2];
    for member in members {
        sizes[usize::from(member.is_after)] += f64::from(member.size);
    }
    sizes
}

/// Rows of one session on one device in one hour, which no factor divides.
pub(super) struct Run<'a> {
    pub first: &'a Row,
    /// Among the rows that were given.
    positions: Range<u32>,
}

pub(super) fn runs<'a>(rows: &[&'a Row]) -> Vec<Run<'a>> {
    let place = |row: &Row| (row.session, row.device, row.hour);
    let mut end = 0;
    let run = |own: &[&'a Row]| {
        let start = end;
        end += own.len() as u32;
        Run { first: own[0], positions: start..end }
    };
    rows.chunk_by(|a, b| place(a) == place(b)).map(run).collect()
}

/// The rows of the `runs` for which `is_after` has an answer.
pub(super) fn place<'a>(
    catalog: &Catalog,
    rows: &[&'a Row],
    runs: &[Run],
    is_after: impl Fn(&Row) -> Option<bool>,
) -> Vec<Sided<'a>> {
    let sided: Vec<_> = runs.iter().filter_map(|run| Some((run, is_after(run.first)?))).collect();
    let mut members = Vec::with_capacity(sided.iter().map(|(run, _)| run.positions.len()).sum());
    for (Run { first, positions }, is_after) in sided {
        let next = |last: &Sided| last.session + u32::from(last.row.session != first.session);
        let (session, model) = (members.last().map_or(0, next), first.value(catalog, Label::MODEL));
        let own = positions.clone().map(|index| (rows[index as usize], index));
        members.extend(own.map(|(row, index)| Sided {
            row,
            index,
            session,
            is_after,
            group: row.group,
            model,
            has_common_context: false,
            size: row.whole * row.weight,
            weight: row.weight,
            test_weight: row.test_weight,
            stratum: 0,
        }));
    }
    members
}

/// The weight of each side under each of `keys`, which has one for each member.
pub(super) fn totals(members: &[Sided], keys: &[u64]) -> Totals {
    let mut totals = Totals::default();
    // The rows of a session mostly have the same key.
    let mut rest = members;
    for same in keys.chunk_by(|a, b| a == b) {
        add(&mut totals, same[0], sizes(rest.split_off(..same.len()).unwrap_or_default()));
    }
    totals
}
