//! `input`: a key press, from its time stamp to the next frame. The probe is told when, never which key.

use crate::probe::GAP_LIMIT;
use crate::recorder::{Recorder, Stopwatch};
use crate::{Host, Millis, Wake};
use loopscope_summary::Signal;

/// A held key repeats up to 30 times a second. Spacing goes by time stamp, so presses behind a stall count alike.
const PRESS_SPACING: Millis = Millis(100.0);
/// Bounds memory where keys arrive and frames do not.
const MOST_WAITING: usize = 32;

#[derive(Default)]
pub(crate) struct Input {
    /// The presses that wait for one and the same frame.
    pub waiting: Vec<Stopwatch>,
    ignores_until: Millis,
}

impl Input {
    /// A key that was pressed before `now` waited through time that was not measured, such as standby.
    pub fn starting_at(now: Millis) -> Self {
        Self { waiting: Vec::new(), ignores_until: now }
    }

    pub fn press(&mut self, host: &impl Host, watch: Stopwatch) {
        let is_wanted = watch.since >= self.ignores_until && self.waiting.len() < MOST_WAITING;
        if is_wanted && (!self.waiting.is_empty() || host.request_frame(Wake::INPUT)) {
            self.ignores_until = watch.since + PRESS_SPACING;
            self.waiting.push(watch);
        }
    }

    pub fn wake<C: Clone + PartialEq>(
        &mut self,
        host: &impl Host,
        now: Millis,
        recorder: &mut Recorder<C>,
    ) {
        for watch in std::mem::take(&mut self.waiting) {
            // Frames can stop while timers go on, as when another app covers the page.
            if now - watch.since <= GAP_LIMIT {
                recorder.record(host, Signal::Input, watch, now);
            }
        }
    }
}
