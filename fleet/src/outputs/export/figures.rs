//! Reads one interval from the store, with its devices merged.

use super::exponential::Exponential;
use super::plan::Plan;
use crate::model::group::{Group, TooManyGroups};
use crate::model::query::{Detail, Dimension, Filter, Query, comparable_within};
use crate::model::record::SYNTHETIC_LABEL;
use crate::model::signal::Signal;
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// OpenTelemetry's name for the series that takes what is past a limit.
pub const OVERFLOW: &str = "otel.metric.overflow";
const SYNTHETIC: &str = "synthetic";

/// The names and meanings of [`Figures::times_ms`].
pub const TIMES: [(&str, &str); 4] = [
    ("observed", "The time that lag samples stand for"),
    ("busy", "The observed time in which lag was over 50 ms"),
    ("hang", "The observed time in which lag was over 250 ms"),
    ("represented", "The observed time divided by the share of sessions that measure"),
];

/// What a signal's histogram holds.
pub fn describe(signal: &str) -> String {
    let counts = if signal == Signal::Lag.name() { "milliseconds observed" } else { "samples" };
    format!("The {signal} signal of all devices; counts are {counts}")
}

/// What one series has in a span of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// Weighted, as in a report.
    pub histogram: Exponential,
    /// See [`TIMES`]. They are exported with `lag` only.
    pub times_ms: [u64; TIMES.len()],
}

impl Figures {
    /// Adds `other`.
    pub fn add(&mut self, other: &Self) {
        self.histogram.add(&other.histogram);
        self.times_ms =
            std::array::from_fn(|index| self.times_ms[index].saturating_add(other.times_ms[index]));
    }
}

/// The figures of one series from `start_ms` to `end_ms`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "the names say it")]
pub struct Point {
    pub signal: String,
    pub labels: Labels,
    pub start_ms: i64,
    pub end_ms: i64,
    pub figures: Figures,
}

impl Point {
    /// Whether [`Figures::times_ms`] is exported.
    pub fn has_times(&self) -> bool {
        self.signal == Signal::Lag.name()
    }
}

/// The labels of the overflow series that takes `labels`. Even there, what cannot be compared is
/// not merged.
pub fn overflow_of(signal: Signal, labels: &Labels) -> Labels {
    let apart = comparable_within(signal);
    let kept = labels
        .iter()
        .filter(|(name, _)| *name == SYNTHETIC || apart.contains(&Dimension::named(name)));
    kept.map(|(name, value)| (name.clone(), value.clone()))
        .chain([(OVERFLOW.into(), "true".into())])
        .collect()
}

fn query(plan: &Plan, signal: Signal, start_ms: i64, by: Vec<Dimension>) -> Query {
    let (since_ms, until_ms) = (Some(start_ms), Some(start_ms + plan.interval_ms));
    let filter = Filter { since_ms, until_ms, conditions: plan.conditions.clone() };
    Query::new(filter, by, signal, Detail::Histogram)
}

fn labels_of(group: &Group, by: &[Dimension]) -> Labels {
    let label = |(Dimension(name), value): (&Dimension, &String)| match name.as_str() {
        SYNTHETIC_LABEL => (value == "true").then(|| (SYNTHETIC.into(), value.clone())),
        _ => (!value.is_empty()).then(|| (name.clone(), value.clone())),
    };
    by.iter().zip(&group.key).filter_map(label).collect()
}

/// The figures of `signal` in the interval that begins at `start_ms`.
pub fn read(
    store: &dyn Store,
    plan: &Plan,
    signal: Signal,
    start_ms: i64,
) -> Result<BTreeMap<Labels, Figures>> {
    let apart = [comparable_within(signal), vec![Dimension::named(SYNTHETIC_LABEL)]].concat();
    let chosen = plan.by.iter().filter(|dimension| !apart.contains(dimension));
    let mut query = query(plan, signal, start_ms, chosen.chain(&apart).cloned().collect());
    let (groups, is_overflow) = match store.groups(&query) {
        // Asking again would never help, and would hold up every later interval.
        Err(error) if error.is::<TooManyGroups>() => {
            tracing::warn!(
                signal = signal.name(),
                "an interval has too many groups, so all of it is overflow"
            );
            query.by = apart;
            (store.groups(&query)?, true)
        }
        groups => (groups?, false),
    };
    let mut all = BTreeMap::<Labels, Figures>::new();
    for group in groups.iter().filter(|group| group.samples > 0) {
        let (labels, lag) = (labels_of(group, &query.by), group.lag);
        all.entry(if is_overflow { overflow_of(signal, &labels) } else { labels })
            .or_default()
            .add(&Figures {
                histogram: Exponential::of(&group.histogram(), plan.scale),
                times_ms: [lag.observed_ms, lag.busy_ms, lag.hang_ms, lag.represented_ms],
            });
    }
    Ok(all)
}

/// The whole weight of `signal` in the interval that begins at `start_ms`.
pub fn weight(store: &dyn Store, plan: &Plan, signal: Signal, start_ms: i64) -> Result<u64> {
    Ok(store
        .groups(&query(plan, signal, start_ms, Vec::new()))?
        .iter()
        .map(|group| group.histogram().total())
        .sum())
}
