//! `input`: a key press, from its time stamp to the next frame. The probe is told when, never which
//! key.

use crate::recorder::{Recorder, Stopwatch};
use crate::silence::GAP_LIMIT;
use crate::{Host, Millis};
use loopscope_summary::Signal;

/// A held key repeats up to 30 times a second. Spacing goes by time stamp, so presses behind a
/// stall count alike.
const PRESS_SPACING: Millis = Millis(100.0);
/// Bounds memory where keys arrive and frames do not.
const MAX_WAITING: usize = 32;
/// Blits dispatches a copy of a real press when it has moved the focus. A script's event is taken
/// for such a copy until this long after the frame that answered a real one.
const COPY_WINDOW: Millis = Millis(1000.0);

#[derive(Default)]
pub(crate) struct Input {
    /// The presses that wait for one and the same frame.
    pub waiting: Vec<Stopwatch>,
    ignores_until: Millis,
    /// Never, while a real press waits for its frame.
    ignores_scripts_until: Millis,
}

impl Input {
    /// A key that was pressed before `now` waited through time that was not measured, such as
    /// standby.
    pub fn starting_at(now: Millis) -> Self {
        Self { waiting: Vec::new(), ignores_until: now, ignores_scripts_until: now }
    }

    pub fn press(&mut self, watch: Stopwatch, is_trusted: bool) {
        let is_copy = !is_trusted && watch.since < self.ignores_scripts_until;
        if is_copy || watch.since < self.ignores_until || self.waiting.len() == MAX_WAITING {
            return;
        }
        self.ignores_until = watch.since + PRESS_SPACING;
        if is_trusted {
            self.ignores_scripts_until = Millis::NEVER;
        }
        self.waiting.push(watch);
    }

    pub fn wake<C: Clone + PartialEq>(
        &mut self,
        host: &impl Host,
        now: Millis,
        recorder: &mut Recorder<C>,
    ) {
        self.ignores_scripts_until = self.ignores_scripts_until.min(now + COPY_WINDOW);
        for watch in std::mem::take(&mut self.waiting) {
            // Frames can stop while timers go on, as when another app covers the page.
            if now - watch.since <= GAP_LIMIT {
                recorder.record(host, Signal::Input, watch, now);
            }
        }
    }
}
