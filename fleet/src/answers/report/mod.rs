//! A report: the merged distribution of each group, with its figures. The other files here write it in each format.

pub mod csv;
mod evidence;
pub mod hgrm;
pub mod table;

use crate::answers::hangs::groups::Blocked;
use crate::answers::memory::Usage;
use crate::model::histogram::Histogram;
use crate::model::query::{Dimension, Query, Selection, comparable_within, parse_signal};
use crate::model::record::PLUGINS_LABEL;
use crate::model::signal::Signal;
use crate::model::text::{count, label};
use crate::stats::{clock_step_ms, interval::quantile_interval, modes};
use crate::store::{Group, Store};
use anyhow::{Context, Result, ensure};
use evidence::Evidence;
use serde::Serialize;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

/// The percentiles of a report, by name.
pub const PERCENTILES: [(&str, f64); 4] =
    [("p50", 0.5), ("p75", 0.75), ("p90", 0.9), ("p99", 0.99)];

/// Reads one figure of a row, if it has it.
type Statistic = fn(&Row) -> Option<f64>;
/// The figures of a row, by their names in JSON.
pub const STATISTICS: [(&str, Statistic); 12] = [
    ("sessions", |row| Some(row.sessions as f64)),
    ("count", |row| Some(row.count as f64)),
    ("p50", |row| Some(row.p50)),
    ("p75", |row| Some(row.p75)),
    ("p90", |row| Some(row.p90)),
    ("p99", |row| Some(row.p99)),
    ("max", |row| Some(row.max)),
    ("busyShare", |row| row.busy_share),
    ("hangRate", |row| row.hang_rate),
    ("hangSessionShare", |row| row.hang_session_share),
    ("uncleanShare", |row| row.unclean_share),
    ("errorRate", |row| row.error_rate),
];

/// What to report, as the user wrote it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// One group for each value, or each combination: model, version, screen, day and so on
    pub by: Vec<String>,
    /// lag (the default), task, microtask, raf, frame, input, cpu or launch
    pub signal: Option<String>,
    /// Leave out groups with fewer sessions
    pub min_sessions: u64,
    /// Greatest first: p50, p75, p90, p99, max, sessions, count, busyShare, hangRate, hangSessionShare, uncleanShare
    /// or errorRate; or key. Default: p90, or key by day, hour or version
    pub sort: Option<String>,
    /// Show only the first N groups
    pub limit: Option<usize>,
    /// Which data.
    pub selection: Selection,
}

/// A request that was checked against a store. Making one can fail by the user's fault; running it, by the store's.
pub struct Plan {
    /// What is asked of the store.
    pub query: Query,
    request: Request,
    /// `None` sorts by key.
    sort: Option<Statistic>,
}

impl Request {
    /// Checks it against the names of a store's labels.
    pub fn plan(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Plan> {
        let signal = parse_signal(self.signal.as_deref().unwrap_or("lag"))?;
        let mut request = self.clone();
        let mut by = self
            .by
            .iter()
            .map(|name| Dimension::resolve(name, known))
            .collect::<Result<Vec<_>>>()?;
        for dimension in comparable_within(signal) {
            if !by.contains(&dimension) {
                request.by.push(dimension.0.clone());
                by.push(dimension);
            }
        }
        ensure!(
            by.iter().collect::<BTreeSet<_>>().len() == by.len(),
            "a dimension is given twice to group by"
        );
        let is_ordered =
            by.first().is_some_and(|first| ["day", "hour", "version"].contains(&first.0.as_str()));
        let sort_name = self.sort.as_deref().unwrap_or(if is_ordered { "key" } else { "p90" });
        let plain = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        let sort = (plain(sort_name) != "key").then(|| {
            let found = STATISTICS.iter().find(|(name, _)| plain(name) == plain(sort_name));
            let choices = STATISTICS.map(|(name, _)| name).join(", ");
            found.map(|(_, read)| *read).with_context(|| {
                format!("cannot sort by {sort_name:?}; choose from {choices}, key")
            })
        });
        let query = Query {
            filter: self.selection.resolve(known, now_ms)?,
            by,
            signal,
            with_contexts: true,
        };
        Ok(Plan { query, request, sort: sort.transpose()? })
    }
}

impl Plan {
    /// Makes the report, with each group's memory and hang signatures.
    pub fn run_with_evidence(&self, store: &dyn Store) -> Result<Report> {
        // Even finding no evidence can take a pass over the store.
        if !store.label_names()?.contains(PLUGINS_LABEL) {
            return self.run(store);
        }
        std::thread::scope(|scope| {
            let evidence = scope.spawn(|| Evidence::load(store, &self.query));
            let mut report = self.run(store)?;
            let evidence =
                evidence.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            if !report.groups.is_empty() {
                evidence.add_to(&mut report);
            }
            Ok(report)
        })
    }

    /// Makes the report from the histograms alone.
    pub fn run(&self, store: &dyn Store) -> Result<Report> {
        let (mut groups, empty): (Vec<_>, Vec<_>) =
            store.groups(&self.query)?.into_iter().partition(|group| group.samples > 0);
        let all_groups = groups.len();
        let synthetic = groups.iter().any(|group| group.has_synthetic);
        let by: Vec<String> = self.request.by.iter().map(|name| name.trim().into()).collect();
        groups.retain(|group| group.sessions >= self.request.min_sessions);
        let mut rows: Vec<_> =
            groups.into_iter().map(|group| (Row::outline(&by, &group), group)).collect();
        rows.sort_by(|(_, a), (_, b)| crate::stats::order::compare_keys(&a.key, &b.key));
        if let Some(read) = self.sort {
            rows.sort_by(|(a, _), (b, _)| {
                read(b).unwrap_or(-1.0).total_cmp(&read(a).unwrap_or(-1.0))
            });
        }
        rows.truncate(self.request.limit.unwrap_or(usize::MAX));
        Ok(Report {
            v: 1,
            signal: self.query.signal,
            synthetic,
            by,
            omitted_groups: all_groups - rows.len(),
            unclean_sessions_without_samples: empty
                .iter()
                .map(|group| group.unclean_sessions)
                .sum(),
            evidence_one_in: None,
            groups: rows.into_iter().map(|(row, group)| row.completed(&group)).collect(),
        })
    }
}

/// The answer, in the shape of its JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of the JSON's shape.
    pub v: u32,
    /// The signal's name.
    pub signal: Signal,
    /// Whether any of the data is made up.
    pub synthetic: bool,
    /// The dimensions, as the user wrote them.
    pub by: Vec<String>,
    /// Groups left out for too few sessions, or past the limit.
    pub omitted_groups: usize,
    /// Sessions that died in a group which has no samples at all, and so no row.
    pub unclean_sessions_without_samples: u64,
    /// If there was too much evidence from plugins, only one session in so many was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_one_in: Option<u64>,
    /// The rows.
    pub groups: Vec<Row>,
}

impl Report {
    /// What a reader must know beside the rows, as sentences.
    pub fn notes(&self) -> Vec<String> {
        let died = self.unclean_sessions_without_samples;
        let notes = [
            self.synthetic.then(|| "This includes synthetic data.".into()),
            (self.omitted_groups > 0).then(|| format!("Groups not shown: {}.", count(self.omitted_groups as u64))),
            (died > 0).then(|| format!("Sessions that ended uncleanly in groups with no samples: {}.", count(died))),
            self.evidence_one_in.map(|one_in| format!("Memory and signatures are from one session in {one_in}.")),
            self.groups
                .iter()
                .any(|row| row.intervals.is_empty())
                .then(|| "Intervals need several sessions, and raw samples need a session column for them.".into()),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// One group. Times are milliseconds and shares run from 0 to 1. What cannot be known is absent.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/report.md defines each figure")]
pub struct Row {
    /// The value of each dimension, or null.
    pub key: Map<String, Value>,
    pub sessions: u64,
    pub count: u64,
    pub p50: f64,
    pub p75: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
    pub intervals: BTreeMap<&'static str, [f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy_share: Option<f64>,
    /// Seconds an hour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hang_rate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hang_session_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unclean_share: Option<f64>,
    /// Uncaught errors an hour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_rate: Option<f64>,
    pub observed_ms: u64,
    pub clock_step_ms: f64,
    pub synthetic: bool,
    pub modes: Vec<modes::Mode>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hangs: Option<Blocked>,
    /// Weighted.
    #[serde(skip)]
    pub histogram: Histogram,
}

impl Row {
    /// The key's values; empty where one is missing.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.key.values().map(|value| value.as_str().unwrap_or_default())
    }

    /// The key for display.
    pub fn title(&self) -> String {
        if self.key.is_empty() {
            "all".into()
        } else {
            self.values().map(label).collect::<Vec<_>>().join(" / ")
        }
    }

    /// The figures that rows are sorted by.
    fn outline(by: &[String], group: &Group) -> Self {
        let histogram = group.histogram();
        let [p50, p75, p90, p99] = PERCENTILES.map(|(_, share)| histogram.ms_at(share));
        let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let values = group
            .key
            .iter()
            .map(|value| if value.is_empty() { Value::Null } else { value.as_str().into() });
        let lag = group.lag;
        Self {
            key: by.iter().cloned().zip(values).collect(),
            sessions: group.sessions,
            count: group.samples,
            p50,
            p75,
            p90,
            p99,
            max: histogram.ms_at(1.0),
            busy_share: ratio(lag.busy_ms, lag.observed_ms),
            hang_rate: ratio(lag.hang_ms, lag.observed_ms).map(|share| share * 3600.0),
            hang_session_share: ratio(group.sessions_with_hang, group.sessions)
                .filter(|_| lag.observed_ms > 0),
            unclean_share: ratio(group.unclean_sessions, group.sessions)
                .filter(|_| lag.observed_ms > 0),
            error_rate: ratio(group.errors, group.error_time_ms)
                .map(|rate| rate * crate::model::time::HOUR_MS as f64),
            observed_ms: lag.observed_ms,
            clock_step_ms: clock_step_ms(&group.clock_steps),
            synthetic: group.has_synthetic,
            histogram,
            ..Self::default()
        }
    }

    /// With the costly figures, which only the rows that are shown need.
    fn completed(mut self, group: &Group) -> Self {
        let parts: Vec<_> = group.by_session_group.iter().map(|(_, histogram)| histogram).collect();
        if !group.has_sessionless {
            let interval = |(name, share)| {
                Some((name, quantile_interval(&self.histogram, &parts, share, self.clock_step_ms)?))
            };
            self.intervals = PERCENTILES.into_iter().filter_map(interval).collect();
        }
        self.modes =
            modes::find(&self.histogram, self.count, self.clock_step_ms, &group.by_context);
        self
    }
}
