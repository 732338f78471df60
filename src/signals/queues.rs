//! `task` and `microtask`: the time from queueing a callback to its running.
//!
//! Both start from a message rather than from the round's timer. A timer that is set inside a chain
//! of timers is held for 4 ms, which would be read as latency.

use super::SignalSet;
use crate::contexts::Slot;
use crate::recorder::Stopwatch;
use crate::{Host, Millis, Wake};
use loopscope_summary::Signal;

#[derive(Default)]
pub(crate) struct Queues {
    awaits_message: bool,
    pub task: Option<Stopwatch>,
    pub microtask: Option<Stopwatch>,
}

impl Queues {
    pub fn start_round(&mut self, host: &impl Host) {
        if !self.awaits_message && self.task.is_none() {
            self.awaits_message = true;
            host.post_message(Wake::MESSAGE);
        }
    }

    pub fn message_arrived(&mut self, host: &impl Host, signals: SignalSet, slot: Slot) {
        if !std::mem::take(&mut self.awaits_message) {
            return;
        }
        if signals.has(Signal::Task) {
            host.set_timer(Wake::TASK, Millis(0.0));
            self.task = Some(Stopwatch { since: host.now(), slot });
        }
        if signals.has(Signal::Microtask) && host.queue_microtask(Wake::MICROTASK) {
            self.microtask = Some(Stopwatch { since: host.now(), slot });
        }
    }
}
