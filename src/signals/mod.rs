//! The measurements, one file for each way of taking them.

pub(crate) mod cpu;
pub(crate) mod frames;
pub(crate) mod input;
pub(crate) mod lag;
pub(crate) mod queues;

use loopscope_summary::Signal;

/// The signals that are switched on: bit `n` stands for `Signal::ALL[n]`.
#[derive(Clone, Copy, Debug)]
pub struct SignalSet(pub u8);

impl SignalSet {
    pub(crate) fn has(self, signal: Signal) -> bool {
        self.0 & (1 << signal as u8) != 0
    }

    /// Whether any signal is measured in rounds.
    pub(crate) fn has_rounds(self) -> bool {
        self.has(Signal::Task)
            || self.has(Signal::Microtask)
            || self.has(Signal::Raf)
            || self.has(Signal::Frame)
    }
}
