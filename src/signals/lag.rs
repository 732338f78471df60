//! `lag`: how long a timer that became due at a random moment waited.
//!
//! Due times are a Poisson process that ignores what the page does, so they see the time average.
//! Each has a timer of its own and waits its turn in the queue. Only those that pass during a
//! stall, before a timer is free for them, are filled in on waking.

use crate::contexts::Slot;
use crate::recorder::{Recorder, Stopwatch};
use crate::{Host, Millis, Wake};
use loopscope_summary::Signal;

/// However sparse the sampling, at least this many timers are armed.
const MIN_TIMERS: usize = 4;
/// Dense sampling arms enough further timers to reach about this far ahead.
const HORIZON: Millis = Millis(560.0);
/// Keeps the timers' numbers inside a `Wake`.
const MAX_TIMERS: usize = 64;
/// Timers are set when the engine is awake anyway, or else this many at a time. Setting one with
/// cold caches takes far longer than setting the next.
const BATCH_TIMERS: usize = 16;
/// A timer this early means that the clock stood still while timers went on, as in some kinds of
/// sleep.
const EARLY_LIMIT: Millis = Millis(20.0);

const FREE: Stopwatch = Stopwatch { since: Millis::NEVER, slot: Slot::NONE };

/// A due time that passed without a timer. Small, because a 30 s stall at a 10 ms gap leaves 3,000
/// of them.
struct Missed {
    /// Milliseconds after `Lag::missed_from`: exact to 2 µs at 30 s.
    offset: f32,
    slot: Slot,
}

pub(crate) struct Lag {
    mean_gap: Millis,
    /// The first due time that has neither a timer nor a place in `missed`.
    pub next_due: Millis,
    /// By timer number. Each starts at its due time, which is never for a timer that is free.
    armed: Vec<Stopwatch>,
    free_timers: usize,
    missed: Vec<Missed>,
    /// The first of `missed`: never, if there is none.
    missed_from: Millis,
}

impl Lag {
    /// A sampler with no due times yet.
    pub fn new(mean_gap: Millis) -> Self {
        Self {
            mean_gap,
            next_due: Millis::NEVER,
            armed: Vec::new(),
            free_timers: 0,
            missed: Vec::new(),
            missed_from: Millis::NEVER,
        }
    }

    pub fn start(&mut self, host: &impl Host, now: Millis, current: Slot) {
        self.next_due = now;
        self.draw(host);
        let within_horizon = (HORIZON.0 / self.mean_gap.0) as usize;
        let kept_armed = MIN_TIMERS + within_horizon.min(MAX_TIMERS - MIN_TIMERS);
        for _ in 1..kept_armed + BATCH_TIMERS {
            self.armed.push(FREE);
        }
        self.arm_free_timers(host, current);
    }

    pub fn wake<C: Clone + PartialEq>(
        &mut self,
        host: &impl Host,
        wake: Wake,
        now: Millis,
        current: Slot,
        recorder: &mut Recorder<C>,
    ) {
        let timer = usize::from(wake.0.wrapping_sub(Wake::FIRST_LAG.0));
        let Some(armed) = self.armed.get_mut(timer).filter(|watch| is_armed(watch)) else { return };
        if armed.since - now > EARLY_LIMIT {
            *armed = Stopwatch { since: arm(host, timer, armed.since), slot: current };
            return;
        }
        recorder.record(host, Signal::Lag, std::mem::replace(armed, FREE), now);
        if self.next_due <= now || !self.missed.is_empty() {
            self.record_missed(host, now, now, current, recorder);
        }
        self.free_timers += 1;
        if self.free_timers == BATCH_TIMERS {
            self.arm_free_timers(host, current);
        }
    }

    /// Sets the timers that are free, unless a due time has passed without one: that sample's wait
    /// is counted by the next `wake`.
    pub fn top_up(&mut self, host: &impl Host, now: Millis, current: Slot) {
        if self.next_due > now {
            self.arm_free_timers(host, current);
        }
    }

    pub fn spare_timers(&self) -> usize {
        BATCH_TIMERS - 1 - self.free_timers
    }

    /// Counts all that became due by `until` as having waited until `now`. No timer is set again.
    pub fn record_overdue<C: Clone + PartialEq>(
        &mut self,
        host: &impl Host,
        until: Millis,
        now: Millis,
        current: Slot,
        recorder: &mut Recorder<C>,
    ) {
        for watch in self.armed.iter_mut().filter(|watch| watch.since <= until) {
            recorder.record(host, Signal::Lag, std::mem::replace(watch, FREE), now);
        }
        self.record_missed(host, until, now, current, recorder);
    }

    /// Gives the due times up to `now` that have no timer to the context that is still current.
    pub fn note_missed(&mut self, host: &impl Host, now: Millis, current: Slot) {
        while self.next_due <= now {
            let due = self.draw(host);
            self.missed_from = self.missed_from.min(due);
            self.missed.push(Missed { offset: (due - self.missed_from).0 as f32, slot: current });
        }
    }

    /// Gives the timers that are not yet due to another context.
    pub fn hand_over(&mut self, now: Millis, slot: Slot) {
        for watch in self.armed.iter_mut().filter(|watch| watch.since > now) {
            watch.slot = slot;
        }
    }

    pub fn visit_slots(&mut self, visit: &mut impl FnMut(&mut Slot)) {
        self.armed
            .iter_mut()
            .filter(|watch| is_armed(watch))
            .for_each(|watch| visit(&mut watch.slot));
        self.missed.iter_mut().for_each(|missed| visit(&mut missed.slot));
    }

    pub fn first_due(&self) -> Millis {
        let without_timer = self.missed_from.min(self.next_due);
        self.armed.iter().fold(without_timer, |first, watch| first.min(watch.since))
    }

    fn arm_free_timers(&mut self, host: &impl Host, current: Slot) {
        self.free_timers = 0;
        for timer in 0..self.armed.len() {
            if !is_armed(&self.armed[timer]) {
                self.armed[timer] =
                    Stopwatch { since: arm(host, timer, self.draw(host)), slot: current };
            }
        }
    }

    fn record_missed<C: Clone + PartialEq>(
        &mut self,
        host: &impl Host,
        until: Millis,
        now: Millis,
        current: Slot,
        recorder: &mut Recorder<C>,
    ) {
        for Missed { offset, slot } in std::mem::take(&mut self.missed) {
            let since = self.missed_from + Millis(offset.into());
            recorder.record(host, Signal::Lag, Stopwatch { since, slot }, now);
        }
        self.missed_from = Millis::NEVER;
        while self.next_due <= until {
            let since = self.draw(host);
            recorder.record(host, Signal::Lag, Stopwatch { since, slot: current }, now);
        }
    }

    /// Takes the next due time.
    fn draw(&mut self, host: &impl Host) -> Millis {
        let due = self.next_due;
        self.next_due += self.mean_gap * host.exponential();
        due
    }
}

fn is_armed(watch: &Stopwatch) -> bool {
    watch.since < Millis::NEVER
}

/// Sets a timer and returns when it really becomes due: delays are whole milliseconds and count
/// from the moment of the call.
fn arm(host: &impl Host, timer: usize, due: Millis) -> Millis {
    let now = host.now();
    let delay = Millis((due - now).max(Millis(0.0)).0.ceil());
    // `timer` is under MAX_TIMERS + BATCH_TIMERS.
    host.set_timer(Wake(Wake::FIRST_LAG.0 + timer as u8), delay);
    now + delay
}
