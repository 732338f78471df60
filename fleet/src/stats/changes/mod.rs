//! Finds the populations whose latency changed, and what the change follows.
//!
//! Three things move in a fleet: the app's version, the firmware and time. Each is first tested alone, where it has the
//! most power. Where a test is a discovery, `diagnosis` holds each still in turn to see which one carries the change.

mod diagnosis;
mod subject;

use super::contrast::Shift;
use super::significance::{LEAST_SESSIONS, LeastEffect};
use crate::model::histogram::Histogram;
use std::collections::{BTreeMap, BTreeSet};
use subject::Subject;

/// The percentiles that are tested, in the order in which they headline an insight.
pub const TESTED: [(&str, f64); 3] = [("p90", 0.9), ("p50", 0.5), ("p99", 0.99)];

/// The data with one value of everything. Labels are numbers here, and `None` where they are missing.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// Its model.
    pub model: Option<u32>,
    /// Its chipset.
    pub chipset: Option<u32>,
    /// What must be alike in a comparison: the model, the screen and so on.
    pub stratum: u32,
    /// Counts from the oldest version.
    pub version: u32,
    /// Greater is newer.
    pub firmware: Option<u32>,
    /// Greater is later.
    pub day: u32,
    /// Its share of sessions, which can span cells: the cells of whole sessions add up to their number.
    pub sessions: f64,
    /// The viewing time that it stands for.
    pub represented_ms: u64,
    /// The clock step to allow for.
    pub clock_step_ms: f64,
    /// The weighted samples of each session group.
    pub parts: Vec<(u8, Histogram)>,
}

/// The clock step to allow for in `cells`: the mean over their sessions.
pub fn clock_step_ms<'a>(cells: impl Iterator<Item = &'a Cell>) -> f64 {
    let (sum, sessions) = cells.fold((0.0, 0.0), |sums, cell| {
        (sums.0 + cell.clock_step_ms * cell.sessions, sums.1 + cell.sessions)
    });
    sum / sessions
}

/// Whose latency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Population {
    /// One model.
    Model(u32),
    /// One chipset.
    Chipset(u32),
    /// The whole fleet.
    All,
}

impl Population {
    /// The cells of each population.
    pub fn divide(cells: &[Cell]) -> BTreeMap<Self, Vec<&Cell>> {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for cell in cells {
            for population in
                [cell.model.map(Self::Model), cell.chipset.map(Self::Chipset), Some(Self::All)]
                    .into_iter()
                    .flatten()
            {
                members.entry(population).or_default().push(cell);
            }
        }
        members
    }
}

/// A way to divide a population into before and after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    /// The latest version against the earlier ones.
    Release,
    /// The versions from `late` on against those up to `early`.
    Trend {
        /// The last of the early versions.
        early: u32,
        /// The first of the late ones.
        late: u32,
    },
    /// Each model's newest firmware against its older ones.
    Firmware,
    /// From this day on against the days before.
    Step(u32),
}

/// What a change follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The app's version, on the same firmware.
    App,
    /// The firmware, on the same version.
    Firmware,
    /// The two moved together, and cannot be told apart.
    Confounded,
    /// Neither.
    Unknown,
}

/// A change that is real and large enough.
#[derive(Clone, Debug)]
pub struct Change {
    /// Whose.
    pub population: Population,
    /// What divides before from after.
    pub factor: Factor,
    /// What it follows.
    pub cause: Cause,
    /// Whether a change in time came gradually. Its day is then the middle of the drift.
    pub is_drift: bool,
    /// Each percentile that changed, in the order of [`TESTED`]. Never empty.
    pub shifts: Vec<(&'static str, Shift)>,
    /// The population's older firmwares, and the newest of each of its models.
    pub firmwares: [BTreeSet<u32>; 2],
    /// The sessions before and after.
    pub sessions: [f64; 2],
    /// The viewing time after.
    pub affected_ms: u64,
}

impl Change {
    /// Whether it is for the worse.
    pub fn is_slower(&self) -> bool {
        self.shifts[0].1.after_ms > self.shifts[0].1.before_ms
    }
}

/// The versions to compare: `latest` against those from `oldest` up to it.
#[derive(Clone, Copy, Debug)]
pub struct Versions {
    /// The first of the earlier ones.
    pub oldest: u32,
    /// The one under test.
    pub latest: u32,
}

/// The tests of every population, before the family that they are part of is complete.
pub struct Tests<'a> {
    subjects: Vec<Subject<'a>>,
}

impl<'a> Tests<'a> {
    /// Runs them.
    pub fn run(cells: &'a [Cell], versions: Versions) -> Self {
        // A firmware that a handful of sets have would hide the one that the rest have just got.
        let mut sessions = BTreeMap::<_, f64>::new();
        cells.iter().for_each(|cell| {
            *sessions.entry((cell.model, cell.firmware)).or_default() += cell.sessions
        });
        let common =
            sessions.into_iter().filter(|(_, sessions)| sessions.round() >= LEAST_SESSIONS);
        let mut newest: BTreeMap<_, _> =
            common.filter_map(|((model, firmware), _)| Some((model?, firmware?))).collect();
        let is_older = |cell: &&Cell| {
            cell.model
                .and_then(|model| newest.get(&model))
                .zip(cell.firmware)
                .is_some_and(|(newest, own)| own < *newest)
        };
        let updated: BTreeSet<_> =
            cells.iter().filter(is_older).filter_map(|cell| cell.model).collect();
        newest.retain(|model, _| updated.contains(model));
        let subjects = Population::divide(cells)
            .into_iter()
            .map(|(population, cells)| Subject::new(population, cells, versions, &newest));
        Self { subjects: subjects.collect() }
    }

    /// Their p-values.
    pub fn p_values(&self) -> impl Iterator<Item = f64> {
        self.subjects.iter().flat_map(|subject| &subject.tests).map(|test| test.p_value)
    }

    /// The populations in which the latest version could not be judged for want of sessions.
    pub fn too_small(&self) -> impl Iterator<Item = Population> {
        let is_untested =
            |subject: &&Subject| subject.tests.iter().all(|test| test.factor != Factor::Release);
        self.subjects.iter().filter(is_untested).map(|subject| subject.population)
    }

    /// The changes, given the greatest p-value that is a discovery.
    pub fn changes(&self, discovery_limit: f64, least: LeastEffect) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        // Models come first.
        for subject in &self.subjects {
            for change in diagnosis::diagnose(subject, discovery_limit, least) {
                let told: Vec<_> = changes
                    .iter()
                    .filter(|other| {
                        other.is_slower() == change.is_slower() && other.cause == change.cause
                    })
                    .filter_map(|other| {
                        if let Population::Model(model) = other.population {
                            Some(model)
                        } else {
                            None
                        }
                    })
                    .collect();
                if matches!(subject.population, Population::Model(_))
                    || !subject.is_only_echo_of(&told, &change)
                {
                    changes.push(change);
                }
            }
        }
        changes
    }
}
