//! The one definition of like for like.
//!
//! Rows are sorted into strata, such as one family on one screen in the first quarter of an hour on
//! a weekday. Only strata that both sides have are compared, so a shift in the mix is no difference.

use crate::model::query::{Dimension, comparable_within};
use crate::stats::table::{Catalog, Label, MISSING, Measure, Row};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use std::hash::{BuildHasher, Hash, Hasher};

/// A finer match is taken if it keeps this share of the information that a coarser one has.
const LEAST_KEPT_SHARE: f64 = 0.25;
/// Contexts with less of the time than this, such as screens with an id in their name, are
/// compared as one.
const RARE_CONTEXT_SHARE: f64 = 0.002;
/// A context has no counterpart if its share of the time is so many times greater on one side.
const ONE_SIDED_FACTOR: f64 = 20.0;
const OTHER_CONTEXTS: u64 = 0;
const HOURS_PER_BLOCK: u32 = 6;
const HOURS_PER_WEEK: u32 = 7 * 24;

/// What must be alike in every comparison of one analysis.
#[derive(Clone, Debug)]
pub struct Alike {
    /// The device's and the context's.
    pub labels: Vec<Label>,
    /// Whether the band of the session's age must be.
    pub age: bool,
    /// Whether the time of the week must be.
    pub time_of_week: bool,
    /// Whether even the day must be.
    pub day: bool,
}

impl Alike {
    /// The app, the hardware, the session's age, the time of the week, and `further` dimensions.
    pub fn new(catalog: &Catalog, measure: Measure, further: &[Dimension]) -> Self {
        let within = match measure {
            Measure::Latency(signal) => comparable_within(signal),
            // The browser decides what kind of evidence there is.
            Measure::Blocked => vec![Dimension::named("browser")],
            _ => Vec::new(),
        };
        let always =
            [Label::APP, Label::ENV, Label::PLATFORM, Label::CHIPSET, Label::FAMILY, Label::BOOT];
        let given = further.iter().chain(&within).filter_map(|each| catalog.label(&each.0));
        let day = further.iter().any(|dimension| dimension.0 == "day");
        Self {
            labels: always.into_iter().chain(given).collect(),
            age: true,
            time_of_week: true,
            day,
        }
    }
}

/// The possible causes of a change that one comparison holds constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Held {
    /// The app's version, or whatever else divides a gate's two sides.
    pub version: bool,
    /// The firmware, and the browser that comes with it.
    pub firmware: bool,
    /// The day.
    pub day: bool,
    /// The first and the last day of an incident, which are compared only among themselves.
    pub incident: Option<(u32, u32)>,
}

impl Held {
    /// What either holds.
    pub fn and(self, other: Self) -> Self {
        Self {
            version: self.version || other.version,
            firmware: self.firmware || other.firmware,
            day: self.day || other.day,
            incident: self.incident.or(other.incident),
        }
    }
}

/// How the two sides' times were made alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeMatch {
    /// They ran side by side. Weekends are compared with weekends.
    SideBySide,
    /// One followed the other, so the same hours of different weeks are compared.
    SameHoursOfWeek,
    /// There is no such week, so only weekends and weekdays are kept apart.
    SameKindOfDay,
    /// One side has only weekends, and the other only weekdays.
    Unmatched,
}

impl TimeMatch {
    fn slot(self, row: &Row) -> u32 {
        match self {
            Self::SideBySide | Self::SameKindOfDay => is_weekend(row.day()).into(),
            Self::SameHoursOfWeek => row.hour % HOURS_PER_WEEK / HOURS_PER_BLOCK,
            Self::Unmatched => 0,
        }
    }

    fn choose(sided: &[Sided]) -> Self {
        let overlaps = |slot: &dyn Fn(&Row) -> u32| {
            let slots = totals(sided, |row| slot(row).into());
            let kept: f64 = slots.values().map(|sides| information(*sides)).sum();
            kept >= LEAST_KEPT_SHARE * information(sum(slots.values()))
        };
        if overlaps(&Row::day) {
            return Self::SideBySide;
        }
        let mut coarser = [Self::SameHoursOfWeek, Self::SameKindOfDay].into_iter();
        coarser.find(|level| overlaps(&|row| level.slot(row))).unwrap_or(Self::Unmatched)
    }
}

/// The first day of 1970 was a Thursday.
fn is_weekend(day: u32) -> bool {
    matches!(day % 7, 2 | 3)
}

/// A row on one of two sides.
#[derive(Clone, Copy)]
pub(super) struct Sided<'a> {
    pub row: &'a Row,
    /// Its position among the rows that were given.
    pub index: u32,
    pub is_after: bool,
    stratum: u64,
}

/// Two sides in strata.
pub struct Matched<'a> {
    /// In the order of stratum, group and session.
    members: Vec<Sided<'a>>,
    /// Whether a set is compared only with its own cohort, and so in part with itself.
    is_paired: bool,
    /// The rows of each side that have a counterpart, in the order of their series.
    pub sides: [Vec<&'a Row>; 2],
    /// The labels that were held alike.
    pub labels: Vec<Label>,
    /// Whether the band of the age was.
    pub has_age: bool,
    /// How the times were.
    pub time: TimeMatch,
    /// The share of the later side whose context the earlier side lacks. It is compared with the
    /// earlier side's time that has no counterpart either, if there is any.
    pub without_context: f64,
    /// The share of the later side on hardware, or at an age, that the earlier side lacks.
    pub left_out: f64,
}

/// What two sides of these sizes can tell: Mantel and Haenszel's weight of a stratum.
pub(super) fn information([before, after]: [f64; 2]) -> f64 {
    if before > 0.0 && after > 0.0 { before * after / (before + after) } else { 0.0 }
}

fn sum<'a>(parts: impl IntoIterator<Item = &'a [f64; 2]>) -> [f64; 2] {
    parts.into_iter().fold([0.0; 2], |all, part| [all[0] + part[0], all[1] + part[1]])
}

fn weight(row: &Row) -> f64 {
    f64::from(row.whole * row.weight)
}

/// The weight of each side under each key.
fn totals(sided: &[Sided], key: impl Fn(&Row) -> u64) -> FxHashMap<u64, [f64; 2]> {
    let mut totals = FxHashMap::<_, [f64; 2]>::default();
    for member in sided {
        totals.entry(key(member.row)).or_default()[usize::from(member.is_after)] +=
            weight(member.row);
    }
    totals
}

pub(super) fn sizes(members: &[Sided]) -> [f64; 2] {
    let mut sizes = [0.0; 2];
    members.iter().for_each(|member| sizes[usize::from(member.is_after)] += weight(member.row));
    sizes
}

fn hash_of_values(catalog: &Catalog, labels: &[Label], row: &Row) -> u64 {
    let mut hasher = FxHasher::default();
    labels.iter().for_each(|label| (row.value(catalog, *label) + 1).hash(&mut hasher));
    hasher.finish()
}

/// Whether each side that has rows has one for which `has` holds.
fn is_on_both_sides(sided: &[Sided], has: impl Fn(&Row) -> bool) -> bool {
    [false, true].into_iter().all(|is_after| {
        let mut side = sided.iter().filter(|member| member.is_after == is_after).peekable();
        side.peek().is_none() || side.any(|member| has(member.row))
    })
}

/// The contexts that are compared one by one, and the share of the later side that has none of the
/// earlier side's.
fn common_contexts(totals: &FxHashMap<u64, [f64; 2]>) -> (FxHashSet<u64>, f64) {
    let all = sum(totals.values());
    let (mut common, mut without_counterpart) = (FxHashSet::default(), 0.0);
    for (context, sides) in totals {
        let [before, after] = [0, 1].map(|side| sides[side] / all[side]);
        if after > ONE_SIDED_FACTOR * before {
            without_counterpart += after;
        }
        let is_one_sided = before.max(after) > ONE_SIDED_FACTOR * before.min(after);
        if !is_one_sided && before.max(after) >= RARE_CONTEXT_SHARE {
            common.insert(*context);
        }
    }
    (common, without_counterpart)
}

impl<'a> Matched<'a> {
    /// Matches the rows for which `is_after` has an answer.
    pub(super) fn new(
        catalog: &Catalog,
        rows: &[&'a Row],
        alike: &Alike,
        held: Held,
        is_after: impl Fn(&Row) -> Option<bool>,
    ) -> Self {
        let place = |(row, index): (&&'a Row, u32)| {
            Some(Sided { row, index, is_after: is_after(row)?, stratum: 0 })
        };
        let mut members: Vec<_> = rows.iter().zip(0..).filter_map(place).collect();
        let has = |label| move |row: &Row| row.value(catalog, label) != MISSING;

        // Older probes did not measure the boot, so there its time is missing and not just unnamed.
        if !is_on_both_sides(&members, has(Label::BOOT)) {
            members.retain(|member| !has(Label::BOOT)(member.row));
        }
        // A label that a release introduced or dropped would leave the sides nothing in common.
        let mut labels = alike.labels.clone();
        labels.extend(held.version.then_some(Label::VERSION));
        labels.extend([Label::FIRMWARE, Label::BROWSER].iter().filter(|_| held.firmware));
        labels.sort();
        labels.dedup();
        labels.retain(|label| is_on_both_sides(&members, has(*label)));
        let has_age = alike.age && is_on_both_sides(&members, |row| row.age.is_some());

        let (of_device, of_context) =
            labels.split_at(labels.partition_point(|label| matches!(label, Label::Device(_))));
        let device = |row: &Row| {
            let age = row.age.filter(|_| has_age);
            FxBuildHasher.hash_one((hash_of_values(catalog, of_device, row), age))
        };
        let context = |row: &Row| hash_of_values(catalog, of_context, row);
        let (common, without_context) = common_contexts(&totals(&members, context));
        let devices = totals(&members, device);
        let unmatched = sum(devices.values().filter(|[before, _]| *before == 0.0));
        let left_out = unmatched[1] / sum(devices.values())[1];

        let time =
            if alike.time_of_week { TimeMatch::choose(&members) } else { TimeMatch::Unmatched };
        for member in &mut members {
            let row = member.row;
            let context = Some(context(row)).filter(|own| common.contains(own));
            let slot = if held.day || alike.day { row.day() } else { time.slot(row) };
            let in_incident =
                held.incident.map(|(first, last)| (first..=last).contains(&row.day()));
            let context = context.unwrap_or(OTHER_CONTEXTS);
            let side = held.version && catalog.device(row.device).is_candidate;
            member.stratum =
                FxBuildHasher.hash_one((device(row), context, slot, in_incident, side));
        }
        members.sort_unstable_by_key(|member| (member.stratum, member.row.group, member.index));

        let sides = Default::default();
        let mut matched = Self {
            members,
            is_paired: false,
            sides,
            labels,
            has_age,
            time,
            without_context,
            left_out,
        };
        let mut side_of = vec![None; rows.len()];
        for member in matched.strata().flatten() {
            side_of[member.index as usize] = Some(member.is_after);
        }
        for (row, side) in rows.iter().zip(side_of) {
            side.into_iter().for_each(|is_after| matched.sides[usize::from(is_after)].push(row));
        }
        matched.pair_cohorts(catalog);
        matched
    }

    /// Sets differ more from each other than from themselves, so pairing them makes a test sharper.
    /// It also keeps the few sets that are used most from deciding it.
    fn pair_cohorts(&mut self, catalog: &Catalog) {
        if self.members.iter().any(|member| catalog.device(member.row.device).has_cohort) {
            let kept = |matched: &Self| -> f64 {
                matched.all_strata().map(|stratum| information(sizes(stratum))).sum()
            };
            let unpaired = kept(self);
            self.is_paired = true;
            self.is_paired = kept(self) >= LEAST_KEPT_SHARE * unpaired;
        }
    }

    /// Every stratum, also those that only one side has.
    pub(super) fn all_strata(&self) -> impl Iterator<Item = &[Sided<'a>]> {
        self.members.chunk_by(|a, b| {
            a.stratum == b.stratum && (!self.is_paired || a.row.group == b.row.group)
        })
    }

    /// The strata that both sides have.
    pub(super) fn strata(&self) -> impl Iterator<Item = &[Sided<'a>]> {
        let has_both = |all: &&[Sided]| all.iter().any(|each| each.is_after != all[0].is_after);
        self.all_strata().filter(has_both)
    }
}
