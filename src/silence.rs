//! A silence so long that it is standby, unless there is evidence that the page was running.

use crate::contexts::Slot;
use crate::recorder::Recorder;
use crate::signals::lag::Lag;
use crate::{Dropped, Host, Millis};

/// A shorter silence is a stall, and needs no evidence.
pub(crate) const GAP_LIMIT: Millis = Millis(30_000.0);
/// A longer one is a gap whatever the evidence: standby that begins inside a task makes that task
/// look long.
const FREEZE_LIMIT: Millis = Millis(300_000.0);
/// With sparse sampling the probe is silent by choice. Such a silence counts from this long before
/// a timer was due.
const IDLE_ALLOWANCE: Millis = Millis(10_000.0);
/// Evidence of a task comes after its end.
pub(crate) const EVIDENCE_DELAY: Millis = Millis(100.0);

pub(crate) fn is_silence(last_wake: Millis, first_due: Millis, now: Millis) -> bool {
    now - last_wake.max(first_due - IDLE_ALLOWANCE) > GAP_LIMIT
}

/// A silence that waits for its evidence.
pub(crate) struct Silence {
    pub last_wake: Millis,
    /// The loop was certainly not free from here on.
    pub first_due: Millis,
    /// When it was noticed, which may be inside the task that caused it.
    pub end: Millis,
    /// When the loop was free again: never, until the first wake-up.
    pub freed: Millis,
    /// The part of it that is not yet in the active time of `slot`.
    pub unbooked: Millis,
    pub slot: Slot,
    /// The sampler that went through it.
    pub lag: Lag,
}

impl Silence {
    /// Counts it as a stall with its samples, or as a gap.
    pub fn decide<C: Clone + PartialEq>(
        &mut self,
        host: &impl Host,
        now: Millis,
        recorder: &mut Recorder<C>,
        dropped: &mut Dropped,
    ) {
        let length = self.end - self.last_wake;
        if length <= FREEZE_LIMIT && host.was_running(self.first_due, self.end) {
            recorder.contexts.entry(self.slot).active += self.unbooked;
            self.lag.record_overdue(host, self.end, self.freed.min(now), self.slot, recorder);
            recorder.settle();
        } else {
            dropped.gap += 1;
            dropped.gap_ms += length.rounded();
        }
    }
}
