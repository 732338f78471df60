//! The running counts of one group: all its figures but the histograms.

use super::blocks::columns::{Block, WindowRow};
use super::keys::Run;
use crate::model::group::{Group, LagTimes, Losses};
use crate::model::histogram::bucket_of;
use rustc_hash::FxHashSet;

/// What a session did in a group, as bits.
type Facts = u8;
/// It is one of [`Group::sessions`].
const BELONGS: Facts = 1;
const HAS_HANG: Facts = 1 << 1;
const HAS_GAP: Facts = 1 << 2;
/// Its report of an unclean exit lies here.
const HAS_EXIT: Facts = 1 << 3;
/// And that names a context.
const HAS_EXIT_IN_CONTEXT: Facts = 1 << 4;

#[derive(Default)]
pub struct Tally {
    /// The figures that are plain sums.
    group: Group,
    /// Samples by the bucket of their clock's step.
    clock_steps: Vec<(u16, u64)>,
    /// A session can occur more than once.
    sessions: Vec<(u64, Facts)>,
}

impl Tally {
    /// Adds a run that has so many `samples`. `is_whole` says that no context is asked about.
    pub fn add(&mut self, block: &Block, run: &Run, samples: u64, is_whole: bool) {
        let (group, window) = (&mut self.group, &block.windows[run.window]);
        let mut lag = LagTimes::default();
        block.slices[run.slices.clone()].iter().for_each(|slice| lag.add(slice.lag));
        group.lag.add(lag);
        if is_whole {
            group.losses.add(Losses::of(&window.dropped));
            if let Some(errors) = window.errors.filter(|_| !window.is_unclean) {
                group.errors += u64::from(errors);
                group.error_time_ms += window.duration_ms;
            }
        }
        let has_samples = samples > 0;
        group.samples += samples;
        group.has_cohortless |= has_samples && window.cohort.is_none();
        group.has_sessionless |= has_samples && window.is_sessionless;
        group.has_synthetic |= window.is_synthetic && (has_samples || window.is_unclean);
        if window.is_sessionless {
            return;
        }
        let bit = |fact: Facts, holds: bool| if holds { fact } else { 0 };
        let facts =
            bit(BELONGS, has_samples || window.is_unclean && (is_whole || run.is_in_context))
                | bit(HAS_HANG, lag.hang_ms > 0)
                | bit(HAS_GAP, is_whole && window.dropped.gap > 0)
                | bit(HAS_EXIT, window.is_unclean)
                | bit(HAS_EXIT_IN_CONTEXT, window.is_unclean && run.is_in_context);
        match self.sessions.last_mut() {
            Some((last, earlier)) if *last == window.session => *earlier |= facts,
            _ => self.sessions.push((window.session, facts)),
        }
    }

    pub fn add_clock_step(&mut self, window: &WindowRow, samples: u64) {
        // A fleet has only a few.
        let step = bucket_of(window.clock_step_micros);
        match self.clock_steps.iter_mut().find(|(known, _)| *known == step) {
            Some((_, sum)) => *sum += samples,
            None => self.clock_steps.push((step, samples)),
        }
    }

    pub fn merge(&mut self, other: Self) {
        let group = &mut self.group;
        group.samples += other.group.samples;
        group.lag.add(other.group.lag);
        group.losses.add(other.group.losses);
        group.errors += other.group.errors;
        group.error_time_ms += other.group.error_time_ms;
        group.has_sessionless |= other.group.has_sessionless;
        group.has_cohortless |= other.group.has_cohortless;
        group.has_synthetic |= other.group.has_synthetic;
        self.clock_steps.extend(other.clock_steps);
        self.sessions.extend(other.sessions);
    }

    /// `unclean` has the sessions that count as such wherever they are seen.
    pub fn finish(mut self, unclean: &FxHashSet<u64>) -> Group {
        let mut group = self.group;
        group.clock_steps = self.clock_steps.into_iter().collect();
        self.sessions.sort_unstable_by_key(|(session, _)| *session);
        for sightings in self.sessions.chunk_by(|a, b| a.0 == b.0) {
            let facts = sightings.iter().fold(0, |all, (_, facts)| all | facts);
            let has = |wanted: Facts| facts & wanted == wanted;
            let is_unclean = has(HAS_EXIT_IN_CONTEXT) || unclean.contains(&sightings[0].0);
            group.all_sessions += 1;
            group.sessions += u64::from(has(BELONGS));
            group.sessions_with_hang += u64::from(has(BELONGS | HAS_HANG));
            group.sessions_with_gap += u64::from(has(HAS_GAP));
            group.unclean_sessions += u64::from(is_unclean);
            group.unclean_exits += u64::from(has(HAS_EXIT));
        }
        group
    }
}
