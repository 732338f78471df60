//! `raf` and `frame`: the wait for one animation frame, then the intervals of a short burst.

use super::SignalSet;
use crate::contexts::Slot;
use crate::recorder::{Recorder, Stopwatch};
use crate::silence::GAP_LIMIT;
use crate::{Host, Millis, Wake};
use loopscope_summary::Signal;

/// The frame that answers the request, one whose interval only shows the renderer waking up, and
/// four that count.
const BURST_FRAMES: u8 = 6;
/// Without a rest between bursts, dense sampling would become a standing frame loop.
const BURST_REST: Millis = Millis(500.0);

#[derive(Default)]
pub(crate) struct Frames {
    /// Runs since the request or the last frame.
    pub watch: Option<Stopwatch>,
    requested: u8,
    seen: u8,
    rests_until: Millis,
}

impl Frames {
    pub fn start_round(&mut self, host: &impl Host, signals: SignalSet, now: Millis, slot: Slot) {
        let is_burst = signals.has(Signal::Frame) && now >= self.rests_until;
        if self.watch.is_none() && (is_burst || signals.has(Signal::Raf)) {
            self.requested = if is_burst { BURST_FRAMES } else { 1 };
            self.seen = 0;
            self.watch = Some(Stopwatch { since: now, slot });
            host.request_frames(Wake::FRAME, self.requested, now);
        }
    }

    pub fn wake<C: Clone + PartialEq>(
        &mut self,
        host: &impl Host,
        signals: SignalSet,
        now: Millis,
        current: Slot,
        recorder: &mut Recorder<C>,
    ) {
        let Some(watch) = self.watch.take() else { return };
        self.seen += 1;
        if self.seen < self.requested {
            self.watch = Some(Stopwatch { since: now, slot: current });
        } else if self.seen == BURST_FRAMES {
            self.rests_until = now + BURST_REST;
        }
        let signal = if self.seen == 1 { Signal::Raf } else { Signal::Frame };
        // Frames can stop while timers go on, as when another app covers the page.
        if self.seen != 2 && signals.has(signal) && now - watch.since <= GAP_LIMIT {
            recorder.record(host, signal, watch, now);
        }
    }
}
