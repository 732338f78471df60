//! One unbroken spell of measuring: routes wake-ups to the signals, keeps time and closes windows.

use crate::contexts::Slot;
use crate::counts::Sample;
use crate::flush::FlushSchedule;
use crate::recorder::{Recorder, Stopwatch};
use crate::signals::{cpu::Cpu, frames::Frames, input::Input, lag::Lag, queues::Queues};
use crate::{Dropped, Host, Millis, Series, SignalSet, Slice, Wake, Window};
use loopscope_summary::Signal;
use serde::Serialize;

/// A longer silence is taken for standby, not for a stall.
pub(crate) const GAP_LIMIT: Millis = Millis(30_000.0);
/// With sparse sampling the probe is silent by choice. Such a silence counts from this long before a timer was due.
const IDLE_ALLOWANCE: Millis = Millis(10_000.0);
/// The queues and frames are measured in rounds, this many times further apart.
const SAMPLES_PER_ROUND: f64 = 10.0;

/// What to measure and how often.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// The mean gap between `lag` samples: 10 ms at the least.
    pub sample_interval: Millis,
    /// The longest that a window stays open.
    pub flush_interval: Millis,
    /// The signals to measure.
    pub signals: SignalSet,
    /// Whether the first window is the session's first.
    pub opens_session: bool,
}

/// Why a summary is taken, which decides the fate of the measurements under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    /// The window stays open.
    Snapshot,
    /// [`Probe::wake`] asked for it. They finish in the next window.
    Due,
    /// The app asked for it. They finish in the next window, but samples that were held back count now.
    Flush,
    /// Measuring ends. Overdue `lag` samples count with their wait so far.
    Stop,
    /// Measuring ends because the page is hidden or paused. They are dropped and counted.
    Hide,
}

/// The probe. `C` identifies a context.
pub struct Probe<H, C> {
    host: H,
    config: Config,
    recorder: Recorder<C>,
    lag: Lag,
    queues: Queues,
    frames: Frames,
    input: Input,
    cpu: Cpu,
    flush: FlushSchedule,
    round_due: Millis,
    context: C,
    current: Slot,
    window_start: Millis,
    /// Time up to here is in some context's active time, or in a gap.
    accounted: Millis,
    last_wake: Millis,
    dropped: Dropped,
}

impl<H: Host, C: Clone + PartialEq + Serialize> Probe<H, C> {
    /// Starts measuring in `context`. Contexts that do not fit in a window are recorded under `overflow`.
    pub fn start(host: H, config: Config, context: C, overflow: C) -> Self {
        let mut recorder = Recorder::new(overflow);
        let now = host.now();
        let mut probe = Self {
            current: recorder.contexts.slot_for(&context),
            host,
            config,
            recorder,
            lag: Lag::off(),
            queues: Queues::default(),
            frames: Frames::default(),
            input: Input::default(),
            cpu: Cpu::cold(),
            flush: FlushSchedule::new(config.flush_interval, config.opens_session),
            round_due: Millis::NEVER,
            context,
            window_start: now,
            accounted: now,
            last_wake: now,
            dropped: Dropped::default(),
        };
        probe.flush.open_window(&probe.host, now);
        probe.start_signals(now);
        probe
    }

    /// Handles a callback from the host. True if the window should now be closed, with [`Closing::Due`].
    pub fn wake(&mut self, wake: Wake) -> bool {
        let now = self.host.now();
        if !self.advance(now) {
            return false;
        }
        self.last_wake = now;
        let Self { host, recorder, current, config: Config { signals, .. }, .. } = self;
        match wake {
            Wake::FLUSH => return true,
            Wake::SETTLE => recorder.settle(),
            Wake::ROUND => self.start_round(now),
            Wake::MESSAGE => self.queues.message_arrived(host, *signals, *current),
            Wake::MICROTASK => {
                if let Some(watch) = self.queues.microtask.take() {
                    recorder.record(host, Signal::Microtask, watch, now);
                }
            }
            Wake::TASK => {
                if let Some(watch) = self.queues.task.take() {
                    recorder.record(host, Signal::Task, watch, now);
                    self.frames.start_round(host, *signals, now, *current);
                }
            }
            Wake::FRAME => self.frames.wake(host, *signals, now, *current, recorder),
            Wake::INPUT => self.input.wake(host, now, recorder),
            Wake::CPU => {
                if let Some(time) = self.cpu.wake(host, self.config.sample_interval) {
                    recorder.count(Sample {
                        slot: *current,
                        series: Signal::Cpu.into(),
                        value: time.into(),
                    });
                }
            }
            _ => self.lag.wake(host, wake, now, *current, recorder),
        }
        self.recorder.judge.review(&self.host, now);
        let stall = self.recorder.announce_stall(&self.host);
        stall.is_some_and(|stall| self.flush.is_alarmed_by(stall, now))
            || self.recorder.counts.is_full
    }

    /// Hears that a key was pressed `age` ago.
    pub fn press(&mut self, age: Millis) {
        let now = self.host.now();
        self.advance(now);
        if self.config.signals.has(Signal::Input) {
            self.input.press(&self.host, Stopwatch { since: now - age, slot: self.current });
        }
    }

    /// Counts a duration that was measured elsewhere. True if the window should now be closed.
    pub fn record(&mut self, timing: Series, duration: Millis, context: &C) -> bool {
        let slot = self.recorder.contexts.slot_for(context);
        self.recorder.count(Sample { slot, series: timing, value: duration.into() });
        self.recorder.counts.is_full
    }

    /// Makes `context` current. Samples that are already due stay with the old one.
    pub fn set_context(&mut self, context: C) {
        let now = self.host.now();
        self.advance(now);
        self.leave_context(now);
        let (left, mut is_awaited) = (self.current, false);
        if self.recorder.contexts.is_fleeting(left) {
            self.visit_pending(&mut |slot| is_awaited |= *slot == left);
            if !is_awaited {
                self.recorder.contexts.entries.pop();
            }
        }
        self.context = context;
        self.enter_context(now);
    }

    /// The window's part of a summary. After [`Closing::Stop`] or [`Closing::Hide`] the probe is spent.
    pub fn summarize(&mut self, closing: Closing) -> Window<C, H::Text> {
        let now = self.host.now();
        self.advance(now);
        if closing == Closing::Stop {
            self.lag.finish(&self.host, now, self.current, &mut self.recorder);
        }
        if matches!(closing, Closing::Flush | Closing::Stop) {
            self.recorder.settle();
            self.recorder.announce_stall(&self.host);
        }
        if closing == Closing::Hide {
            let mut pending = 0;
            self.visit_pending(&mut |_| pending += 1);
            self.dropped.hidden = pending;
        }
        let duration_ms = (now - self.window_start).rounded();
        let window = Window { duration_ms, slices: self.slices(), dropped: self.dropped };
        match closing {
            Closing::Snapshot => {}
            Closing::Due | Closing::Flush => self.open_next_window(now),
            Closing::Stop | Closing::Hide => self.host.cancel_all(),
        }
        window
    }

    fn slices(&mut self) -> Vec<Slice<C, H::Text>> {
        let Recorder { contexts, counts, .. } = &mut self.recorder;
        let mut slices = Vec::new();
        for (slot, entry) in (0..).map(Slot).zip(&contexts.entries) {
            let active_ms = entry.active.rounded();
            if entry.has_samples || active_ms > 0.0 || slot == self.current {
                slices.push(Slice {
                    context: entry.context.clone(),
                    active_ms,
                    distributions: counts.distributions(&self.host, slot),
                });
            }
        }
        slices
    }

    /// Empties the window. Measurements under way take their contexts along.
    fn open_next_window(&mut self, now: Millis) {
        self.leave_context(now);
        let closed = std::mem::take(&mut self.recorder.contexts.entries);
        let mut next = self.recorder.contexts.take();
        self.visit_pending(&mut |slot| {
            if let Some(entry) = closed.get(usize::from(slot.0)) {
                *slot = next.slot_for(&entry.context);
            }
        });
        self.recorder.contexts = next;
        self.recorder.counts.clear();
        self.enter_context(now);
        self.dropped = Dropped::default();
        self.window_start = now;
        self.flush.open_window(&self.host, now);
    }

    fn leave_context(&mut self, now: Millis) {
        self.lag.note_missed(&self.host, now, self.current);
        self.lag.hand_over(now, Slot::NONE);
    }

    fn enter_context(&mut self, now: Millis) {
        self.current = self.recorder.contexts.slot_for(&self.context);
        self.lag.hand_over(now, self.current);
    }

    /// Visits the context of each measurement that is not yet counted.
    fn visit_pending(&mut self, visit: &mut impl FnMut(&mut Slot)) {
        self.lag.visit_slots(visit);
        let mut visit_watch = |watch: &mut Option<Stopwatch>| {
            watch.iter_mut().for_each(|watch| visit(&mut watch.slot))
        };
        visit_watch(&mut self.queues.task);
        visit_watch(&mut self.queues.microtask);
        visit_watch(&mut self.frames.watch);
        self.input.waiting.iter_mut().for_each(|watch| visit(&mut watch.slot));
        self.recorder.held.iter_mut().for_each(|sample| visit(&mut sample.slot));
    }

    /// Books the time up to `now`. False if it was a gap, after which every signal has started afresh.
    fn advance(&mut self, now: Millis) -> bool {
        let elapsed = now - std::mem::replace(&mut self.accounted, now);
        let is_gap = now - self.last_wake > GAP_LIMIT && {
            let first_due = self.lag.first_due().min(self.round_due).min(self.flush.due);
            now - first_due + IDLE_ALLOWANCE > GAP_LIMIT
        };
        if is_gap {
            self.dropped.gap += 1;
            self.dropped.gap_ms += (now - self.last_wake).rounded();
            self.last_wake = now;
            self.recorder.settle();
            self.host.cancel_all();
            self.flush.due = self.flush.due.max(now);
            self.flush.arm(&self.host, now);
            self.start_signals(now);
        } else {
            self.recorder.contexts.entry(self.current).active += elapsed;
        }
        !is_gap
    }

    fn start_signals(&mut self, now: Millis) {
        (self.lag, self.queues, self.frames) = (Lag::off(), Queues::default(), Frames::default());
        (self.input, self.cpu) = (Input::starting_at(now), Cpu::cold());
        if self.config.signals.has(Signal::Lag) {
            self.lag.start(&self.host, self.config.sample_interval, self.current);
        }
        if self.config.signals.has_rounds() {
            self.arm_round(now);
        }
        if self.config.signals.has(Signal::Cpu) {
            Cpu::arm(&self.host, self.config.sample_interval);
        }
    }

    fn start_round(&mut self, now: Millis) {
        self.arm_round(now);
        let signals = self.config.signals;
        if signals.has(Signal::Task) || signals.has(Signal::Microtask) {
            self.queues.start_round(&self.host);
        }
        // Otherwise frames wait for the task, which the work of a frame would delay.
        if !signals.has(Signal::Task) {
            self.frames.start_round(&self.host, signals, now, self.current);
        }
    }

    fn arm_round(&mut self, now: Millis) {
        let delay = Millis(
            (self.config.sample_interval * (SAMPLES_PER_ROUND * self.host.exponential())).rounded(),
        );
        self.round_due = now + delay;
        self.host.set_timer(Wake::ROUND, delay);
    }
}
