//! Turns the groups of each device and version into a metric's points.

use crate::answers::report::PERCENTILES;
use crate::model::group::Group;
use crate::model::query::{BadRequest, comparable_within, parse_signal};
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::model::time::HOUR_MS;
use crate::stats::clock_step_ms;
use crate::stats::interval::{quantile_interval, share_interval};
use anyhow::{Context, Result};
use loopscope_summary::{BUSY_MICROS, HANG_MICROS, Labels};
use serde::Serialize;
use std::collections::BTreeMap;
use std::iter::repeat;

/// What a metric measures.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Latency(Signal),
    HangRate,
    BusyShare,
    ErrorRate,
}

/// A device, with a group for each version that it ran. A key starts with the version, and ends
/// with the values of [`comparable_within`].
pub type Device<'a> = (&'a str, Vec<&'a Group>);

#[derive(Serialize)]
pub struct Metric {
    identifier: String,
    unit: Unit,
    pub datasets: Vec<Dataset>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unit {
    identifier: &'static str,
    display_name: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dataset {
    filter_criteria: Criteria,
    points: Vec<Point>,
}

#[derive(Serialize)]
struct Criteria {
    device: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    percentile: Option<&'static str>,
    /// For `cpu`, its engine and browser.
    #[serde(flatten)]
    within: Labels,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Point {
    version: String,
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_margin: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[f64; 2]>,
    sessions: u64,
    count: u64,
}

impl Measure {
    /// The measure that a user means by `name`.
    pub fn parse(name: &str) -> Result<Self> {
        let named = Self::all().find(|measure| measure.name().eq_ignore_ascii_case(name));
        named.or_else(|| parse_signal(name).ok().map(Self::Latency)).with_context(|| {
            let choices: Vec<_> = Self::all().map(|measure| measure.name().to_owned()).collect();
            let (name, choices) = (excerpt(name), choices.join(", "));
            BadRequest(format!("there is no metric {name:?}; choose from {choices}, timing.NAME"))
        })
    }

    /// All but the timings, which can be many.
    pub fn all() -> impl Iterator<Item = Self> {
        Signal::ALL.into_iter().map(Self::Latency).chain([
            Self::HangRate,
            Self::BusyShare,
            Self::ErrorRate,
        ])
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Latency(signal) => signal.name(),
            Self::HangRate => "hangRate",
            Self::BusyShare => "busyShare",
            Self::ErrorRate => "errorRate",
        }
    }

    /// The signal whose samples it comes from.
    pub fn signal(self) -> Signal {
        if let Self::Latency(signal) = self { signal } else { Signal::Lag }
    }

    /// The signals whose insights are about it.
    pub fn analyses(&self) -> Vec<&str> {
        match self {
            Self::ErrorRate => vec!["errors"],
            Self::HangRate => vec![Signal::Lag.name(), "hangs"],
            Self::BusyShare => vec![Signal::Lag.name()],
            Self::Latency(signal) => vec![signal.name()],
        }
    }

    /// The groups that have this measure, apart where they cannot be compared.
    fn divide<'a>(self, groups: &[&'a Group]) -> BTreeMap<Labels, Vec<&'a Group>> {
        let names = comparable_within(self.signal());
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for group in
            groups.iter().filter(|group| self != Self::ErrorRate || group.error_time_ms > 0)
        {
            let within = names.iter().rev().zip(group.key.iter().rev());
            parts
                .entry(within.map(|(name, value)| (name.0.clone(), value.clone())).collect())
                .or_default()
                .push(*group);
        }
        parts
    }

    pub fn metric(self, devices: &[Device]) -> Metric {
        let (identifier, display_name) = match self {
            Self::Latency(_) => ("ms", "milliseconds"),
            Self::HangRate => ("s/h", "seconds an hour"),
            Self::BusyShare => ("share", "share of the time, from 0 to 1"),
            Self::ErrorRate => ("1/h", "uncaught errors an hour"),
        };
        let mut datasets = Vec::new();
        for (device, (within, groups)) in
            devices.iter().flat_map(|(device, groups)| repeat(device).zip(self.divide(groups)))
        {
            let mut add = |percentile, point: &dyn Fn(&Group) -> Point| {
                let filter_criteria =
                    Criteria { device: (*device).into(), percentile, within: within.clone() };
                datasets.push(Dataset {
                    filter_criteria,
                    points: groups.iter().map(|group| point(group)).collect(),
                });
            };
            match self {
                Self::Latency(_) => {
                    PERCENTILES.iter().for_each(|(name, share)| {
                        add(Some(name), &|group| percentile(group, *share))
                    });
                }
                Self::HangRate => {
                    add(None, &|group| time_share(group, group.lag.hang_ms, HANG_MICROS, 3600.0))
                }
                Self::BusyShare => {
                    add(None, &|group| time_share(group, group.lag.busy_ms, BUSY_MICROS, 1.0))
                }
                Self::ErrorRate => add(None, &|group| {
                    point(
                        group,
                        group.errors as f64 / group.error_time_ms as f64 * HOUR_MS as f64,
                        None,
                    )
                }),
            }
        }
        Metric { identifier: self.name().into(), unit: Unit { identifier, display_name }, datasets }
    }
}

fn percentile(group: &Group, share: f64) -> Point {
    let (whole, parts) = (
        group.histogram(),
        group.by_session_group.iter().map(|(_, part)| part).collect::<Vec<_>>(),
    );
    point(
        group,
        whole.ms_at(share),
        quantile_interval(&whole, &parts, share, clock_step_ms(&group.clock_steps)),
    )
}

/// `part_ms` over the observed time, times `scale`. Weights are times, so its error is that of the
/// weight above the limit.
fn time_share(group: &Group, part_ms: u64, limit_micros: u32, scale: f64) -> Point {
    let share = part_ms as f64 / group.lag.observed_ms.max(1) as f64;
    let parts: Vec<_> = group.by_session_group.iter().map(|(_, part)| part).collect();
    let interval = share_interval(&parts, limit_micros).map(|both| both.map(|end| end * scale));
    point(group, share * scale, interval)
}

fn point(group: &Group, value: f64, interval: Option<[f64; 2]>) -> Point {
    let interval = interval.filter(|_| !group.has_sessionless);
    Point {
        version: group.key[0].clone(),
        value,
        error_margin: interval
            .map(|[low, high]| ((value - low).max(high - value) * 1e6).round() / 1e6),
        interval,
        sessions: group.sessions,
        count: group.samples,
    }
}
