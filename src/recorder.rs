//! Takes finished measurements into the window, holding back those that may turn out to be a
//! suspension.
//!
//! A process that wakes from standby can run its overdue timers before it is told that it was
//! hidden. So a long sample waits a moment for that news before it counts.

use crate::contexts::{Contexts, Slot};
use crate::counts::{Counts, Sample};
use crate::tier::TierJudge;
use crate::{Host, Millis, Wake};
use loopscope_summary::{BUSY_MICROS, Signal};

/// Timers have whole milliseconds, so finer steps of `lag` would only make summaries longer.
const LAG_STEPS_PER_MS: f64 = 10.0;
const SUSPECT_WAIT: Millis = Millis(1000.0);
pub(crate) const SETTLE_DELAY: Millis = Millis(25.0);
/// Bounds memory. Even at the densest sampling, only a freeze that has its evidence gives so many.
const MAX_HELD: usize = 4096;

/// A measurement under way.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch {
    pub since: Millis,
    /// The context that was current at `since`.
    pub slot: Slot,
}

pub(crate) struct Recorder<C> {
    pub contexts: Contexts<C>,
    pub counts: Counts,
    pub judge: TierJudge,
    pub held: Vec<Sample>,
    /// When the earliest of `held` began: never, if there is none.
    pub held_since: Millis,
    /// The start and length of the longest stall that the host has not heard of.
    stall: Option<(Millis, Millis)>,
    stall_end: Millis,
}

impl<C: Clone + PartialEq> Recorder<C> {
    pub fn new(overflow: C) -> Self {
        Self {
            contexts: Contexts::new(overflow),
            counts: Counts::new(),
            judge: TierJudge::default(),
            held: Vec::new(),
            held_since: Millis::NEVER,
            stall: None,
            stall_end: Millis(f64::NEG_INFINITY),
        }
    }

    pub fn record(&mut self, host: &impl Host, signal: Signal, watch: Stopwatch, now: Millis) {
        let mut wait = now - watch.since;
        if signal == Signal::Lag {
            wait = Millis((wait * LAG_STEPS_PER_MS).rounded() / LAG_STEPS_PER_MS);
        }
        let sample = Sample { slot: watch.slot, series: signal.into(), value: wait.into() };
        let is_stall = signal == Signal::Lag && sample.value.0 > BUSY_MICROS;
        if is_stall && watch.since > self.stall_end {
            self.stall_end = now;
            if self.stall.is_none_or(|(_, longest)| wait > longest) {
                self.stall = Some((watch.since, wait));
            }
        }
        // The tail of a suspension has short waits too, so they share the fate of its long ones.
        if wait > SUSPECT_WAIT || self.is_holding() {
            if !self.is_holding() {
                host.set_timer(Wake::SETTLE, SETTLE_DELAY);
            }
            self.held.push(sample);
            self.held_since = self.held_since.min(watch.since);
            if self.held.len() == MAX_HELD {
                self.settle();
            }
        } else {
            self.count(sample);
        }
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Counts the samples that were held back.
    pub fn settle(&mut self) {
        self.held_since = Millis::NEVER;
        for sample in std::mem::take(&mut self.held) {
            self.count(sample);
        }
    }

    /// Tells the host of a stall once it is sure to be one, and returns its length.
    pub fn report_stall(&mut self, host: &impl Host) -> Option<Millis> {
        if self.is_holding() {
            return None;
        }
        let (start, duration) = self.stall.take()?;
        host.stalled(start, duration);
        Some(duration)
    }

    /// Counts a sample that is no wait, or one that is beyond suspicion.
    pub fn count(&mut self, sample: Sample) {
        self.contexts.entry(sample.slot).has_samples = true;
        if sample.series == Signal::Lag.into() {
            self.judge.count(sample.value);
        }
        self.counts.record(sample);
    }
}
