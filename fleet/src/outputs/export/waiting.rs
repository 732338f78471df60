//! Time as an export sees it, and the pauses after failures.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A mistaken `Retry-After` must not stop an export for days.
const LONGEST_REST: Duration = Duration::from_secs(3600);

/// The time, and a way to pass it.
pub trait Clock {
    /// Epoch milliseconds.
    fn now_ms(&self) -> i64;

    /// Waits, and says whether to go on. It returns `false` early when the export is told to stop.
    fn sleep(&self, duration: Duration) -> bool;
}

/// The real clock. It says to stop once the channel's sender is gone.
pub struct WallClock(pub Receiver<()>);

impl Clock for WallClock {
    fn now_ms(&self) -> i64 {
        crate::model::time::now_ms()
    }

    fn sleep(&self, duration: Duration) -> bool {
        self.0.recv_timeout(duration) == Err(RecvTimeoutError::Timeout)
    }
}

/// The pause after `failures` in a row: doubling, with jitter, and no less than the receiver
/// `asked` for.
pub fn pause(failures: u32, asked: Option<Duration>, dice: &mut fastrand::Rng) -> Duration {
    let longest = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(failures - 1)).min(LONGEST_PAUSE);
    longest.mul_f64(0.5 + dice.f64() / 2.0).max(asked.unwrap_or_default().min(LONGEST_REST))
}

/// While the store is down, devices keep their summaries. What it holds on its return has therefore
/// not settled.
#[derive(Default)]
pub struct Outage {
    since_ms: Option<i64>,
    /// Nothing should be read before this time.
    pub settled_ms: i64,
}

impl Outage {
    /// The store did not answer.
    pub fn note_failure(&mut self, now_ms: i64) {
        self.since_ms.get_or_insert(now_ms);
    }

    /// The store answered. If that ends an outage, devices get as long again to send, up to
    /// `settle_ms`.
    pub fn ends(&mut self, now_ms: i64, settle_ms: i64) -> bool {
        let since_ms = self.since_ms.take();
        since_ms
            .inspect(|since_ms| self.settled_ms = now_ms + (now_ms - since_ms).min(settle_ms))
            .is_some()
    }
}
