//! "The app or the device?": utilisation, saturation and errors of each resource, for any part of the fleet.

use crate::answers::memory;
use crate::model::histogram::{Histogram, bucket_of};
use crate::model::query::{Filter, Query, comparable_within};
use crate::model::signal::Signal;
use crate::model::text::{figure, percent};
use crate::model::time::HOUR_MS;
use crate::store::{Group, Store};
use anyhow::Result;
use loopscope_summary::BUSY_MICROS;
use serde::Serialize;

/// A CPU that takes this many times as long as the others with its engine is slow.
const SLOW_CPU: f64 = 1.25;
/// With fewer `cpu` samples than this, here or elsewhere, there is no comparing.
const LEAST_CPU_SAMPLES: u64 = 20;
/// A frame at 50 or 60 Hz that took longer missed its turn.
const LATE_FRAME_MICROS: u32 = 25_000;

/// What is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Work seldom waits.
    Healthy,
    /// Work waits, on a CPU that is as quick as others.
    App,
    /// Work waits, on a slow CPU.
    Device,
    /// There is nothing to tell it by.
    Unknown,
}

/// One figure.
#[derive(Debug, Serialize)]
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
        if self.unit == "share" {
            percent(self.value)
        } else {
            format!("{} {}", figure(self.value), self.unit)
        }
    }
}

/// What was not measured is not listed.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "docs/app-or-device.md defines them")]
pub struct Resource {
    pub name: &'static str,
    pub utilisation: Vec<Reading>,
    pub saturation: Vec<Reading>,
    pub errors: Vec<Reading>,
}

/// The answer, in the shape of its JSON.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Health {
    pub v: u32,
    pub synthetic: bool,
    pub verdict: Verdict,
    pub summary: String,
    pub resources: [Resource; 4],
}

fn reading(name: impl Into<String>, value: Option<f64>, unit: &'static str) -> Option<Reading> {
    value.filter(|value| value.is_finite()).map(|value| Reading { name: name.into(), value, unit })
}

fn listed(readings: impl IntoIterator<Item = Option<Reading>>) -> Vec<Reading> {
    readings.into_iter().flatten().collect()
}

/// Not a number, and so no reading, where `whole` is 0.
fn ratio(part: u64, whole: u64) -> Option<f64> {
    Some(part as f64 / whole as f64)
}

/// The samples in `all` that are not in `part`, which is some of them.
fn without(all: &Histogram, part: &Histogram) -> Histogram {
    let own = |bucket| part.weight_from(bucket) - part.weight_from(bucket + 1);
    all.buckets().map(|(bucket, weight)| (bucket, weight.saturating_sub(own(bucket)))).collect()
}

/// The median `cpu` against that of all other data with the same engines: a geometric mean over those engines.
fn cpu_slowdown(here: &[Group], everywhere: &[Group]) -> Option<f64> {
    let compare = |group: &Group| {
        let own = group.histogram();
        let others =
            without(&everywhere.iter().find(|all| all.key == group.key)?.histogram(), &own);
        (own.total().min(others.total()) >= LEAST_CPU_SAMPLES)
            .then(|| ((own.ms_at(0.5) / others.ms_at(0.5)).ln(), group.samples as f64))
    };
    let (sum, samples) = here
        .iter()
        .filter_map(compare)
        .fold((0.0, 0.0), |sums, (log, samples)| (sums.0 + log * samples, sums.1 + samples));
    (samples > 0.0).then(|| (sum / samples).exp())
}

fn judge(lag_p90_ms: f64, cpu_slowdown: Option<f64>) -> (Verdict, String) {
    let waits = format!("p90 lag is {} ms", figure(lag_p90_ms));
    let against = |slowdown| {
        format!(
            "the same arithmetic takes {slowdown:.2} times as long as elsewhere on the same engine"
        )
    };
    match cpu_slowdown {
        _ if lag_p90_ms.is_nan() => (Verdict::Unknown, "No lag samples match.".into()),
        _ if lag_p90_ms * 1000.0 <= f64::from(BUSY_MICROS) => {
            (Verdict::Healthy, format!("Neither: {waits}, so work seldom waits."))
        }
        Some(slowdown) if slowdown >= SLOW_CPU => (
            Verdict::Device,
            format!("The device, at least in part: {waits}, and {}.", against(slowdown)),
        ),
        Some(slowdown) => {
            (Verdict::App, format!("The app: {waits}, though {}.", against(slowdown)))
        }
        None => (
            Verdict::Unknown,
            format!(
                "Unknown: {waits}, and there are too few cpu samples, here or elsewhere on the same engine, to compare. Narrow the filter to a model, a screen or a day."
            ),
        ),
    }
}

/// The table for the data that `filter` accepts.
pub fn assess(store: &dyn Store, filter: &Filter) -> Result<Health> {
    let load = |signal, filter: &Filter| {
        store.groups(&Query {
            filter: filter.clone(),
            by: comparable_within(signal),
            signal,
            with_contexts: false,
        })
    };
    let whole = |signal| anyhow::Ok(load(signal, filter)?.pop().unwrap_or_default());
    let (main, frames, input) =
        (whole(Signal::Lag)?, whole(Signal::Frame)?.histogram(), whole(Signal::Input)?.histogram());
    let cpus = load(Signal::Cpu, filter)?;
    let slowdown = if cpus.is_empty() {
        None
    } else {
        cpu_slowdown(&cpus, &load(Signal::Cpu, &Filter::default())?)
    };
    let memory = memory::figures(store, filter, &[])?;
    // Sources and engines cannot be merged, so the commonest speaks for the rest.
    let heap = memory.groups.iter().max_by_key(|row| (row.source.is_some(), row.sessions));
    let of_heap = |name: &str| {
        heap.map_or(String::new(), |row| {
            format!(
                "{name} ({})",
                [Some(&*row.browser), row.source.map(memory::Source::name)]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        })
    };

    let lag = main.histogram();
    let frames_over =
        |micros: u32| ratio(frames.weight_from(bucket_of(micros + 1)), frames.total());
    let hourly = |rate: Option<f64>, unit: f64| rate.map(|rate| rate * HOUR_MS as f64 / unit);
    let (verdict, summary) = judge(lag.ms_at(0.9), slowdown);
    let resources = [
        Resource {
            name: "Main thread",
            utilisation: listed([reading(
                "busy share",
                ratio(main.lag.busy_ms, main.lag.observed_ms),
                "share",
            )]),
            saturation: listed([
                reading("p90 lag", Some(lag.ms_at(0.9)), "ms"),
                reading("p90 input", Some(input.ms_at(0.9)), "ms"),
                reading(
                    "hang rate",
                    hourly(ratio(main.lag.hang_ms, main.lag.observed_ms), 1000.0),
                    "s/h",
                ),
            ]),
            errors: listed([reading(
                "uncaught errors",
                hourly(ratio(main.errors, main.error_time_ms), 1.0),
                "/h",
            )]),
        },
        Resource {
            name: "CPU",
            utilisation: listed([reading(
                "system load",
                heap.and_then(|row| Some(row.cpu_load?.p50)),
                "share",
            )]),
            saturation: listed([reading(
                "median cpu against others on the same engine",
                slowdown,
                "×",
            )]),
            errors: Vec::new(),
        },
        Resource {
            name: "Rendering",
            utilisation: listed([reading("median frame", Some(frames.ms_at(0.5)), "ms")]),
            saturation: listed([reading(
                "frames over 25 ms",
                frames_over(LATE_FRAME_MICROS),
                "share",
            )]),
            errors: listed([reading("frames over 50 ms", frames_over(BUSY_MICROS), "share")]),
        },
        Resource {
            name: "Memory",
            utilisation: listed([
                reading(
                    of_heap("median floor"),
                    heap.and_then(|row| Some(row.floor_mb?.p50)),
                    "MB",
                ),
                reading(
                    "of the heap limit",
                    heap.and_then(|row| Some(row.heap_limit_share?.p50)),
                    "share",
                ),
                reading("DOM", heap.and_then(|row| Some(row.dom_nodes?.p50)), "nodes"),
            ]),
            saturation: listed([
                reading(
                    "rise of the floor",
                    heap.and_then(|row| Some(row.leak?.mb_per_hour)),
                    "MB/h",
                ),
                reading("available", heap.and_then(|row| Some(row.available_mb?.p50)), "MB"),
            ]),
            errors: listed([reading(
                "sessions with an unclean exit",
                ratio(main.unclean_sessions, main.sessions),
                "share",
            )]),
        },
    ];
    Ok(Health { v: 1, synthetic: main.has_synthetic, verdict, summary, resources })
}
