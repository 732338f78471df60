//! Judges from `lag` which tier the device is performing at. What follows from that is up to the
//! host.
//!
//! Samples are graded in blocks, and a verdict is the best grade of three in a row. The samples of
//! one stall arrive together, so they reach two blocks at the most, however long it was.

use crate::time::Micros;
use crate::{Host, Millis};

/// The greatest p90 of `high` and of `mid`, as in `loopscope tiers`.
const HIGH_LIMIT: Micros = Micros(30_000);
const MID_LIMIT: Micros = Micros(100_000);
const BLOCK_SAMPLES: u32 = 50;
/// Keeps dense sampling from judging a launch or one heavy transition.
const BLOCK_TIME: Millis = Millis(5000.0);

#[derive(Default)]
pub(crate) struct TierJudge {
    samples: u32,
    over_high: u32,
    over_mid: u32,
    /// The earliest end of the open block; 0 before the first review.
    open_until: Millis,
    /// Of the last two blocks: 0 for `high`, 1 for `mid`, 2 for `low`.
    grades: [u8; 2],
}

impl TierJudge {
    pub fn count(&mut self, lag: Micros) {
        self.samples += 1;
        self.over_high += u32::from(lag.0 > HIGH_LIMIT.0);
        self.over_mid += u32::from(lag.0 > MID_LIMIT.0);
    }

    /// Closes the block if it is complete, and tells the host of a verdict below `high`.
    pub fn review(&mut self, host: &impl Host, now: Millis) {
        if self.open_until == Millis(0.0) {
            self.open_until = now + BLOCK_TIME;
        }
        if self.samples < BLOCK_SAMPLES || now < self.open_until {
            return;
        }
        let tenth = self.samples / 10;
        let grade = u8::from(self.over_high > tenth) + u8::from(self.over_mid > tenth);
        let [older, newer] = self.grades;
        *self = Self { open_until: now + BLOCK_TIME, grades: [newer, grade], ..Self::default() };
        let verdict = grade.min(older).min(newer);
        if verdict > 0 {
            host.tier_judged(verdict);
        }
    }
}
