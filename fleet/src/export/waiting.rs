//! Time as an export sees it, and the pauses between attempts.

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
        crate::time::now_ms()
    }

    fn sleep(&self, duration: Duration) -> bool {
        self.0.recv_timeout(duration) == Err(RecvTimeoutError::Timeout)
    }
}

/// The pause after `failures` in a row: doubling, with jitter, and no less than the receiver `asked` for.
pub fn pause(failures: u32, asked: Option<Duration>, dice: &mut fastrand::Rng) -> Duration {
    let longest = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(failures - 1)).min(LONGEST_PAUSE);
    longest.mul_f64(0.5 + dice.f64() / 2.0).max(asked.unwrap_or_default().min(LONGEST_REST))
}
