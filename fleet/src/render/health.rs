//! "The app or the device?" as a sentence, and as a table of each resource's readings.

use crate::answers::health::{Health, Verdict};
use crate::answers::memory::{Row, Source};
use crate::model::text::{figure, percent};
use serde::Serialize;

/// One figure.
#[derive(Serialize)]
pub struct Reading {
    /// What it is.
    pub name: String,
    /// In `unit`.
    pub value: f64,
    /// `share` (from 0 to 1), or a unit to show after the value.
    pub unit: &'static str,
}

impl Reading {
    /// The value with its unit.
    pub fn text(&self) -> String {
        match self.unit {
            "share" => percent(self.value),
            unit => format!("{} {unit}", figure(self.value)),
        }
    }
}

/// What was not measured is not listed.
#[derive(Serialize)]
#[allow(missing_docs, reason = "docs/app-or-device.md defines them")]
pub struct Resource {
    pub name: &'static str,
    pub utilisation: Vec<Reading>,
    pub saturation: Vec<Reading>,
    pub errors: Vec<Reading>,
}

/// The verdict as a sentence.
pub fn summary(health: &Health) -> String {
    let Some(lag_p90_ms) = health.lag_p90_ms else { return "No lag samples match.".into() };
    let waits = format!("p90 lag is {} ms", figure(lag_p90_ms));
    let cpu = format!(
        "the same arithmetic takes {:.2} times as long as elsewhere on the same engine",
        health.cpu_slowdown.unwrap_or_default()
    );
    match health.verdict {
        Verdict::Healthy => format!("Neither: {waits}, so work seldom waits."),
        Verdict::Device => format!("The device, at least in part: {waits}, and {cpu}."),
        Verdict::App => format!("The app: {waits}, though {cpu}."),
        Verdict::Unknown => format!(
            "Unknown: {waits}, and there are too few cpu samples, here or elsewhere on the same \
             engine, to compare. Narrow the filter to a model, a screen or a day."
        ),
    }
}

fn readings(all: &[(&str, Option<f64>, &'static str)]) -> Vec<Reading> {
    let reading = |&(name, value, unit): &(&str, Option<f64>, _)| {
        Some(Reading { name: name.into(), value: value.filter(|value| value.is_finite())?, unit })
    };
    all.iter().filter_map(reading).collect()
}

/// The rows of the table.
pub fn resources(health: &Health) -> [Resource; 4] {
    let memory = |read: fn(&Row) -> Option<f64>| health.memory.as_ref().and_then(read);
    let origin = health
        .memory
        .iter()
        .flat_map(|row| [&*row.browser].into_iter().chain(row.source.map(Source::name)));
    let origin = origin.collect::<Vec<_>>().join(", ");
    let floor = format!("median floor ({origin})");
    [
        Resource {
            name: "Main thread",
            utilisation: readings(&[("busy share", health.busy_share, "share")]),
            saturation: readings(&[
                ("p90 lag", health.lag_p90_ms, "ms"),
                ("p90 input", health.input_p90_ms, "ms"),
                ("hang rate", health.hang_seconds_per_hour, "s/h"),
            ]),
            errors: readings(&[("uncaught errors", health.errors_per_hour, "/h")]),
        },
        Resource {
            name: "CPU",
            utilisation: readings(&[(
                "system load",
                memory(|row| Some(row.cpu_load?.p50)),
                "share",
            )]),
            saturation: readings(&[(
                "median cpu against others on the same engine",
                health.cpu_slowdown,
                "×",
            )]),
            errors: Vec::new(),
        },
        Resource {
            name: "Rendering",
            utilisation: readings(&[("median frame", health.frame_p50_ms, "ms")]),
            saturation: readings(&[(
                "frames over 25 ms",
                health.share_of_frames_over_25_ms,
                "share",
            )]),
            errors: readings(&[("frames over 50 ms", health.share_of_frames_over_50_ms, "share")]),
        },
        Resource {
            name: "Memory",
            utilisation: readings(&[
                (&floor, memory(|row| Some(row.floor_mb?.p50)), "MB"),
                ("of the heap limit", memory(|row| Some(row.heap_limit_share?.p50)), "share"),
                ("DOM", memory(|row| Some(row.dom_nodes?.p50)), "nodes"),
            ]),
            saturation: readings(&[
                ("rise of the floor", memory(|row| Some(row.leak?.mb_per_hour)), "MB/h"),
                ("available", memory(|row| Some(row.available_mb?.p50)), "MB"),
            ]),
            errors: readings(&[("sessions with an unclean exit", health.unclean_share, "share")]),
        },
    ]
}

/// In the shape of its JSON.
pub fn json(health: &Health) -> serde_json::Value {
    serde_json::json!({
        "v": 1,
        "synthetic": health.synthetic,
        "verdict": health.verdict,
        "summary": summary(health),
        "resources": resources(health),
    })
}
