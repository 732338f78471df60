//! `cpu`: the time that a million steps of xorshift take.
//!
//! The million is never run. A task counts the steps that fit between two ticks of the clock and
//! scales up, so it is as short on a slow device as on a fast one, and a clock that ticks once a
//! millisecond is good enough.

use crate::{Host, Millis, Wake};

/// Steps between two looks at the clock: enough to dwarf the look, and far under a tick on the
/// slowest device.
const BATCH_STEPS: u32 = 2000;
const BATCHES_IN_A_MILLION: f64 = 500.0;
/// Over a millisecond on the fastest processor. A clock that stands still for so long is too
/// coarse, or a test's.
const MAX_BATCHES: u32 = 1024;
const TASK_TIME: Millis = Millis(0.45);
/// Lets the app work, and the engine's optimising compiler finish.
const TASK_SPACING: Millis = Millis(20.0);
/// The first tasks run code that is not yet optimised, and read several times too high.
const WARM_UP_TASKS: u8 = 6;
/// A sample is the median of three tasks at the most. Their minimum would dodge throttling.
const TIMED_TASKS: u8 = 3;
/// A reading this near to the last sample is no outlier, and is a sample by itself. If the first
/// two are this near, the third is not run: the median would lie between them, whatever it read.
/// Chromium blurs its clock enough to move a reading by a fifth.
const AGREEMENT: f64 = 1.3;
/// The first sample comes after about this many of `lag`, so that a short session has one.
const FIRST_GAP: f64 = 60.0;
/// Later ones are this many apart, which by default is one in each window. A processor's speed
/// changes slowly, and one sample costs as much as fifty of `lag`.
const LATER_GAP: f64 = 300.0;
/// Sampling this dense is for a short run in a lab, which keeps to the first gap.
const DENSE_INTERVAL: Millis = Millis(100.0);

pub(crate) struct Cpu {
    /// Until the next sample is complete.
    tasks_left: u8,
    /// Of the last two tasks. Between samples, the second is the last sample.
    readings: [Millis; 2],
    state: u32,
}

impl Cpu {
    pub fn cold() -> Self {
        Self { tasks_left: WARM_UP_TASKS + TIMED_TASKS, readings: [Millis(0.0); 2], state: 1 }
    }

    pub fn start(host: &impl Host, sample_interval: Millis) {
        arm(host, sample_interval * FIRST_GAP);
    }

    /// Runs one task, and returns a sample if that completes one. Sets no further timer if the
    /// clock is of no use.
    pub fn wake(&mut self, host: &impl Host, sample_interval: Millis) -> Option<Millis> {
        let (tick, _) = self.work_past(host, host.now())?;
        let (end, batches) = self.work_past(host, tick + TASK_TIME)?;
        let reading = (end - tick) * (BATCHES_IN_A_MILLION / f64::from(batches));
        let [older, newer] = self.readings;
        self.tasks_left -= 1;
        // What the warm-up read must confirm nothing.
        self.readings = [newer, if self.tasks_left < TIMED_TASKS { reading } else { Millis(0.0) }];
        let (low, high) = (newer.min(reading), newer.max(reading));
        let agrees = high <= low * AGREEMENT;
        let median_of_three = older.max(low).min(high);
        let sample = match (self.tasks_left, agrees) {
            (0, _) => median_of_three,
            (1, true) => (low + high) * 0.5,
            (_, true) => reading,
            (_, false) => {
                host.set_timer(Wake::CPU, TASK_SPACING);
                return None;
            }
        };
        (self.tasks_left, self.readings[1]) = (TIMED_TASKS, sample);
        let gap = if sample_interval > DENSE_INTERVAL { LATER_GAP } else { FIRST_GAP };
        arm(host, sample_interval * gap);
        Some(sample)
    }

    /// Works until the clock has passed `time`. Returns what it then read, and the number of
    /// batches.
    // On its own, this is a small function that engines optimise early.
    #[inline(never)]
    fn work_past(&mut self, host: &impl Host, time: Millis) -> Option<(Millis, u32)> {
        let mut batches = 0;
        while batches < MAX_BATCHES {
            batches += 1;
            self.state = std::hint::black_box(batch(self.state));
            let now = host.now();
            if now > time {
                return Some((now, batches));
            }
        }
        None
    }
}

/// Sets the timer for the next sample. The gap varies, so that it cannot fall into step with the
/// app's own work.
fn arm(host: &impl Host, mean_gap: Millis) {
    host.set_timer(Wake::CPU, Millis((mean_gap * (0.5 + host.uniform())).rounded()));
}

/// Shifts and exclusive ors only: old engines have no fast 32-bit multiplication.
fn batch(mut state: u32) -> u32 {
    let mut steps = 0;
    while steps < BATCH_STEPS {
        steps += 1;
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    state
}
