//! What the probe measured in one window.
//!
//! Each struct reaches JavaScript as an array of its fields, which `engine/window.ts` names. For
//! objects, `serde-wasm-bindgen` would bring a hash map that the size budget has no room for.

use crate::counts::Series;
use serde::{Serialize, Serializer};

/// One window. `C` identifies a context, and `T` is the host's text.
#[derive(Debug)]
pub struct Window<C, T> {
    /// How long it was open.
    pub duration_ms: f64,
    /// What was left out.
    pub dropped: Dropped,
    /// One for each context that was current in it.
    pub slices: Vec<Slice<C, T>>,
}

/// Measurements that were not the app's fault and so became no samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dropped {
    /// Measurements that were pending when the page was hidden or paused.
    pub hidden: u32,
    /// Silences that were taken for standby.
    pub gap: u32,
    /// Their total length.
    pub gap_ms: f64,
}

/// The samples of one context.
#[derive(Debug)]
pub struct Slice<C, T> {
    /// The context.
    pub context: C,
    /// How long it was current.
    pub active_ms: f64,
    /// One for each signal or timing that has samples.
    pub distributions: Vec<Distribution<T>>,
}

/// The samples of one signal or timing in one context.
#[derive(Debug, PartialEq)]
pub struct Distribution<T> {
    /// Which signal or timing.
    pub series: Series,
    /// The number of samples.
    pub count: u32,
    /// p50, p75, p90, p99 and the maximum.
    pub percentiles_ms: [f64; 5],
    /// Counts of microseconds in HdrHistogram's compressed base64 form.
    pub hdr: T,
}

impl<C: Serialize, T: Serialize> Serialize for Window<C, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Dropped { hidden, gap, gap_ms } = self.dropped;
        (self.duration_ms, hidden, gap, gap_ms, &self.slices).serialize(serializer)
    }
}

impl<C: Serialize, T: Serialize> Serialize for Slice<C, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.context, self.active_ms, &self.distributions).serialize(serializer)
    }
}

impl<T: Serialize> Serialize for Distribution<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.series.0, self.count, self.percentiles_ms, &self.hdr).serialize(serializer)
    }
}
