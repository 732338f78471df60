//! The one definition of like for like.
//!
//! Rows are sorted into strata, such as one family on one screen in the first quarter of an hour on
//! a weekday. Only strata that both sides have are compared, so a shift in the mix is no
//! difference.

use crate::model::query::{Dimension, comparable_within};
use crate::stats::table::{Catalog, Label, MISSING, Measure, Row};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use std::hash::{BuildHasher, Hash, Hasher};
use std::iter::repeat_n;

/// A finer match is taken if it keeps this share of the information that a coarser one has.
const LEAST_KEPT_SHARE: f64 = 0.25;
/// Contexts with less of the time than this, such as screens with an id in their name, are
/// compared as one.
const RARE_CONTEXT_SHARE: f64 = 0.002;
/// A context has no counterpart if its share of the time is so many times greater on one side.
const ONE_SIDED_FACTOR: f64 = 20.0;
/// A gate compares hardware that has less of the time than this, and a firmware that the other side
/// lacks, with any firmware. On a long tail, much of the time is on such.
const RARE_DEVICE_SHARE: f64 = 0.005;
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
    /// Whether the cohort must be, where that leaves enough to compare.
    pub cohort: bool,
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
        // Sets differ far more in speed than in how often they fail, so only speed is worth
        // pairing.
        let cohort = matches!(measure, Measure::Latency(_) | Measure::Blocked);
        let labels = always.into_iter().chain(given).collect();
        Self { labels, age: true, time_of_week: true, day, cohort }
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
    /// The hour of the week, if the sides did not run side by side and both have it.
    pub hour_of_week: bool,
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
            hour_of_week: self.hour_of_week || other.hour_of_week,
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
    fn slot(self, hour: u32) -> u32 {
        match self {
            Self::SideBySide | Self::SameKindOfDay => is_weekend(hour / 24).into(),
            Self::SameHoursOfWeek => hour % HOURS_PER_WEEK / HOURS_PER_BLOCK,
            Self::Unmatched => 0,
        }
    }

    /// From the weight that each side has in each hour.
    fn choose(hours: &Totals, held: Held) -> Self {
        let overlaps = |slot: &dyn Fn(u32) -> u32| {
            let mut slots = Totals::default();
            hours
                .iter()
                .for_each(|(hour, sides)| add(&mut slots, slot(*hour as u32).into(), *sides));
            let kept: f64 = slots.values().map(|sides| information(*sides)).sum();
            kept >= LEAST_KEPT_SHARE * information(sum(slots.values()))
        };
        if overlaps(&|hour| hour / 24) {
            return Self::SideBySide;
        }
        let coarser = held.hour_of_week.then_some(Self::SameHoursOfWeek).into_iter();
        let mut coarser = coarser.chain([Self::SameKindOfDay]);
        coarser.find(|level| overlaps(&|hour| level.slot(hour))).unwrap_or(Self::Unmatched)
    }
}

/// The first day of 1970 was a Thursday.
fn is_weekend(day: u32) -> bool {
    matches!(day % 7, 2 | 3)
}

/// A row on one of two sides. It has copies of what a test reads, since strata scatter the rows.
#[derive(Clone, Copy)]
pub(super) struct Sided<'a> {
    pub row: &'a Row,
    /// Its position among the rows that were given.
    pub index: u32,
    /// The position of its session's first row.
    pub session: u32,
    pub is_after: bool,
    pub group: u8,
    pub whole: f32,
    pub weight: f32,
    pub test_weight: f32,
    stratum: u64,
}

/// The weight of each side under each key.
type Totals = FxHashMap<u64, [f64; 2]>;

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

fn add(totals: &mut Totals, key: u64, sides: [f64; 2]) {
    let total = totals.entry(key).or_default();
    *total = sum([&*total, &sides]);
}

/// The weight of each side.
pub(super) fn sizes(members: &[Sided]) -> [f64; 2] {
    let mut sizes = [0.0; 2];
    for member in members {
        sizes[usize::from(member.is_after)] += f64::from(member.whole * member.weight);
    }
    sizes
}

/// The rows for which `is_after` has an answer.
fn place<'a>(rows: &[&'a Row], is_after: impl Fn(&Row) -> Option<bool>) -> Vec<Sided<'a>> {
    let (mut members, mut session) = (Vec::new(), 0);
    for (&row, index) in rows.iter().zip(0..) {
        let Row { group, whole, weight, test_weight, .. } = *row;
        if row.session != rows[session as usize].session {
            session = index;
        }
        members.extend(is_after(row).map(|is_after| Sided {
            row,
            index,
            session,
            is_after,
            group,
            whole,
            weight,
            test_weight,
            stratum: 0,
        }));
    }
    members
}

/// The labels that both sides must share. One that a release introduced or dropped would leave them
/// nothing in common, so it is not among them.
fn shared_labels(catalog: &Catalog, members: &[Sided], alike: &Alike, held: Held) -> Vec<Label> {
    let mut labels = alike.labels.clone();
    labels.extend(held.version.then_some(Label::VERSION));
    labels.extend([Label::FIRMWARE, Label::BROWSER].iter().filter(|_| held.firmware));
    labels.sort();
    labels.dedup();
    let has = |label, row: &Row| row.value(catalog, label) != MISSING;
    labels.retain(|label| catalog.has(*label) && is_on_both_sides(members, |row| has(*label, row)));
    labels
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
fn common_contexts(totals: &Totals) -> (FxHashSet<u64>, f64) {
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

/// The weight of each side under each of `keys`, which has one for each member.
fn totals(members: &[Sided], keys: &[u64]) -> Totals {
    let mut totals = Totals::default();
    // The rows of a session mostly have the same key.
    let mut rest = members;
    for same in keys.chunk_by(|a, b| a == b) {
        add(&mut totals, same[0], sizes(rest.split_off(..same.len()).unwrap_or_default()));
    }
    totals
}

/// Hashes of what each member must share with its counterparts.
#[derive(Default)]
struct Keys {
    /// Its labels but the firmware, and its age.
    hardware: Vec<u64>,
    /// With the firmware, if that is held.
    with_firmware: Vec<u64>,
    contexts: Vec<u64>,
}

impl Keys {
    fn new(catalog: &Catalog, members: &[Sided], labels: &[Label], has_age: bool) -> Self {
        let (of_context, of_device): (Vec<_>, Vec<_>) =
            labels.iter().partition(|label| matches!(label, Label::Context(_)));
        let (firmware, of_hardware): (Vec<_>, Vec<_>) =
            of_device.iter().partition(|label| **label == Label::FIRMWARE);
        let mut keys = Self::default();
        for same in members.chunk_by(|a, b| (a.row.device, a.row.age) == (b.row.device, b.row.age))
        {
            let row = same[0].row;
            let [hardware, firmware] =
                [&of_hardware, &firmware].map(|own| hash_of_values(catalog, own, row));
            let hardware = FxBuildHasher.hash_one((hardware, row.age.filter(|_| has_age)));
            keys.hardware.extend(repeat_n(hardware, same.len()));
            keys.with_firmware
                .extend(repeat_n(FxBuildHasher.hash_one((hardware, firmware)), same.len()));
        }
        keys.contexts
            .extend(members.iter().map(|each| hash_of_values(catalog, &of_context, each.row)));
        keys
    }

    /// The key of each member's device, and the share of the later side that has no counterpart.
    fn devices(&self, members: &[Sided], folds_tail: bool) -> (Vec<u64>, f64) {
        let exact = totals(members, &self.with_firmware);
        let all = sum(exact.values());
        let left_out =
            |totals: &Totals| sum(totals.values().filter(|[before, _]| *before == 0.0))[1] / all[1];
        if !folds_tail {
            return (self.with_firmware.clone(), left_out(&exact));
        }
        let is_rare_and_alone = |key| match exact[key] {
            [0.0, after] => after < RARE_DEVICE_SHARE * all[1],
            [before, 0.0] => before < RARE_DEVICE_SHARE * all[0] && all[1] > 0.0,
            _ => false,
        };
        let choose =
            |(exact, loose): (_, &u64)| if is_rare_and_alone(exact) { *loose } else { *exact };
        let keys: Vec<_> = self.with_firmware.iter().zip(&self.hardware).map(choose).collect();
        let left_out = left_out(&totals(members, &keys));
        (keys, left_out)
    }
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
        let mut members = place(rows, is_after);
        // Older probes did not measure the boot, so there its time is missing and not just unnamed.
        let is_boot = |row: &Row| row.value(catalog, Label::BOOT) != MISSING;
        if catalog.has(Label::BOOT) && !is_on_both_sides(&members, is_boot) {
            members.retain(|member| !is_boot(member.row));
        }
        let labels = shared_labels(catalog, &members, alike, held);
        let has_age = alike.age && is_on_both_sides(&members, |row| row.age.is_some());
        let keys = Keys::new(catalog, &members, &labels, has_age);
        let (devices, left_out) = keys.devices(&members, alike.labels.contains(&Label::FIRMWARE));
        let (common, without_context) = common_contexts(&totals(&members, &keys.contexts));
        let hours: Vec<_> = members.iter().map(|member| member.row.hour.into()).collect();
        let time = if alike.time_of_week {
            TimeMatch::choose(&totals(&members, &hours), held)
        } else {
            TimeMatch::Unmatched
        };

        let holds_sides = held.version && catalog.has_candidates();
        for (member, (device, context)) in
            members.iter_mut().zip(devices.into_iter().zip(keys.contexts))
        {
            let (row, day) = (member.row, member.row.day());
            let context = if common.contains(&context) { context } else { OTHER_CONTEXTS };
            let slot = if held.day || alike.day { day } else { time.slot(row.hour) };
            let in_incident = held.incident.map(|(first, last)| (first..=last).contains(&day));
            let side = holds_sides && catalog.device(row.device).is_candidate;
            member.stratum = FxBuildHasher.hash_one((device, context, slot, in_incident, side));
        }
        members.sort_unstable_by_key(|member| (member.stratum, member.group, member.index));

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
        if alike.cohort {
            matched.pair_cohorts(catalog);
        }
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
        self.members
            .chunk_by(|a, b| a.stratum == b.stratum && (!self.is_paired || a.group == b.group))
    }

    /// The strata that both sides have.
    pub(super) fn strata(&self) -> impl Iterator<Item = &[Sided<'a>]> {
        let has_both = |all: &&[Sided]| all.iter().any(|each| each.is_after != all[0].is_after);
        self.all_strata().filter(has_both)
    }
}
