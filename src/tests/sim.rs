//! A simulated page: a clock, a first-in first-out task queue, frames at 60 Hz and seeded random
//! numbers.

use crate::{Closing, Config, Host, Millis, Probe, Series, SignalSet, Wake, Window};
use base64::prelude::*;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::Deserializer;
use std::cell::RefCell;
use std::rc::Rc;

pub const LAG_ONLY: SignalSet = SignalSet(1);
/// Those that need neither keys nor a clock that moves during a task.
pub const ALL_SIGNALS: SignalSet = SignalSet(0b11111);
pub const OVERFLOW: u32 = u32::MAX;
pub const FRAME_MS: f64 = 16.0;

/// Contexts are numbers here.
pub type TestSummary = Window<u32, String>;

enum Task {
    Probe(Wake),
    /// One of a standing queue: runs for so long, then queues itself again.
    Flood(f64),
}

pub struct World {
    pub now: f64,
    pub rng: fastrand::Rng,
    /// Due time and task, in the order of queueing.
    queue: Vec<(f64, Task)>,
    /// When set, gaps are whole milliseconds at this mean, so that an oracle can follow them
    /// exactly.
    pub whole_gaps_of: Option<f64>,
    /// The gaps drawn, in runs: each begins at a time and ends when everything is cancelled.
    pub runs: Vec<(f64, Vec<f64>)>,
    is_cancelled: bool,
    pub stalls: Vec<(f64, f64)>,
    pub verdicts: Vec<u8>,
    /// Whether the host vouches that the page was running, whenever it is asked.
    pub has_evidence: bool,
    pub frames_requested: u32,
    /// By `Wake`: how many frames follow the one that is queued.
    frames_left: [u8; 256],
    pub has_frames: bool,
    /// The time that passes before each reading of the clock, which is how work takes time here.
    pub read_cost_ms: f64,
    /// Readings are rounded down to this, unless it is 0.
    pub clock_step_ms: f64,
}

#[derive(Clone)]
pub struct SimHost(pub Rc<RefCell<World>>);

impl SimHost {
    fn queue(&self, wake: Wake, due: impl FnOnce(f64) -> f64) {
        let mut world = self.0.borrow_mut();
        let due = due(world.now);
        world.queue.retain(|(_, task)| !matches!(task, Task::Probe(queued) if *queued == wake));
        world.queue.push((due, Task::Probe(wake)));
    }
}

impl Host for SimHost {
    type Text = String;

    fn base64(&self, bytes: &[u8]) -> String {
        BASE64_STANDARD.encode(bytes)
    }

    fn now(&self) -> Millis {
        let world = &mut *self.0.borrow_mut();
        world.now += world.read_cost_ms;
        let step = world.clock_step_ms;
        Millis(if step > 0.0 { (world.now / step).floor() * step } else { world.now })
    }

    fn uniform(&self) -> f64 {
        self.0.borrow_mut().rng.f64()
    }

    fn exponential(&self) -> f64 {
        let draw = -(1.0 - self.uniform()).ln();
        let world = &mut *self.0.borrow_mut();
        let Some(mean) = world.whole_gaps_of else { return draw };
        if std::mem::take(&mut world.is_cancelled) {
            world.runs.push((world.now, Vec::new()));
        }
        let gap = (draw * mean).floor() + 1.0;
        world.runs.last_mut().unwrap().1.push(gap);
        gap / mean
    }

    fn set_timer(&self, wake: Wake, delay: Millis) {
        assert!(delay.0 >= 0.0 && delay.0.fract() == 0.0, "a delay of {delay:?}");
        self.queue(wake, |now| now + delay.0);
    }

    fn post_message(&self, wake: Wake) {
        self.queue(wake, |now| now);
    }

    fn queue_microtask(&self, wake: Wake) -> bool {
        self.queue(wake, |_| f64::NEG_INFINITY);
        true
    }

    fn request_frames(&self, wake: Wake, count: u8, _since: Millis) {
        if self.0.borrow().has_frames {
            self.0.borrow_mut().frames_requested += 1;
            self.0.borrow_mut().frames_left[usize::from(wake.0)] = count - 1;
            self.queue(wake, |now| (now / FRAME_MS).floor() * FRAME_MS + FRAME_MS);
        }
    }

    fn cancel_all(&self) {
        let mut world = self.0.borrow_mut();
        world.queue.retain(|(_, task)| matches!(task, Task::Flood(_)));
        world.is_cancelled = true;
    }

    fn stalled(&self, start: Millis, duration: Millis) {
        self.0.borrow_mut().stalls.push((start.0, duration.0));
    }

    fn was_running(&self, _: Millis, _: Millis) -> bool {
        self.0.borrow().has_evidence
    }

    fn tier_judged(&self, rank: u8) {
        self.0.borrow_mut().verdicts.push(rank);
    }
}

pub struct Sim {
    pub host: SimHost,
    pub config: Config,
    probe: Option<Probe<SimHost, u32>>,
    context: u32,
    pub summaries: Vec<TestSummary>,
    /// When each of `summaries` began.
    pub starts: Vec<f64>,
}

impl Sim {
    /// A page whose probe has not started.
    pub fn new(seed: u64, sample_interval_ms: f64, signals: SignalSet) -> Self {
        let world = World {
            now: 0.0,
            rng: fastrand::Rng::with_seed(seed),
            queue: Vec::new(),
            whole_gaps_of: None,
            runs: Vec::new(),
            is_cancelled: true,
            stalls: Vec::new(),
            verdicts: Vec::new(),
            has_evidence: false,
            frames_requested: 0,
            frames_left: [0; 256],
            has_frames: true,
            read_cost_ms: 0.0,
            clock_step_ms: 0.0,
        };
        let config = Config {
            sample_interval: Millis(sample_interval_ms),
            flush_interval: Millis(300_000.0),
            signals,
            opens_session: true,
        };
        Self {
            host: SimHost(Rc::new(RefCell::new(world))),
            config,
            probe: None,
            context: 0,
            starts: Vec::new(),
            summaries: Vec::new(),
        }
    }

    pub fn started(seed: u64, sample_interval_ms: f64, signals: SignalSet) -> Self {
        let mut sim = Self::new(seed, sample_interval_ms, signals);
        sim.start();
        sim
    }

    pub fn start(&mut self) {
        self.open();
        self.start_signals();
    }

    /// Opens a window, and sets no timer.
    pub fn open(&mut self) {
        let now = self.host.now();
        self.probe = Some(Probe::new(self.host.clone(), self.config, self.context, OVERFLOW, now));
        self.config.opens_session = false;
    }

    pub fn start_signals(&mut self) {
        self.call(Probe::start_signals);
    }

    /// Calls the probe with the time.
    pub fn call<T>(&mut self, work: impl FnOnce(&mut Probe<SimHost, u32>, Millis) -> T) -> T {
        work(self.probe.as_mut().unwrap(), self.host.now())
    }

    pub fn world(&self) -> std::cell::RefMut<'_, World> {
        self.host.0.borrow_mut()
    }

    pub fn now(&self) -> f64 {
        self.world().now
    }

    pub fn queued_tasks(&self) -> usize {
        self.world().queue.len()
    }

    /// Time passes and no task runs.
    pub fn block(&mut self, ms: f64) {
        self.world().now += ms;
    }

    pub fn flood(&mut self, tasks: usize, task_ms: f64) {
        let now = self.now();
        self.world().queue.extend((0..tasks).map(|_| (now, Task::Flood(task_ms))));
    }

    /// Time passes and tasks run as they become due.
    pub fn idle(&mut self, ms: f64) {
        let end = self.now() + ms;
        while let Some(task) = self.next_task(end) {
            match task {
                Task::Flood(task_ms) => {
                    self.block(task_ms);
                    self.flood(1, task_ms);
                }
                Task::Probe(wake) => {
                    let frames_left = self.world().frames_left[usize::from(wake.0)];
                    if frames_left > 0 {
                        self.host.request_frames(wake, frames_left, Millis(self.now()));
                    }
                    self.wake(wake);
                }
            }
        }
        let now = self.now().max(end);
        self.world().now = now;
    }

    pub fn wake(&mut self, wake: Wake) {
        if self.call(|probe, now| probe.wake(wake, now)) {
            self.close(Closing::Due);
        }
    }

    pub fn press(&mut self, age_ms: f64) {
        self.key_event(age_ms, true);
    }

    pub fn key_event(&mut self, age_ms: f64, is_trusted: bool) {
        self.call(|probe, now| probe.press(Millis(age_ms), is_trusted, now));
        self.host.request_frames(Wake::INPUT, 1, Millis(self.now()));
    }

    pub fn record(&mut self, timing: Series, ms: f64, context: u32) {
        if self.probe.as_mut().unwrap().record(timing, Millis(ms), &context) {
            self.close(Closing::Due);
        }
    }

    pub fn set_context(&mut self, context: u32) {
        self.context = context;
        self.call(|probe, now| probe.set_context(context, now));
    }

    pub fn summarize(&mut self, closing: Closing) -> TestSummary {
        self.call(|probe, now| probe.summarize(closing, now))
    }

    pub fn close(&mut self, closing: Closing) -> &TestSummary {
        let summary = self.summarize(closing);
        self.starts.push(self.now() - summary.duration_ms);
        self.summaries.push(summary);
        self.summaries.last().unwrap()
    }

    /// All samples of `series` so far, in the contexts that `wanted` accepts.
    pub fn samples_in(
        &self,
        series: impl Into<Series>,
        wanted: impl Fn(u32) -> bool,
    ) -> Histogram<u64> {
        let series = series.into();
        let mut merged = empty_histogram();
        for slice in self
            .summaries
            .iter()
            .flat_map(|summary| &summary.slices)
            .filter(|slice| wanted(slice.context))
        {
            for distribution in slice.distributions.iter().filter(|each| each.series == series) {
                let histogram = decode(&distribution.hdr);
                assert_eq!(histogram.len(), u64::from(distribution.count));
                merged.add(histogram).unwrap();
            }
        }
        merged
    }

    pub fn samples(&self, series: impl Into<Series>) -> Histogram<u64> {
        self.samples_in(series, |_| true)
    }

    fn next_task(&mut self, end: f64) -> Option<Task> {
        let mut world = self.world();
        let (index, due) = world
            .queue
            .iter()
            .map(|(due, _)| *due)
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        if due > end || world.now > end {
            return None;
        }
        world.now = world.now.max(due);
        Some(world.queue.remove(index).1)
    }
}

pub fn empty_histogram() -> Histogram<u64> {
    Histogram::new_with_bounds(1, 60_000_000, 2).unwrap()
}

pub fn decode(hdr: &str) -> Histogram<u64> {
    Deserializer::new().deserialize(&mut &BASE64_STANDARD.decode(hdr).unwrap()[..]).unwrap()
}

pub fn ms_at(histogram: &Histogram<u64>, quantile: f64) -> f64 {
    histogram.value_at_quantile(quantile) as f64 / 1000.0
}
