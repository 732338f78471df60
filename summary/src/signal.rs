//! The signals of a slice and their distributions.

use serde::ser::{Serialize, Serializer};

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

/// The samples of one signal. `hdr` is the truth; the other fields are for people, in milliseconds, and are not read.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "read", derive(serde::Deserialize))]
pub struct Distribution<T = String> {
    /// The number of samples.
    #[serde(skip_deserializing)]
    pub count: u32,
    /// The median.
    #[serde(skip_deserializing)]
    pub p50: f64,
    /// The 75th percentile.
    #[serde(skip_deserializing)]
    pub p75: f64,
    /// The 90th percentile.
    #[serde(skip_deserializing)]
    pub p90: f64,
    /// The 99th percentile.
    #[serde(skip_deserializing)]
    pub p99: f64,
    /// The longest sample.
    #[serde(skip_deserializing)]
    pub max: f64,
    /// Counts of microseconds in HdrHistogram's compressed base64 form.
    pub hdr: T,
}

/// Distributions by the signal's name: an object on the wire.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signals<T = String, K = Signal>(pub Vec<(K, Distribution<T>)>);

impl Serialize for Signal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<T: Serialize, K: Serialize> Serialize for Signals<T, K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, distribution)| (name, distribution)))
    }
}

#[cfg(feature = "read")]
mod read {
    use super::{Signal, Signals, TIMING_PREFIX};
    use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
    use std::marker::PhantomData;

    /// Far more than the probe sends. It keeps the search for a repeated name short.
    const MAX_SIGNALS: usize = 256;

    struct KnownSignals<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for KnownSignals<T> {
        type Value = Signals<T, String>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("an object of signals")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
            let mut signals = Vec::new();
            while let Some(name) = map.next_key::<String>()? {
                if Signal::from_name(&name).is_none() && !name.starts_with(TIMING_PREFIX) {
                    // A later probe's signal can have any shape.
                    map.next_value::<IgnoredAny>()?;
                } else if signals.iter().any(|(seen, _)| *seen == name) {
                    return Err(M::Error::custom(format_args!("duplicate field `{name}`")));
                } else if signals.len() == MAX_SIGNALS {
                    return Err(M::Error::custom(format_args!(
                        "a slice is past the limit of {MAX_SIGNALS} signals"
                    )));
                } else {
                    signals.push((name, map.next_value()?));
                }
            }
            Ok(Signals(signals))
        }
    }

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Signals<T, String> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_map(KnownSignals(PhantomData))
        }
    }
}
