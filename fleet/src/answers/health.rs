//! "The app or the device?": utilisation, saturation and errors of each resource, for any part of the fleet.

use crate::answers::memory;
use crate::model::histogram::{Histogram, bucket_of};
use crate::model::query::{Filter, Query, comparable_within};
use crate::model::signal::Signal;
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

/// The answer. What was not measured is `None`.
#[derive(Debug)]
#[allow(missing_docs, reason = "docs/app-or-device.md defines them")]
pub struct Health {
    pub synthetic: bool,
    pub verdict: Verdict,
    pub busy_share: Option<f64>,
    pub lag_p90_ms: Option<f64>,
    pub input_p90_ms: Option<f64>,
    pub hang_seconds_per_hour: Option<f64>,
    pub errors_per_hour: Option<f64>,
    /// How many times as long the same arithmetic takes as elsewhere on the same engine.
    pub cpu_slowdown: Option<f64>,
    pub frame_p50_ms: Option<f64>,
    pub share_of_frames_over_25_ms: Option<f64>,
    pub share_of_frames_over_50_ms: Option<f64>,
    pub unclean_share: Option<f64>,
    /// Sources and engines cannot be merged, so this is the commonest.
    pub memory: Option<memory::Row>,
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn quantile_ms(histogram: &Histogram, share: f64) -> Option<f64> {
    (!histogram.is_empty()).then(|| histogram.ms_at(share))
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

fn judge(lag_p90_ms: Option<f64>, cpu_slowdown: Option<f64>) -> Verdict {
    match (lag_p90_ms, cpu_slowdown) {
        (Some(ms), _) if ms * 1000.0 <= f64::from(BUSY_MICROS) => Verdict::Healthy,
        (Some(_), Some(slowdown)) if slowdown >= SLOW_CPU => Verdict::Device,
        (Some(_), Some(_)) => Verdict::App,
        _ => Verdict::Unknown,
    }
}

/// The figures of the data that `filter` accepts.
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
    let lag_p90_ms = quantile_ms(&main.histogram(), 0.9);
    let frames_over =
        |micros: u32| ratio(frames.weight_from(bucket_of(micros + 1)), frames.total());
    let hourly = |rate: Option<f64>, unit: f64| rate.map(|rate| rate * HOUR_MS as f64 / unit);
    Ok(Health {
        synthetic: main.has_synthetic,
        verdict: judge(lag_p90_ms, slowdown),
        busy_share: ratio(main.lag.busy_ms, main.lag.observed_ms),
        lag_p90_ms,
        input_p90_ms: quantile_ms(&input, 0.9),
        hang_seconds_per_hour: hourly(ratio(main.lag.hang_ms, main.lag.observed_ms), 1000.0),
        errors_per_hour: hourly(ratio(main.errors, main.error_time_ms), 1.0),
        cpu_slowdown: slowdown,
        frame_p50_ms: quantile_ms(&frames, 0.5),
        share_of_frames_over_25_ms: frames_over(LATE_FRAME_MICROS),
        share_of_frames_over_50_ms: frames_over(BUSY_MICROS),
        unclean_share: ratio(main.unclean_sessions, main.sessions),
        memory: memory.groups.into_iter().max_by_key(|row| (row.source.is_some(), row.sessions)),
    })
}
