//! The one definition of like for like.
//!
//! Rows are sorted into strata, such as one family on one screen in the first quarter of an hour on
//! a weekday. Only strata that both sides have are compared, so a shift in the mix is no
//! difference.

use super::alike::{Alike, Held};
use super::sides::{LEAST_KEPT_SHARE, Sided, Totals, information, sizes, sum, totals};
use super::time_match::TimeMatch;
use crate::model::record::SESSION_GROUPS;
use crate::stats::table::{Catalog, Label, MISSING, Row};
use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};
use std::hash::{BuildHasher, Hash, Hasher};
use std::iter::repeat_n;
use std::ops::Range;

/// Contexts with less of the time than this, such as screens with an id in their name, are
/// compared as one.
const RARE_CONTEXT_SHARE: f64 = 0.002;
/// A context has no counterpart if its share of the time is so many times greater on one side.
const ONE_SIDED_FACTOR: f64 = 20.0;
/// A gate compares hardware that has less of the time than this, and a firmware that the other side
/// lacks, with any firmware. On a long tail, much of the time is on such.
const RARE_DEVICE_SHARE: f64 = 0.005;
/// Twice what each has if all are used alike.
const MOST_COHORT_SHARE: f64 = 2.0 / SESSION_GROUPS as f64;
const OTHER_CONTEXTS: u64 = 0;

/// Two sides in strata.
pub struct Matched<'a> {
    /// In the order of stratum, group, model and session.
    members: Vec<Sided<'a>>,
    /// Where the strata that both sides have are among them.
    shared: Vec<Range<usize>>,
    /// Above the number of every member's session.
    pub(super) session_count: usize,
    /// Whether a set is compared only with those of its model and cohort, and so in part with itself.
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

/// `members` in the order of stratum, group, model and position.
fn in_strata<'a>(members: &[Sided<'a>]) -> Vec<Sided<'a>> {
    // Numbers sort several times quicker than the members themselves.
    let key = |(member, position): (&Sided, u32)| {
        let set = u32::from(member.group) << 24 | member.model;
        u128::from(member.stratum) << 64 | u128::from(set) << 32 | u128::from(position)
    };
    let mut keys: Vec<_> = members.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| members[key as u32 as usize]).collect()
}

impl<'a> Matched<'a> {
    /// Matches `members`, which are in the order of their series.
    pub(super) fn new(
        catalog: &Catalog,
        mut members: Vec<Sided<'a>>,
        alike: &Alike,
        held: Held,
    ) -> Self {
        let session_count = members.last().map_or(0, |last| last.session as usize + 1);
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
            member.has_common_context = common.contains(&context);
            let context = if member.has_common_context { context } else { OTHER_CONTEXTS };
            let slot = if held.day || alike.day { day } else { time.slot(row.hour) };
            let in_incident = held.incident.map(|(first, last)| (first..=last).contains(&day));
            let side = holds_sides && catalog.device(row.device).is_candidate;
            member.stratum = FxBuildHasher.hash_one((device, context, slot, in_incident, side));
        }

        let mut matched = Self {
            members: in_strata(&members),
            shared: Vec::new(),
            session_count,
            is_paired: false,
            sides: Default::default(),
            labels,
            has_age,
            time,
            without_context,
            left_out,
        };
        matched.find_shared_strata();
        let mut is_shared = vec![false; members.last().map_or(0, |last| last.index as usize + 1)];
        matched.strata().flatten().for_each(|member| is_shared[member.index as usize] = true);
        for member in members.iter().filter(|member| is_shared[member.index as usize]) {
            matched.sides[usize::from(member.is_after)].push(member.row);
        }
        if alike.cohort {
            matched.pair_cohorts(catalog);
        }
        matched
    }

    /// Sets differ more from each other than from themselves, so pairing them makes a test sharper.
    fn pair_cohorts(&mut self, catalog: &Catalog) {
        if self.members.iter().any(|member| catalog.device(member.row.device).has_cohort) {
            let kept = |matched: &Self| -> f64 {
                matched.all_strata().map(|stratum| information(sizes(stratum))).sum()
            };
            let unpaired = kept(self);
            self.is_paired = true;
            self.is_paired = kept(self) >= LEAST_KEPT_SHARE * unpaired;
        }
        if self.is_paired {
            self.find_shared_strata();
            self.limit_heavy_cohorts();
        }
    }

    /// Keeps the few sets that are used most from deciding a test. The heaviest cohort is also the
    /// likeliest to be two sets, of which one has updated.
    fn limit_heavy_cohorts(&mut self) {
        let mut weights = [0.0; SESSION_GROUPS];
        for stratum in self.strata() {
            weights[usize::from(stratum[0].group)] += information(sizes(stratum));
        }
        let most = MOST_COHORT_SHARE * weights.iter().sum::<f64>();
        for member in &mut self.members {
            member.test_weight *= (most / weights[usize::from(member.group)]).min(1.0) as f32;
        }
    }

    /// Every stratum, also those that only one side has.
    pub(super) fn all_strata(&self) -> impl Iterator<Item = &[Sided<'a>]> {
        let is_same_set = |a: &Sided, b: &Sided| (a.group, a.model) == (b.group, b.model);
        self.members
            .chunk_by(move |a, b| a.stratum == b.stratum && (!self.is_paired || is_same_set(a, b)))
    }

    /// The rows that are compared without their context, in the order of their series.
    pub fn rows_without_context(&self) -> Vec<&'a Row> {
        let mut own: Vec<_> = self.members.iter().filter(|each| !each.has_common_context).collect();
        own.sort_unstable_by_key(|member| member.index);
        own.into_iter().map(|member| member.row).collect()
    }

    /// The strata that both sides have.
    pub(super) fn strata(&self) -> impl Iterator<Item = &[Sided<'a>]> {
        self.shared.iter().map(|stratum| &self.members[stratum.clone()])
    }

    fn find_shared_strata(&mut self) {
        let (mut shared, mut end) = (Vec::new(), 0);
        for stratum in self.all_strata() {
            end += stratum.len();
            if stratum.iter().any(|member| member.is_after != stratum[0].is_after) {
                shared.push(end - stratum.len()..end);
            }
        }
        self.shared = shared;
    }
}
