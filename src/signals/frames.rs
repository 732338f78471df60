//! `raf` and `frame`: the wait for one animation frame, then the intervals of a short burst of
//! them.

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
    seen: u8,
    rests_until: Millis,
}

impl Frames {
    pub fn start_round(&mut self, host: &impl Host, signals: SignalSet, now: Millis, slot: Slot) {
        let wanted = signals.has(Signal::Raf) || self.may_burst(signals, now);
        if wanted && self.watch.is_none() {
            self.seen = 0;
            self.request(host, now, slot);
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
        // Frames can stop while timers go on, as when another app covers the page.
        let Some(watch) = self.watch.take().filter(|watch| now - watch.since <= GAP_LIMIT) else {
            return;
        };
        self.seen += 1;
        if self.seen > 2 {
            recorder.record(host, Signal::Frame, watch, now);
        } else if self.seen == 1 && signals.has(Signal::Raf) {
            recorder.record(host, Signal::Raf, watch, now);
        }
        if self.seen == BURST_FRAMES {
            self.rests_until = now + BURST_REST;
        } else if self.may_burst(signals, now) {
            self.request(host, now, current);
        }
    }

    fn may_burst(&self, signals: SignalSet, now: Millis) -> bool {
        signals.has(Signal::Frame) && now >= self.rests_until
    }

    fn request(&mut self, host: &impl Host, now: Millis, slot: Slot) {
        self.watch = host.request_frame(Wake::FRAME).then_some(Stopwatch { since: now, slot });
    }
}
