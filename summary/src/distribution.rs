//! The distributions of a slice's signals.

use crate::signal::{Signal, TIMING_PREFIX};
use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde::ser::{Serialize, Serializer};

/// The samples of one signal. `hdr` is the truth; the other fields are for people, in
/// milliseconds, and are not read.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Distribution {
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
    pub hdr: String,
}

/// Distributions by the signal's name: an object on the wire.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signals(pub Vec<(String, Distribution)>);

impl Serialize for Signals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, distribution)| (name, distribution)))
    }
}

/// Far more than the probe sends. It keeps the search for a repeated name short.
const MAX_SIGNALS: usize = 256;

struct KnownSignals;

impl<'de> Visitor<'de> for KnownSignals {
    type Value = Signals;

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

impl<'de> Deserialize<'de> for Signals {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(KnownSignals)
    }
}
