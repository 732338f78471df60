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
    pub const ALL: [Self; BuiltIn::ALL.len()] = {
        let (mut all, mut at) = ([Self::Lag; _], 0);
        while at < all.len() {
            all[at] = Self::of(BuiltIn::ALL[at]);
            at += 1;
        }
        all
    };

    /// The summary's list decides which signals there are, and their names and order. One that is
    /// added there does not compile until it has a variant here.
    const fn of(built_in: BuiltIn) -> Self {
        match built_in {
            BuiltIn::Lag => Self::Lag,
            BuiltIn::Task => Self::Task,
            BuiltIn::Microtask => Self::Microtask,
            BuiltIn::Raf => Self::Raf,
            BuiltIn::Frame => Self::Frame,
            BuiltIn::Input => Self::Input,
            BuiltIn::Cpu => Self::Cpu,
            BuiltIn::Launch => Self::Launch,
        }
    }

    /// The signal's key in a summary.
    pub fn name(&self) -> &str {
        if let Self::Timing(TimingName(name)) = self {
            return name;
        }
        BuiltIn::ALL.into_iter().find(|each| Self::of(*each) == *self).map_or("", BuiltIn::name)
    }

    /// The signal with exactly this key. A timing's own name is 1 to 64 letters, digits, `-` or
    /// `_`, and its case matters.
    pub fn from_name(name: &str) -> Option<Self> {
        let Some(own_name) = name.strip_prefix(TIMING_PREFIX) else {
            return BuiltIn::from_name(name).map(Self::of);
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
