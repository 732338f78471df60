//! The names of the signals.

/// What comes before the name of a duration that the app or a plugin measured.
pub const TIMING_PREFIX: &str = "timing.";

/// A kind of measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Signal {
    /// How long a timer that became due at a random moment waited.
    Lag,
    /// `setTimeout(f, 0)` from call to callback.
    Task,
    /// A microtask from queueing to running.
    Microtask,
    /// `requestAnimationFrame` from call to callback.
    Raf,
    /// The time between consecutive frames.
    Frame,
    /// A key press, from its time stamp to the next frame.
    Input,
    /// The time that a fixed piece of arithmetic takes.
    Cpu,
    /// A summary's `launchMs`, which readers keep as a signal with one sample for each session.
    Launch,
}

impl Signal {
    /// Every signal, in the order of its discriminant.
    pub const ALL: [Self; 8] = [
        Self::Lag,
        Self::Task,
        Self::Microtask,
        Self::Raf,
        Self::Frame,
        Self::Input,
        Self::Cpu,
        Self::Launch,
    ];

    /// The signal's key in a summary.
    pub fn name(self) -> &'static str {
        ["lag", "task", "microtask", "raf", "frame", "input", "cpu", "launch"][self as usize]
    }

    /// The signal with this key.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|signal| signal.name() == name)
    }
}
