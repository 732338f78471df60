//! Checks what is asked for.

use super::rows::{OF_HISTOGRAMS, STATISTICS, Statistic};
use crate::model::query::{
    Detail, Dimension, Parameters, Query, Selection, bad_request, comparable_within,
    ensure_distinct, parse_dimensions, parse_signal,
};
use anyhow::{Context, Result};
use std::collections::BTreeSet;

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
    pub(super) request: Request,
    /// `None` sorts by key.
    pub(super) sort: Option<Statistic>,
    /// The least that the order can be found from.
    pub(super) sort_detail: Detail,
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
        let needs_histograms = OF_HISTOGRAMS.iter().any(|name| plain(name) == plain(sort_name));
        let sort_detail = if needs_histograms { Detail::Histogram } else { Detail::Counts };
        let filter = self.selection.resolve(known, now_ms)?;
        let query = Query::new(filter, by, signal, Detail::Contexts);
        Ok(Plan { query, request, sort: sort.transpose()?, sort_detail })
    }
}
