//! One unbroken period of measuring: routes wake-ups to the signals, keeps time and closes windows.

use crate::contexts::Slot;
use crate::counts::Sample;
use crate::flush::FlushSchedule;
use crate::recorder::{Recorder, SETTLE_DELAY, Stopwatch};
use crate::signals::{cpu::Cpu, frames::Frames, input::Input, lag::Lag, queues::Queues};
use crate::silence::{EVIDENCE_DELAY, GAP_LIMIT, Silence, is_silence};
use crate::{Dropped, Host, Millis, Series, SignalSet, Slice, Wake, Window};
use loopscope_summary::Signal;

/// The queues and frames are measured in rounds, this many times further apart than `lag`.
const SAMPLES_PER_ROUND: f64 = 10.0;
/// After a silence the window stays open at least this long, so that the evidence can arrive.
const OPEN_AFTER_SILENCE: Millis = Millis(2000.0);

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

/// Why a summary is taken, which decides what becomes of the measurements under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    /// The window stays open.
    Snapshot,
    /// [`Probe::wake`] asked for it. They finish in the next window.
    Due,
    /// The app asked for it. They finish in the next window, but samples that were held back count
    /// now.
    Flush,
    /// Measuring ends. Overdue `lag` samples count with their wait so far.
    Stop,
    /// Measuring ends because the page is hidden. They are dropped and counted, but overdue `lag`
    /// samples are kept if there is evidence that the page was running.
    Hide,
    /// As `Hide`, but a pause that ends a stall needs no evidence. One that comes just after the
    /// stall's timers have run does, because late news of standby looks like that.
    Pause,
}

/// The probe. `C` identifies a context. Each `now` is on the host's clock, and never goes back.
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
    /// Time up to here is in some context's active time, or in a silence.
    booked: Millis,
    last_wake: Millis,
    silence: Option<Silence>,
    dropped: Dropped,
}

impl<H: Host, C: Clone + PartialEq> Probe<H, C> {
    /// Opens a window in `context`, for [`Self::start_signals`] to fill. Contexts that do not fit
    /// in a window are recorded under `overflow`.
    pub fn new(host: H, config: Config, context: C, overflow: C, now: Millis) -> Self {
        let mut recorder = Recorder::new(overflow);
        let mut flush = FlushSchedule::new(config.flush_interval, config.opens_session);
        flush.open_window(&host, now);
        Self {
            current: recorder.contexts.slot_for(&context),
            host,
            config,
            recorder,
            lag: Lag::new(config.sample_interval),
            queues: Queues::default(),
            frames: Frames::default(),
            input: Input::default(),
            cpu: Cpu::cold(),
            flush,
            round_due: Millis::NEVER,
            context,
            window_start: now,
            booked: now,
            last_wake: now,
            silence: None,
            dropped: Dropped::default(),
        }
    }

    /// Replays a timer that stood in for `lag` before the engine had loaded: the loop was free at
    /// `now`, and the next sample became due at `next_due`.
    pub fn replay_boot_timer(&mut self, next_due: Millis, now: Millis) {
        self.advance(now);
        self.note_wake(now);
        self.lag.record_overdue(&self.host, now, now, self.current, &mut self.recorder);
        self.lag.next_due = next_due;
    }

    /// Sets every timer, and forgets the measurements under way. Also called when the app has
    /// cleared the timers: the time without them gives neither samples nor a gap.
    pub fn start_signals(&mut self, now: Millis) {
        self.book(now);
        self.last_wake = now;
        let Self { host, config: Config { signals, sample_interval, .. }, .. } = self;
        host.cancel_all();
        self.flush.arm(host, now);
        if self.silence.is_some() {
            host.set_timer(Wake::SETTLE, EVIDENCE_DELAY);
        } else if self.recorder.is_holding() {
            host.set_timer(Wake::SETTLE, SETTLE_DELAY);
        }
        self.lag = Lag::new(*sample_interval);
        self.queues = Queues::default();
        self.frames = Frames::default();
        self.input = Input::starting_at(now);
        self.cpu = Cpu::cold();
        if signals.has(Signal::Lag) {
            self.lag.start(host, now, self.current);
        }
        if signals.has(Signal::Cpu) {
            Cpu::start(host, *sample_interval);
        }
        if signals.has_rounds() {
            self.arm_round(now);
        }
    }

    /// Handles a callback from the host. True if the window should now close, with
    /// [`Closing::Due`].
    pub fn wake(&mut self, wake: Wake, now: Millis) -> bool {
        let followed_silence = self.advance(now);
        self.note_wake(now);
        if followed_silence {
            return false;
        }
        let Self { host, recorder, current, config: Config { signals, .. }, .. } = self;
        match wake {
            Wake::FLUSH => return true,
            Wake::SETTLE => {
                recorder.settle();
                self.decide_silence(now);
            }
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
                    let series = Signal::Cpu.into();
                    recorder.count(Sample { slot: *current, series, value: time.into() });
                }
            }
            _ => self.lag.wake(host, wake, now, *current, recorder),
        }
        self.recorder.judge.review(&self.host, now);
        let stall = self.recorder.report_stall(&self.host);
        let is_long_stall = stall.is_some_and(|stall| self.flush.closes_after(stall, now));
        is_long_stall || self.recorder.counts.is_full
    }

    /// How many more `lag` timers can fire on time before one has to be set. The host may keep
    /// those wake-ups, and pass them on, in order, just before its next call.
    pub fn spare_timers(&self) -> usize {
        self.lag.spare_timers()
    }

    /// Reports that a key was pressed `age` ago. An event that a script made is not trusted. The
    /// host asks for the next frame itself, as `Wake::INPUT`, so that it may pass both on late.
    pub fn press(&mut self, age: Millis, is_trusted: bool, now: Millis) {
        self.advance(now);
        if self.config.signals.has(Signal::Input) {
            let watch = Stopwatch { since: now - age, slot: self.current };
            self.input.press(watch, is_trusted);
        }
    }

    /// Counts a duration that was measured elsewhere. True if the window should now close.
    pub fn record(&mut self, timing: Series, duration: Millis, context: &C) -> bool {
        let slot = self.recorder.contexts.slot_for(context);
        self.recorder.count(Sample { slot, series: timing, value: duration.into() });
        self.recorder.counts.is_full
    }

    /// Makes `context` current. Samples that are already due stay with the old one.
    pub fn set_context(&mut self, context: C, now: Millis) {
        self.advance(now);
        self.leave_context(now);
        let left = self.current;
        if self.recorder.contexts.is_unused_and_newest(left) {
            let mut is_needed = self.silence.is_some();
            self.visit_pending(&mut |slot| is_needed |= *slot == left);
            if !is_needed {
                self.recorder.contexts.entries.pop();
            }
        }
        self.context = context;
        self.enter_context(now);
    }

    /// The window so far. A closing that ends the measuring is the probe's last call.
    pub fn summarize(&mut self, closing: Closing, now: Millis) -> Window<C, H::Text> {
        self.advance(now);
        if closing != Closing::Snapshot {
            self.conclude(closing, now);
        }
        let duration_ms = (now - self.window_start).rounded();
        let window = Window { duration_ms, slices: self.slices(), dropped: self.dropped };
        match closing {
            Closing::Snapshot => {}
            Closing::Due | Closing::Flush => self.open_next_window(now),
            Closing::Stop | Closing::Hide | Closing::Pause => self.host.cancel_all(),
        }
        window
    }

    /// Counts or drops the measurements under way, as [`Closing`] describes.
    fn conclude(&mut self, closing: Closing, now: Millis) {
        self.decide_silence(now);
        let is_leaving = matches!(closing, Closing::Hide | Closing::Pause);
        let keeps_overdue = if closing == Closing::Pause && !self.recorder.is_holding() {
            true
        } else if is_leaving {
            let blocked_since = self.recorder.held_since.min(self.lag.first_due());
            blocked_since < now && self.host.was_running(blocked_since, now)
        } else {
            closing == Closing::Stop
        };
        if keeps_overdue {
            self.lag.record_overdue(&self.host, now, now, self.current, &mut self.recorder);
        }
        if keeps_overdue || closing == Closing::Flush {
            self.recorder.settle();
        }
        self.recorder.report_stall(&self.host);
        if is_leaving {
            let mut pending = 0;
            self.visit_pending(&mut |_| pending += 1);
            self.dropped.hidden = pending;
        }
    }

    fn slices(&mut self) -> Vec<Slice<C, H::Text>> {
        let Recorder { contexts, counts, .. } = &mut self.recorder;
        let mut slices = Vec::new();
        for (slot, entry) in (0..).map(Slot).zip(&contexts.entries) {
            let active_ms = entry.active.rounded();
            if entry.has_samples || active_ms > 0.0 || slot == self.current {
                let distributions = counts.distributions(&self.host, slot);
                slices.push(Slice { context: entry.context.clone(), active_ms, distributions });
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
        self.flush.arm(&self.host, now);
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

    /// Books the time up to `now`. True if it was a silence, after which every signal has started
    /// afresh.
    fn advance(&mut self, now: Millis) -> bool {
        // The first test spares an ordinary wake-up the search through the timers.
        if now - self.last_wake > GAP_LIMIT {
            let first_due = self.lag.first_due().min(self.round_due).min(self.flush.due);
            if is_silence(self.last_wake, first_due, now) {
                self.set_silence_aside(first_due, now);
                return true;
            }
        }
        self.book(now);
        false
    }

    fn book(&mut self, now: Millis) {
        self.recorder.contexts.entry(self.current).active += now - self.booked;
        self.booked = now;
    }

    fn note_wake(&mut self, now: Millis) {
        self.last_wake = now;
        if let Some(silence) = &mut self.silence {
            silence.freed = silence.freed.min(now);
        }
    }

    fn set_silence_aside(&mut self, first_due: Millis, now: Millis) {
        self.recorder.settle();
        self.decide_silence(now);
        self.silence = Some(Silence {
            last_wake: self.last_wake,
            first_due,
            end: now,
            freed: Millis::NEVER,
            unbooked: now - self.booked,
            slot: self.current,
            lag: std::mem::replace(&mut self.lag, Lag::new(Millis::NEVER)),
        });
        self.booked = now;
        self.flush.due = self.flush.due.max(now + OPEN_AFTER_SILENCE);
        self.start_signals(now);
    }

    fn decide_silence(&mut self, now: Millis) {
        if let Some(silence) = &mut self.silence {
            silence.decide(&self.host, now, &mut self.recorder, &mut self.dropped);
            self.silence = None;
        }
    }

    fn start_round(&mut self, now: Millis) {
        self.arm_round(now);
        self.lag.top_up(&self.host, now, self.current);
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
        let mean_gap = self.config.sample_interval * SAMPLES_PER_ROUND;
        let delay = Millis((mean_gap * self.host.exponential()).rounded());
        self.round_due = now + delay;
        self.host.set_timer(Wake::ROUND, delay);
    }
}
