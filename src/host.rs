//! What the probe needs from the page it runs in.

use crate::Millis;
use serde::Serialize;

/// Names one of the probe's callbacks. The host passes it back to
/// [`Probe::wake`](crate::Probe::wake).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wake(pub u8);

impl Wake {
    pub(crate) const FLUSH: Self = Self(0);
    pub(crate) const SETTLE: Self = Self(1);
    pub(crate) const ROUND: Self = Self(2);
    pub(crate) const MESSAGE: Self = Self(3);
    pub(crate) const MICROTASK: Self = Self(4);
    pub(crate) const TASK: Self = Self(5);
    pub(crate) const FRAME: Self = Self(6);
    pub(crate) const INPUT: Self = Self(7);
    pub(crate) const CPU: Self = Self(8);
    /// This and every greater number is a `lag` timer.
    pub(crate) const FIRST_LAG: Self = Self(9);
}

/// The clock, the queues and random numbers. No request calls back from inside itself.
pub trait Host {
    /// Text as the host holds it.
    type Text: Serialize;

    /// Encodes `bytes` as standard base64.
    fn base64(&self, bytes: &[u8]) -> Self::Text;
    /// Reads the monotonic clock.
    fn now(&self) -> Millis;
    /// Draws from the uniform distribution on [0, 1).
    fn uniform(&self) -> f64;
    /// Draws from the exponential distribution with a mean of 1.
    fn exponential(&self) -> f64;
    /// Sets a timer for a whole number of milliseconds, replacing an earlier one for the same
    /// `wake`.
    fn set_timer(&self, wake: Wake, delay: Millis);
    /// Calls back from a new task that is not a timer.
    fn post_message(&self, wake: Wake);
    /// Calls back from a microtask. False if the engine has none.
    fn queue_microtask(&self, wake: Wake) -> bool;
    /// Calls back before each of the next `count` frames after `now`. Those that come on time may
    /// be passed on late, with their true times and before any other call.
    fn request_frames(&self, wake: Wake, count: u8, now: Millis);
    /// Cancels every timer and frame request. A message or microtask may still arrive.
    fn cancel_all(&self);
    /// Whether there is evidence that the page was running, not suspended, for most of this time.
    /// Must not call the probe.
    fn was_running(&self, start: Millis, end: Millis) -> bool;
    /// Reports that the loop was blocked at least from `start` for `duration`. Must not call the
    /// probe.
    fn stalled(&self, start: Millis, duration: Millis);
    /// Reports that `lag` has stayed at the level of `mid` (1) or `low` (2). Must not call the
    /// probe.
    fn tier_judged(&self, rank: u8);
}
