//! What to export: as it was asked for, and checked.

use crate::model::query::{
    BUILT_IN, Condition, Dimension, Selection, comparable_within, parse_signal,
};
use crate::model::record::SYNTHETIC_LABEL;
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::model::time::moment;
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// Each is a query for each signal, so more is most likely a slip of the finger.
const MOST_INTERVALS: i64 = 100_000;

/// Whether a point holds one interval, or everything so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporality {
    /// Each point is one interval: for Datadog
    Delta,
    /// Each point is the total so far: for Prometheus, Grafana and VictoriaMetrics
    Cumulative,
}

/// What to export, as the user wrote it.
#[derive(Clone, Debug)]
pub struct Request {
    /// The dimensions that tell series apart.
    pub by: Vec<String>,
    /// The signals' names, or `all`.
    pub signals: Vec<String>,
    /// Which data.
    pub selection: Selection,
    /// The time that one point covers.
    pub interval_ms: i64,
    /// How long after an interval's end to wait for its summaries.
    pub settle: Duration,
    /// The most series for each signal.
    pub max_series: u32,
    /// Each doubling has 2^`scale` buckets.
    pub scale: u8,
    /// What the metrics' names start with.
    pub prefix: String,
}

/// A request that was checked against a store.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "as in Request")]
pub struct Plan {
    pub by: BTreeSet<Dimension>,
    pub signals: Vec<Signal>,
    pub conditions: Vec<Condition>,
    pub interval_ms: i64,
    pub settle_ms: i64,
    pub max_series: usize,
    pub scale: u8,
    pub prefix: String,
    pub temporality: Temporality,
    /// Where to begin, unless a state file knows better.
    pub since_ms: Option<i64>,
    /// Where to end. Without it, the export follows the store for ever.
    pub until_ms: Option<i64>,
}

impl Request {
    /// Whether the export ends by itself.
    pub fn is_one_off(&self) -> bool {
        self.selection.since.is_some() || self.selection.until.is_some()
    }

    /// Checks it against the names of a store's labels.
    pub fn plan(
        &self,
        temporality: Temporality,
        known: &BTreeSet<String>,
        now_ms: i64,
    ) -> Result<Plan> {
        // Datadog keeps one point for each second.
        ensure!(
            self.interval_ms > 0 && self.interval_ms % 1000 == 0,
            "--interval must be whole seconds"
        );
        let is_name = self.prefix.starts_with(|c: char| c.is_ascii_alphabetic())
            && self.prefix.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
        ensure!(
            is_name,
            "--prefix must start with a letter, and have only letters, digits, dots and underscores"
        );
        let filter = self.selection.resolve(known, now_ms)?;
        let signals = self.signals()?;
        let mut plan = Plan {
            by: self.dimensions(&signals, known)?,
            signals,
            conditions: filter.conditions,
            interval_ms: self.interval_ms,
            settle_ms: self.settle.as_millis() as i64,
            max_series: self.max_series as usize,
            scale: self.scale,
            prefix: self.prefix.clone(),
            temporality,
            since_ms: None,
            until_ms: None,
        };
        if self.is_one_off() {
            // Both ends round the same way, so that one run's `--until` is the next one's
            // `--since`.
            let settled_ms = plan.settled_until(now_ms);
            let asked_ms = filter.until_ms.map_or(settled_ms, |until| plan.round_down(until));
            if asked_ms > settled_ms {
                tracing::warn!(
                    until = moment(settled_ms),
                    "later intervals have not settled, and are left out"
                );
            }
            let until_ms = asked_ms.min(settled_ms);
            (plan.since_ms, plan.until_ms) =
                (filter.since_ms.map(|since| plan.round_down(since)), Some(until_ms));
            if let Some(since_ms) = plan.since_ms {
                ensure!(since_ms >= 0, "the first interval must not begin before 1970");
                ensure!(
                    (until_ms - since_ms) / plan.interval_ms <= MOST_INTERVALS,
                    "that is over {MOST_INTERVALS} intervals: give a later --since or a longer \
                     --interval"
                );
            }
        }
        Ok(plan)
    }

    fn signals(&self) -> Result<Vec<Signal>> {
        let (all, names): (Vec<_>, Vec<_>) =
            self.signals.iter().partition(|name| name.eq_ignore_ascii_case("all"));
        let mut signals =
            names.into_iter().map(|name| parse_signal(name)).collect::<Result<BTreeSet<_>>>()?;
        // Never the timings: an export's signals must stay the same for as long as it runs.
        signals.extend(Signal::ALL.into_iter().filter(|_| !all.is_empty()));
        let mut written = BTreeMap::new();
        for signal in &signals {
            if let Some(other) = written.insert(label_name(signal.name()), signal) {
                bail!("{other} and {signal} would be one metric in Prometheus");
            }
        }
        Ok(signals.into_iter().collect())
    }

    fn dimensions(
        &self,
        signals: &[Signal],
        known: &BTreeSet<String>,
    ) -> Result<BTreeSet<Dimension>> {
        let tested =
            self.selection.conditions.iter().filter_map(|text| text.split(['=', '!']).next());
        for name in self.by.iter().map(String::as_str).chain(tested).map(str::trim) {
            // A report guesses, as its answer is empty either way. An export would keep a wrong
            // guess for months.
            ensure!(
                !known.is_empty()
                    || name.contains('.')
                    || BUILT_IN.iter().any(|each| each.eq_ignore_ascii_case(name)),
                "the store is still empty, so write {0:?} in full, as context.{0} or tags.{0}",
                excerpt(name)
            );
        }
        let mut by = self
            .by
            .iter()
            .map(|name| Dimension::resolve(name, known))
            .collect::<Result<BTreeSet<_>>>()?;
        by.remove(&Dimension::named(SYNTHETIC_LABEL));
        let mut written = BTreeMap::new();
        for Dimension(name) in
            by.iter().cloned().chain(signals.iter().copied().flat_map(comparable_within))
        {
            ensure!(
                !["session", "day", "hour"].contains(&&*name),
                "--by {name} would make new series without end"
            );
            let other =
                written.insert(label_name(&name), name.clone()).unwrap_or_else(|| name.clone());
            ensure!(
                other == name,
                "{} and {} would be one label in Prometheus",
                excerpt(&other),
                excerpt(&name)
            );
        }
        Ok(by)
    }
}

impl Plan {
    fn round_down(&self, time_ms: i64) -> i64 {
        time_ms - time_ms.rem_euclid(self.interval_ms)
    }

    /// The end of the latest interval that has settled.
    pub fn settled_until(&self, now_ms: i64) -> i64 {
        self.round_down(now_ms - self.settle_ms)
    }

    /// The flags that decide what a series means. An export can only be continued with the same.
    pub fn identity(&self) -> BTreeMap<String, String> {
        let list = |items: BTreeSet<String>| Vec::from_iter(items).join(",");
        let flags = [
            ("--by", list(self.by.iter().map(|dimension| dimension.0.clone()).collect())),
            ("--signal", list(self.signals.iter().map(|signal| signal.name().into()).collect())),
            ("--where", list(self.conditions.iter().map(Condition::to_string).collect())),
            ("--interval", format!("{}s", self.interval_ms / 1000)),
            ("--scale", self.scale.to_string()),
            ("--prefix", self.prefix.clone()),
            ("--temporality", format!("{:?}", self.temporality).to_lowercase()),
        ];
        flags.into_iter().map(|(flag, value)| (flag.into(), value)).collect()
    }
}

/// `name` with only the characters that every version of Prometheus takes.
pub fn label_name(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}
