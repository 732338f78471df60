//! "The app or the device?": utilisation, saturation and errors of each resource, for any part of
//! the fleet.

mod loader;
mod others;
mod past;

pub use past::{History, Step};

use crate::answers::memory;
use crate::model::histogram::{Histogram, bucket_of};
use crate::model::query::{Detail, Filter, Query};
use crate::model::signal::Signal;
use crate::model::time::HOUR_MS;
use crate::stats::comparison::{Figure, Shift};
use crate::stats::grades::grade;
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::BUSY_MICROS;
use serde::Serialize;

/// A CPU that takes this many times as long as others do, or as it used to, is slow.
const SLOW_CPU: f64 = 1.25;
/// The greatest p-value at which a CPU is surely slower than others.
const SURE_P: f64 = 0.05;
/// A frame at 50 or 60 Hz that took longer missed its turn.
const LATE_FRAME_MICROS: u32 = 25_000;

/// What is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Work seldom waits.
    Healthy,
    /// Work waits, and the CPU is not the reason.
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
    /// How `lag` compares with this population's own past.
    pub lag_history: History,
    /// Likewise `cpu`.
    pub cpu_history: History,
    /// Above 1, the comparisons with the past and with other sets read one session in so many.
    pub compared_one_in: u64,
    pub busy_share: Option<f64>,
    pub lag_p90_ms: Option<f64>,
    pub input_p90_ms: Option<f64>,
    pub hang_seconds_per_hour: Option<f64>,
    pub errors_per_hour: Option<f64>,
    /// How many times as long the same arithmetic takes as on comparable other sets.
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

fn slowdown(shift: &Shift) -> f64 {
    shift.after / shift.before
}

fn judge(lag: &Histogram, others: Option<&Shift>, [waits, cpu]: [&History; 2]) -> Verdict {
    if lag.is_empty() {
        return Verdict::Unknown;
    } else if [Figure::BusyShare, Figure::HangRate].iter().all(|figure| grade(*figure, lag) == 0) {
        return Verdict::Healthy;
    } else if cpu.step().is_some_and(|step| slowdown(&step.shift) >= SLOW_CPU) {
        return Verdict::Device;
    }
    let has_cpu_past = !matches!(cpu, History::Unknown);
    match others {
        Some(shift) if slowdown(shift) < SLOW_CPU => Verdict::App,
        Some(shift) if shift.is_found(1.0, SURE_P) => Verdict::Device,
        _ if has_cpu_past && waits.step().is_some_and(Step::is_slower) => Verdict::App,
        _ => Verdict::Unknown,
    }
}

/// The figures of the data that `filter` accepts.
pub fn assess(store: &dyn Store, filter: &Filter) -> Result<Health> {
    let whole = |signal| Query::new(filter.clone(), Vec::new(), signal, Detail::Histogram);
    let queries = [Signal::Lag, Signal::Frame, Signal::Input].map(whole);
    // Sums take every core that is free, so they come after the comparisons have started.
    let (against_others, (histories, answers)) = rayon::join(
        || others::compare_cpu(store, filter),
        || (past::compare(store, filter), store.groups_of_each(&queries)),
    );
    let (mut answers, against_others, histories) = (answers?, against_others?, histories?);
    let compared_one_in = against_others.one_in.max(histories.one_in);
    let (against_others, [lag_history, cpu_history]) = (against_others.value, histories.value);
    let [main, frames, input] = std::array::from_fn(|at| answers[at].pop().unwrap_or_default());
    let (frames, input) = (frames.histogram(), input.histogram());
    let memory = memory::figures(store, filter, &[])?;
    let lag = main.histogram();
    let frames_over =
        |micros: u32| ratio(frames.weight_from(bucket_of(micros + 1)), frames.total());
    let hourly = |rate: Option<f64>, unit: f64| rate.map(|rate| rate * HOUR_MS as f64 / unit);
    Ok(Health {
        synthetic: main.has_synthetic,
        verdict: judge(&lag, against_others.as_ref(), [&lag_history, &cpu_history]),
        lag_history,
        cpu_history,
        compared_one_in,
        busy_share: ratio(main.lag.busy_ms, main.lag.observed_ms),
        lag_p90_ms: quantile_ms(&lag, 0.9),
        input_p90_ms: quantile_ms(&input, 0.9),
        hang_seconds_per_hour: hourly(ratio(main.lag.hang_ms, main.lag.observed_ms), 1000.0),
        errors_per_hour: hourly(ratio(main.errors, main.error_time_ms), 1.0),
        cpu_slowdown: against_others.as_ref().map(slowdown),
        frame_p50_ms: quantile_ms(&frames, 0.5),
        share_of_frames_over_25_ms: frames_over(LATE_FRAME_MICROS),
        share_of_frames_over_50_ms: frames_over(BUSY_MICROS),
        unclean_share: ratio(main.unclean_sessions, main.all_sessions),
        memory: memory.groups.into_iter().max_by_key(|row| (row.source.is_some(), row.sessions)),
    })
}
