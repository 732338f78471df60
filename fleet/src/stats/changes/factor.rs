//! The ways to divide a population into before and after.

use crate::stats::comparison::{Day, Estimate, Held, Matched, Sample};
use crate::stats::order;
use crate::stats::significance::{LEAST_GROUPS, LEAST_SESSIONS};
use crate::stats::table::{Catalog, Label, MISSING, Row, count_sessions};
use std::collections::BTreeMap;
use std::ops::Range;

/// Only so many of a population's newest firmwares are compared, each with the one before.
const MOST_FIRMWARES: usize = 4;
/// A bad spell that lasts longer is told as a step.
const LONGEST_INCIDENT_DAYS: usize = 3;

/// What divides before from after. Versions and firmwares are numbers of the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the fields are the two sides")]
pub enum Factor {
    /// These days against those around them.
    Incident { first: u32, last: u32 },
    /// The first version against the last, with others between them.
    Trend { before: u32, after: u32 },
    /// A version against the one before it.
    Release { before: u32, after: u32 },
    /// A firmware against the one before it.
    Firmware { before: u32, after: u32 },
    /// From this day on against the days before.
    Step(u32),
    /// A gate's candidate against its base.
    Candidate,
}

impl Factor {
    /// The side of `row`, if it is on one.
    pub fn is_after(self, catalog: &Catalog, row: &Row) -> Option<bool> {
        let side = |label, before, after| {
            let value = row.value(catalog, label);
            (value == before || value == after).then_some(value == after)
        };
        match self {
            Self::Release { before, after } | Self::Trend { before, after } => {
                side(Label::VERSION, before, after)
            }
            Self::Firmware { before, after } => side(Label::FIRMWARE, before, after),
            Self::Step(day) => Some(row.day() >= day),
            Self::Incident { first, last } => Some((first..=last).contains(&row.day())),
            Self::Candidate => Some(catalog.device(row.device).is_candidate),
        }
    }

    /// Whether it is a time.
    pub fn is_time(self) -> bool {
        matches!(self, Self::Step(_) | Self::Incident { .. })
    }

    /// What another comparison must hold constant for this factor to have no part in it.
    pub fn held(self) -> Held {
        let none = Held::default();
        match self {
            Self::Release { .. } | Self::Trend { .. } | Self::Candidate => {
                Held { version: true, ..none }
            }
            Self::Firmware { .. } => Held { firmware: true, ..none },
            // A step may be the middle of a drift.
            Self::Step(_) => Held { day: true, ..none },
            Self::Incident { first, last } => Held { incident: Some((first, last)), ..none },
        }
    }

    /// Its two sides in `sample`, with all of `held` constant but what this factor itself varies.
    pub fn matched<'a>(self, sample: &Sample<'a>, held: Held) -> Matched<'a> {
        let own = self.held();
        let (version, firmware) = (held.version && !own.version, held.firmware && !own.firmware);
        // A few days against the same days of another week would be too little to go on.
        let hour_of_week = held.hour_of_week || !self.is_time();
        let held = Held { version, firmware, hour_of_week, ..held };
        sample.matched(held, |row| self.is_after(sample.catalog, row))
    }

    /// The test of each figure in `sample`, if there is enough data for a verdict.
    pub fn tests(self, sample: &Sample, held: Held) -> Vec<Option<Estimate>> {
        let matched = self.matched(sample, held);
        let has_sessions = matched.sides.iter().all(|side| is_enough(sample.catalog, side));
        let test = |figure| {
            let estimate = has_sessions.then(|| sample.test(&matched, figure))??;
            estimate.groups.iter().all(|groups| *groups >= LEAST_GROUPS).then_some(estimate)
        };
        (0..sample.figures.len()).map(test).collect()
    }
}

pub(super) fn is_enough(catalog: &Catalog, rows: &[&Row]) -> bool {
    // Each session stands for at least one, so no more need be counted.
    let some = rows.chunk_by(|a, b| a.session == b.session).take(LEAST_SESSIONS as usize);
    count_sessions(catalog, some.map(|own| own[0])) as f64 >= LEAST_SESSIONS
}

fn common_values(sample: &Sample, label: Label) -> Vec<u32> {
    let (mut sessions, mut last) = (BTreeMap::<u32, u64>::new(), None);
    for row in sample.examples() {
        if last.replace((row.session, row.device)) != Some((row.session, row.device)) {
            *sessions.entry(row.value(sample.catalog, label)).or_default() +=
                count_sessions(sample.catalog, [row]);
        }
    }
    sessions.retain(|value, count| *value != MISSING && *count as f64 >= LEAST_SESSIONS);
    sessions.into_keys().collect()
}

/// Each of `versions` that has enough sessions in `sample`, against the one before it that has.
pub(super) fn releases(sample: &Sample, versions: &[u32]) -> Vec<Factor> {
    let common = common_values(sample, Label::VERSION);
    let ordered: Vec<_> = versions.iter().filter(|version| common.contains(version)).collect();
    ordered.windows(2).map(|pair| Factor::Release { before: *pair[0], after: *pair[1] }).collect()
}

/// The first version of `releases` against the last, if there are several.
pub(super) fn trend(releases: &[Factor]) -> Option<Factor> {
    match *releases {
        [Factor::Release { before, .. }, .., Factor::Release { after, .. }] => {
            Some(Factor::Trend { before, after })
        }
        _ => None,
    }
}

/// Each of the newest firmwares that has enough sessions, against the one before it that has.
pub(super) fn firmware_updates(sample: &Sample) -> Vec<Factor> {
    let name = |firmware: &u32| sample.catalog.text(Label::FIRMWARE, *firmware);
    let mut common = common_values(sample, Label::FIRMWARE);
    common.sort_by(|a, b| order::compare(name(a), name(b)));
    let newest = &common[common.len().saturating_sub(MOST_FIRMWARES)..];
    newest.windows(2).map(|pair| Factor::Firmware { before: pair[0], after: pair[1] }).collect()
}

/// The step or incident that fits any of `figures` best with `held` constant, and the number of
/// periods that it was chosen from.
pub fn best_period(sample: &Sample, held: Held, figures: Range<usize>) -> Option<(Factor, usize)> {
    let days = sample.days(held);
    let all: f64 = days.iter().map(|day| day.weight).sum();
    let scores = |within: &[Day]| -> Vec<f64> {
        let weight: f64 = within.iter().map(|day| day.weight).sum();
        let excess = |figure: usize| within.iter().map(|day| day.excess[figure]).sum::<f64>();
        figures.clone().map(|figure| excess(figure) / (weight * (all - weight)).sqrt()).collect()
    };
    let mut fits = Vec::new();
    for first in 1..days.len() {
        let either_way = scores(&days[first..]).into_iter().map(f64::abs);
        fits.push((Factor::Step(days[first].number), either_way.fold(0.0, f64::max)));
        // An incident is over, and is for the worse.
        for last in (first..days.len() - 1).take(LONGEST_INCIDENT_DAYS) {
            let incident = Factor::Incident { first: days[first].number, last: days[last].number };
            fits.push((incident, scores(&days[first..=last]).into_iter().fold(0.0, f64::max)));
        }
    }
    let (best, _) = fits.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((*best, fits.len()))
}
