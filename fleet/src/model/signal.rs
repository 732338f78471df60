//! The kinds of measurement that a store keeps, each under its name.

use arrayvec::ArrayString;
use loopscope_summary::{Signal as BuiltIn, TIMING_PREFIX};

const MAX_TIMING_CHARS: usize = 64;

/// A kind of measurement: one that the probe takes itself, or a timing that the app named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "as in loopscope_summary::Signal")]
pub enum Signal {
    Lag,
    Task,
    Microtask,
    Raf,
    Frame,
    Input,
    Cpu,
    Launch,
    /// `timing.NAME`.
    Timing(TimingName),
}

/// A valid `timing.NAME`. It is held in place, so that a [`Signal`] can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimingName(ArrayString<{ TIMING_PREFIX.len() + MAX_TIMING_CHARS }>);

impl Signal {
    /// Every signal but the timings. SQLite stores keep their positions, so those never change.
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
    pub fn name(&self) -> &str {
        let built_in = match self {
            Self::Lag => BuiltIn::Lag,
            Self::Task => BuiltIn::Task,
            Self::Microtask => BuiltIn::Microtask,
            Self::Raf => BuiltIn::Raf,
            Self::Frame => BuiltIn::Frame,
            Self::Input => BuiltIn::Input,
            Self::Cpu => BuiltIn::Cpu,
            Self::Launch => BuiltIn::Launch,
            Self::Timing(TimingName(name)) => return name,
        };
        built_in.name()
    }

    /// The signal with exactly this key. A timing's own name is 1 to 64 letters, digits, `-` or
    /// `_`, and its case matters.
    pub fn from_name(name: &str) -> Option<Self> {
        let Some(own_name) = name.strip_prefix(TIMING_PREFIX) else {
            return Self::ALL.into_iter().find(|signal| signal.name() == name);
        };
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let is_valid = !own_name.is_empty() && own_name.bytes().all(is_allowed);
        let name = ArrayString::from(name).ok().filter(|_| is_valid)?;
        Some(Self::Timing(TimingName(name)))
    }

    /// Whether the app or a plugin named it.
    pub fn is_timing(&self) -> bool {
        matches!(self, Self::Timing(_))
    }

    /// Whether each sample is the length of a frame.
    pub fn times_frames(&self) -> bool {
        *self == Self::Frame || self.name() == "timing.navigation-frame"
    }

    /// What one sample weighs: a `lag` sample stands for the time until the next.
    pub fn sample_weight(&self, sample_interval_ms: u32) -> u64 {
        if *self == Self::Lag { sample_interval_ms.into() } else { 1 }
    }
}

impl std::fmt::Display for Signal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl serde::Serialize for Signal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
