//! The summary, version 1: what a device sends for one window of measurements.
//!
//! The types are generic over their text and labels so that the device can pass JavaScript values through without
//! copying them into WebAssembly. Readers use the defaults and the `read` feature.

mod signal;

use serde::Serialize;
pub use signal::{Distribution, Signal, Signals, TIMING_PREFIX};
use std::collections::BTreeMap;

/// The value of [`Summary::v`].
pub const VERSION: u32 = 1;
/// The least value of a histogram, in microseconds.
pub const LOWEST_MICROS: u32 = 1;
/// The greatest value of a histogram, in microseconds.
pub const HIGHEST_MICROS: u32 = 60_000_000;
/// The precision of a histogram.
pub const SIGNIFICANT_DIGITS: u8 = 2;
/// A `lag` sample that waited longer than this counts as busy time.
pub const BUSY_MICROS: u32 = 50_000;
/// A `lag` sample that waited longer than this counts as hang time.
pub const HANG_MICROS: u32 = 250_000;

/// Names with text values.
pub type Labels = BTreeMap<String, String>;

/// The fields of a summary that the engine measures. On the device, TypeScript puts the others around them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Measured<T = String, L = Labels> {
    /// How long the window was open.
    pub duration_ms: f64,
    /// One for each context that was current in the window.
    pub slices: Vec<Slice<T, L, Signal>>,
    /// What was left out.
    pub dropped: Dropped,
}

/// One window of one session.
#[cfg(feature = "read")]
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(
    rename_all = "camelCase",
    bound(deserialize = "T: serde::Deserialize<'de>, L: serde::Deserialize<'de> + Default")
)]
pub struct Summary<T = String, L = Labels> {
    /// The format's version.
    pub v: u32,
    /// Random for each start of the probe.
    pub session: T,
    /// Counts the session's summaries from 0. With `session` it identifies the summary, also across retries.
    pub seq: u32,
    /// When the window opened, in epoch milliseconds on the device's clock.
    pub start: f64,
    /// How long the window was open.
    pub duration_ms: f64,
    /// The time from the start of navigation to the opening of the window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age_ms: Option<f64>,
    /// From 0 to 31. A set draws it once, so that its sessions can be judged together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cohort: Option<u32>,
    /// When this copy left the device, on the same clock as `start`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<f64>,
    /// `name` and `version`, and optionally `env` and `build`.
    pub app: L,
    /// Labels for the whole session.
    #[serde(default)]
    pub tags: L,
    /// What is known of the hardware.
    #[serde(default)]
    pub device: L,
    /// How the samples were taken.
    pub probe: ProbeInfo<T>,
    /// One for each context that was current in the window.
    pub slices: Vec<Slice<T, L, String>>,
    /// What was left out.
    #[serde(default)]
    pub dropped: Dropped,
    /// The session ended with no hide or stop. Such a summary has no samples, and the next launch sends it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unclean: bool,
    /// `high`, `mid` or `low`: what the app was told the device can do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<T>,
    /// The time from the page's start to `markLaunched`, in one summary of a session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launch_ms: Option<f64>,
    /// The uncaught errors in the window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<u32>,
    /// Evidence, by plugin name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugins: Option<Evidence>,
}

/// What plugins add.
#[cfg(feature = "read")]
pub type Evidence = serde_json::Value;

/// How a summary's samples were taken.
#[cfg(feature = "read")]
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProbeInfo<T = String> {
    /// The version of the npm package.
    pub version: T,
    /// `wasm` or `js`.
    pub engine: T,
    /// The mean gap between `lag` samples, and so the time that each stands for.
    pub sample_interval_ms: f64,
    /// The share of sessions that measure.
    #[serde(default = "every_session")]
    pub sample_rate: f64,
    /// The smallest step that the device's clock was seen to take.
    #[serde(default)]
    pub clock_step_ms: f64,
}

#[cfg(feature = "read")]
fn every_session() -> f64 {
    1.0
}

/// The samples of one context in one window.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "read", derive(serde::Deserialize))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(
    feature = "read",
    serde(bound(
        deserialize = "L: serde::Deserialize<'de>, Signals<T, K>: serde::Deserialize<'de>"
    ))
)]
pub struct Slice<T = String, L = Labels, K = Signal> {
    /// The labels that were current.
    pub context: L,
    /// How long they were current.
    pub active_ms: f64,
    /// The signals that have samples.
    pub signals: Signals<T, K>,
}

/// Measurements that were not the app's fault and so became no samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "read", derive(serde::Deserialize))]
#[serde(rename_all = "camelCase", default)]
pub struct Dropped {
    /// Measurements that were pending when the page was hidden or paused.
    pub hidden: u32,
    /// Silences too long to be a stall.
    pub gap: u32,
    /// Their total length.
    pub gap_ms: f64,
    /// Earlier summaries that the outbox had to give up.
    #[cfg_attr(not(feature = "read"), serde(skip))]
    pub summaries: u32,
}

/// A slice as a reader has it, with its signals by name.
pub type NamedSlice = Slice<String, Labels, String>;
