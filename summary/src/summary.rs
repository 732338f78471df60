//! A summary's fields.

use crate::distribution::Signals;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Names with text values.
pub type Labels = BTreeMap<String, String>;

/// One window of one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The format's version.
    pub v: u32,
    /// Random for each start of the probe.
    pub session: String,
    /// Counts the session's summaries from 0. With `session` it identifies the summary, also across
    /// retries.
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
    pub app: Labels,
    /// Labels for the whole session.
    #[serde(default)]
    pub tags: Labels,
    /// What is known of the hardware.
    #[serde(default)]
    pub device: Labels,
    /// How the samples were taken.
    pub probe: ProbeInfo,
    /// One for each context that was current in the window.
    pub slices: Vec<Slice>,
    /// What was left out.
    #[serde(default)]
    pub dropped: Dropped,
    /// The session ended with no hide or stop. Such a summary has no samples, only the last
    /// context, and the next launch sends it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unclean: bool,
    /// `high`, `mid` or `low`: what the app was told the device can do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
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
pub type Evidence = serde_json::Value;

/// How a summary's samples were taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProbeInfo {
    /// The version of the npm package.
    pub version: String,
    /// `wasm` or `js`.
    pub engine: String,
    /// The mean gap between `lag` samples, and so the time that each stands for.
    pub sample_interval_ms: f64,
    /// The share of sessions that measure.
    #[serde(default = "every_session")]
    pub sample_rate: f64,
    /// The smallest step that the device's clock was seen to take.
    #[serde(default)]
    pub clock_step_ms: f64,
}

fn every_session() -> f64 {
    1.0
}

/// The samples of one context in one window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slice {
    /// The labels that were current.
    pub context: Labels,
    /// How long they were current.
    pub active_ms: f64,
    /// The signals that have samples.
    pub signals: Signals,
}

/// Measurements that were not the app's fault and so became no samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Dropped {
    /// Measurements that were pending when the page was hidden or paused.
    pub hidden: u32,
    /// Silences too long to be a stall.
    pub gap: u32,
    /// Their total length.
    pub gap_ms: f64,
    /// Earlier summaries that the outbox had to give up.
    pub summaries: u32,
}
