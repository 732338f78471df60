//! Checks what is asked for, asks the store, and chooses the rows to show.

use super::evidence::Evidence;
use super::ranking::{Candidate, Ranking, Totals};
use super::rows::{Report, Row, STATISTICS, Statistic};
use crate::model::query::Dimension;
use crate::model::query::{
    Parameters, Query, Selection, bad_request, comparable_within, ensure_distinct,
    parse_dimensions, parse_signal,
};
use crate::model::record::PLUGINS_LABEL;
use crate::store::Store;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// What to report, as the user wrote it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// One group for each value, or each combination: model, version, screen, day and so on
    pub by: Vec<String>,
    /// lag (the default), task, microtask, raf, frame, input, cpu, launch or timing.NAME
    pub signal: Option<String>,
    /// Leave out groups with fewer sessions
    pub min_sessions: u64,
    /// The name of a figure, greatest first, or `key`. Default: p90, or key by day, hour or version
    pub sort: Option<String>,
    /// Show only the first N groups
    pub limit: Option<usize>,
    /// Which data.
    pub selection: Selection,
}

/// A request that was checked against a store. Making one can fail by the user's fault; running it,
/// by the store's.
pub struct Plan {
    /// What is asked of the store.
    pub query: Query,
    request: Request,
    /// `None` sorts by key.
    sort: Option<Statistic>,
}

impl Request {
    /// What a URL can give, beside the selection.
    pub const PARAMETERS: &[&str] = &["by", "signal", "sort", "min-sessions", "limit"];

    /// The request in a URL.
    pub fn from_parameters(given: &Parameters) -> Result<Self> {
        Ok(Self {
            by: given.list("by"),
            signal: given.get("signal"),
            min_sessions: given.number("min-sessions")?.unwrap_or(0),
            sort: given.get("sort"),
            limit: given.number("limit")?,
            selection: given.selection(),
        })
    }

    /// Checks it against the names of a store's labels. Any error is a `BadRequest`.
    pub fn plan(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Plan> {
        self.check(known, now_ms).map_err(bad_request)
    }

    fn check(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Plan> {
        let signal = parse_signal(self.signal.as_deref().unwrap_or("lag"))?;
        let mut request = self.clone();
        let mut by = parse_dimensions(&self.by, known)?;
        for dimension in comparable_within(signal) {
            if !by.contains(&dimension) {
                request.by.push(dimension.0.clone());
                by.push(dimension);
            }
        }
        ensure_distinct(&by)?;
        let is_ordered = by.first().is_some_and(Dimension::is_ordered);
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
        let by: Vec<String> = self.request.by.iter().map(|name| name.trim().into()).collect();
        let limit = self.request.limit.unwrap_or(usize::MAX);
        let is_whole = self.query.is_by_whole_windows();
        let seen = Mutex::new((Totals::default(), Ranking::new(self.sort, limit)));
        let lock = || seen.lock().unwrap_or_else(PoisonError::into_inner);
        store.for_each_group(&self.query, &|group| {
            lock().0.add(&group);
            if Row::is_made_of(&group) && group.sessions >= self.request.min_sessions {
                let row = Row::outline(&by, self.query.signal, &group, is_whole);
                let candidate = Candidate::new(row, group, self.query.signal, limit);
                lock().1.add(candidate);
            }
            Ok(())
        })?;
        let (totals, ranking) = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        let groups = ranking.into_rows(self.query.signal);
        Ok(Report {
            v: 1,
            signal: self.query.signal,
            synthetic: totals.is_synthetic,
            by,
            omitted_groups: totals.rows - groups.len(),
            unclean_sessions_without_samples: totals.exits_without_samples,
            dropped: is_whole.then_some(totals.losses),
            evidence_one_in: None,
            groups,
        })
    }
}
