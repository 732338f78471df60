//! Decides when a window closes.

use crate::{Host, Millis, Wake};

/// A session that dies young is often one of the worst, so its first summary leaves within this
/// time.
const FIRST_WINDOW: Millis = Millis(30_000.0);
/// A stall this long may be followed by a crash or by the viewer pulling the plug.
const LONG_STALL: Millis = Millis(2000.0);
/// Keeps a device that stalls all the time from also sending all the time.
const EARLY_CLOSE_SPACING: Millis = Millis(60_000.0);

#[derive(Clone, Copy)]
enum Stage {
    First,
    /// A window of random length, so that devices that start together do not report together.
    Spread,
    Steady,
}

pub(crate) struct FlushSchedule {
    interval: Millis,
    next: Stage,
    pub due: Millis,
    next_early_close: Millis,
}

impl FlushSchedule {
    pub fn new(interval: Millis, opens_session: bool) -> Self {
        let next = if opens_session { Stage::First } else { Stage::Spread };
        Self { interval, next, due: Millis::NEVER, next_early_close: Millis(f64::NEG_INFINITY) }
    }

    /// Chooses when the window that opens `now` is due to close.
    pub fn open_window(&mut self, host: &impl Host, now: Millis) {
        let (longest, min_share, next) = match self.next {
            Stage::First => (self.interval.min(FIRST_WINDOW), 0.5, Stage::Spread),
            Stage::Spread => (self.interval, 0.1, Stage::Steady),
            Stage::Steady => (self.interval, 1.0, Stage::Steady),
        };
        self.next = next;
        self.due = now + longest * (min_share + (1.0 - min_share) * host.uniform());
    }

    pub fn arm(&self, host: &impl Host, now: Millis) {
        host.set_timer(Wake::FLUSH, Millis((self.due.max(now) - now).rounded()));
    }

    /// Whether a stall of this length closes the window.
    pub fn closes_after(&mut self, stall: Millis, now: Millis) -> bool {
        let closes = stall >= LONG_STALL && now >= self.next_early_close;
        if closes {
            self.next_early_close = now + EARLY_CLOSE_SPACING;
        }
        closes
    }
}
