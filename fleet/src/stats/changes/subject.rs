//! One population's data, and the comparisons that can be made in it.

use super::{Cause, Cell, Change, Factor, Population, TESTED, Versions};
use crate::model::histogram::Histogram;
use crate::stats::contrast::{self, Estimate, Place, Tally};
use crate::stats::significance::LEAST_SESSIONS;
use std::collections::{BTreeMap, BTreeSet};

/// A search for a step tries this many days at first. More would cost more power than they gain.
const MOST_SPLITS: usize = 7;
const LEAST_TREND_VERSIONS: usize = 3;

/// What is held still in a comparison, beside the strata.
#[derive(Clone, Copy, Default)]
pub struct Held {
    pub version: bool,
    pub firmware: bool,
    pub day: bool,
}

pub struct Test {
    pub factor: Factor,
    /// Its place in [`TESTED`].
    pub percentile: usize,
    pub estimate: Estimate,
    pub p_value: f64,
}

struct Member<'a> {
    cell: &'a Cell,
    /// Whether it has its model's newest firmware or an older one.
    has_newest_firmware: Option<bool>,
    tallies: [Vec<Tally>; TESTED.len()],
}

pub struct Subject<'a> {
    pub population: Population,
    pub tests: Vec<Test>,
    members: Vec<Member<'a>>,
    thresholds: [u16; TESTED.len()],
    versions: Versions,
}

impl<'a> Subject<'a> {
    pub fn new(
        population: Population,
        cells: Vec<&'a Cell>,
        versions: Versions,
        newest_firmware: &BTreeMap<u32, u32>,
    ) -> Self {
        let pooled =
            Histogram::merged(cells.iter().flat_map(|cell| &cell.parts).map(|(_, part)| part));
        let thresholds = TESTED.map(|(_, share)| contrast::threshold(&pooled, share));
        let member = |cell: &'a Cell| {
            let newest = cell.model.and_then(|model| newest_firmware.get(&model));
            Member {
                cell,
                has_newest_firmware: cell
                    .firmware
                    .zip(newest)
                    .filter(|(own, newest)| own <= newest)
                    .map(|(own, newest)| own == *newest),
                tallies: thresholds.map(|first| {
                    contrast::tallies(&cell.parts, first).map(Tally::tempered).collect()
                }),
            }
        };
        let mut subject = Self {
            population,
            tests: Vec::new(),
            members: cells.into_iter().map(member).collect(),
            thresholds,
            versions,
        };
        let days = subject.days();
        let splits: Vec<_> = match days.len() {
            count if count > MOST_SPLITS => {
                (1..=MOST_SPLITS).map(|split| days[split * count / (MOST_SPLITS + 1)]).collect()
            }
            _ => days.into_iter().skip(1).collect(),
        };
        for percentile in 0..TESTED.len() {
            let factors = [Some(Factor::Release), subject.trend(), Some(Factor::Firmware)]
                .into_iter()
                .flatten();
            let mut tests: Vec<_> =
                factors.filter_map(|factor| subject.test(factor, percentile)).collect();
            // The best of several days is that many chances to be wrong.
            let step = subject.best_step(&splits, percentile);
            tests.extend(step.map(|test| Test {
                p_value: (test.p_value * splits.len() as f64).min(1.0),
                ..test
            }));
            subject.tests.extend(tests);
        }
        subject
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.members.iter().map(|member| member.cell)
    }

    pub fn days(&self) -> Vec<u32> {
        self.cells().map(|cell| cell.day).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The versions under comparison that have enough sessions here, oldest first.
    pub fn common_versions(&self) -> Vec<u32> {
        let mut sessions = BTreeMap::<u32, f64>::new();
        self.cells().for_each(|cell| *sessions.entry(cell.version).or_default() += cell.sessions);
        let compared = sessions.range(self.versions.oldest..=self.versions.latest);
        compared
            .filter(|(_, sessions)| sessions.round() >= LEAST_SESSIONS)
            .map(|(version, _)| *version)
            .collect()
    }

    /// The first third of the versions against the last.
    fn trend(&self) -> Option<Factor> {
        let versions = self.common_versions();
        let third = (versions.len() / 3)
            .checked_sub(1)
            .filter(|_| versions.len() >= LEAST_TREND_VERSIONS)?;
        Some(Factor::Trend { early: versions[third], late: versions[versions.len() - 1 - third] })
    }

    /// `None` without enough sessions on both sides.
    pub fn test(&self, factor: Factor, percentile: usize) -> Option<Test> {
        let estimate = self.estimate(factor, Held::default(), percentile)?;
        let is_enough = estimate.sessions.iter().all(|sessions| sessions.round() >= LEAST_SESSIONS);
        is_enough.then(|| Test { factor, percentile, estimate, p_value: estimate.p_value() })
    }

    pub fn best_step(&self, days: &[u32], percentile: usize) -> Option<Test> {
        let tests = days.iter().filter_map(|day| self.test(Factor::Step(*day), percentile));
        tests.max_by(|a, b| a.estimate.score().abs().total_cmp(&b.estimate.score().abs()))
    }

    fn is_after(&self, member: &Member, factor: Factor) -> Option<bool> {
        let (Versions { oldest, latest }, version) = (self.versions, member.cell.version);
        let is_compared = (oldest..=latest).contains(&version);
        match factor {
            Factor::Release => is_compared.then_some(version == latest),
            Factor::Trend { early, late } => {
                (is_compared && (version <= early || version >= late)).then_some(version >= late)
            }
            Factor::Firmware => member.has_newest_firmware,
            Factor::Step(day) => Some(member.cell.day >= day),
        }
    }

    fn placed(
        &self,
        factor: Factor,
        held: Held,
    ) -> impl Iterator<Item = (Place, &Member<'a>)> + Clone {
        self.members.iter().filter_map(move |member| {
            let cell = member.cell;
            let if_held = |is_held, value| if is_held { value } else { 0 };
            let firmware = cell.firmware.unwrap_or(u32::MAX);
            let stratum = [
                cell.stratum,
                if_held(held.version, cell.version),
                if_held(held.firmware, firmware),
                if_held(held.day, cell.day),
            ];
            Some((Place { stratum, is_after: self.is_after(member, factor)? }, member))
        })
    }

    pub fn estimate(&self, factor: Factor, held: Held, percentile: usize) -> Option<Estimate> {
        self.estimate_among(factor, held, percentile, |_| true)
    }

    pub fn estimate_among(
        &self,
        factor: Factor,
        held: Held,
        percentile: usize,
        is_wanted: impl Fn(&Cell) -> bool,
    ) -> Option<Estimate> {
        let wanted = self.placed(factor, held).filter(|(_, member)| is_wanted(member.cell));
        contrast::estimate(
            wanted.map(|(place, member)| {
                (place, member.cell.sessions, &member.tallies[percentile][..])
            }),
        )
    }

    /// The same comparison with every moment of viewing weighed alike, as the percentiles are.
    pub fn estimate_by_time(
        &self,
        factor: Factor,
        held: Held,
        percentile: usize,
        is_wanted: impl Fn(&Cell) -> bool,
    ) -> Option<Estimate> {
        let wanted = self.placed(factor, held).filter(|(_, member)| is_wanted(member.cell));
        let tally =
            |cell: &Cell| contrast::tallies(&cell.parts, self.thresholds[percentile]).collect();
        let tallied: Vec<(_, _, Vec<_>)> = wanted
            .map(|(place, member)| (place, member.cell.sessions, tally(member.cell)))
            .collect();
        contrast::estimate(
            tallied.iter().map(|(place, sessions, tallies)| (*place, *sessions, &tallies[..])),
        )
    }

    pub fn distributions_among(
        &self,
        factor: Factor,
        held: Held,
        is_wanted: impl Fn(&Cell) -> bool + Clone,
    ) -> [Histogram; 2] {
        let wanted = self.placed(factor, held).filter(move |(_, member)| is_wanted(member.cell));
        contrast::standardize(wanted.map(|(place, member)| (place, &member.cell.parts[..])))
    }

    pub fn side(&self, factor: Factor, is_after: bool) -> impl Iterator<Item = &Cell> {
        self.placed(factor, Held::default())
            .filter(move |(place, _)| place.is_after == is_after)
            .map(|(_, member)| member.cell)
    }

    /// Whether `change` says nothing new beside the changes of the models that are already `told`: they are few, and
    /// without them it is gone.
    pub fn is_only_echo_of(&self, told: &[u32], change: &Change) -> bool {
        let models: BTreeSet<_> = self.cells().map(|cell| cell.model).collect();
        let is_told = |model: &Option<u32>| model.is_some_and(|model| told.contains(&model));
        let told_here = models.iter().filter(|model| is_told(model)).count();
        if told_here == 0 || told_here > 1 && told_here * 2 > models.len() {
            return false;
        }
        let percentile =
            TESTED.iter().position(|(name, _)| *name == change.shifts[0].0).unwrap_or(0);
        // The other models may have a change of their own with another cause, which must not count for this one.
        let held = Held {
            version: matches!(change.cause, Cause::Firmware | Cause::Unknown),
            firmware: matches!(change.cause, Cause::App | Cause::Unknown),
            day: false,
        };
        let rest =
            self.estimate_among(change.factor, held, percentile, |cell| !is_told(&cell.model));
        rest.is_none_or(|rest| rest.score() * if change.is_slower() { 1.0 } else { -1.0 } < 3.0)
    }
}
