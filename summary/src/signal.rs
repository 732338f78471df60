//! The signals of a slice and their distributions.

use serde::ser::{Serialize, SerializeStruct, Serializer};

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

/// Distributions by signal: an object on the wire.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signals<T = String>(pub Vec<(Signal, Distribution<T>)>);

impl<T: Serialize> Serialize for Signals<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A struct rather than a map: it shares its code with the other objects, which keeps the device build small.
        let mut object = serializer.serialize_struct("Signals", self.0.len())?;
        for (signal, distribution) in &self.0 {
            object.serialize_field(signal.name(), distribution)?;
        }
        object.end()
    }
}

#[cfg(feature = "read")]
mod read {
    use super::{Signal, Signals};
    use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
    use std::marker::PhantomData;

    struct KnownSignals<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for KnownSignals<T> {
        type Value = Signals<T>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("an object of signals")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Signals<T>, M::Error> {
            let mut signals = Vec::new();
            while let Some(name) = map.next_key::<String>()? {
                match Signal::from_name(&name) {
                    Some(signal) if signals.iter().any(|(seen, _)| *seen == signal) => {
                        return Err(M::Error::duplicate_field(signal.name()));
                    }
                    Some(signal) => signals.push((signal, map.next_value()?)),
                    None => _ = map.next_value::<IgnoredAny>()?,
                }
            }
            Ok(Signals(signals))
        }
    }

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Signals<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_map(KnownSignals(PhantomData))
        }
    }
}
