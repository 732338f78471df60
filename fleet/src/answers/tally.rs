//! Sums that can be added to each other, and from which any figure can be read. They are what a
//! page needs to draw a figure over time, and are far lighter than a report's rows.

use crate::model::group::Group;
use crate::model::histogram::Histogram;
use crate::model::query::{Detail, Dimension, Filter, Query};
use crate::model::signal::Signal;
use crate::model::time::{DAY_MS, parse_moment};
use crate::model::window::{Sampling, WindowQuery};
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use crate::store::Store;
use anyhow::Result;
use std::collections::BTreeMap;

/// Tallies by the values of some dimensions.
pub type Tallies = BTreeMap<Vec<String>, Tally>;
/// Tallies by the start of their day or hour, in epoch milliseconds.
pub type OverTime = BTreeMap<i64, Tally>;

/// Some of the fleet's data. A session that is in two tallies counts twice in their sum.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The weighted samples of one signal.
    pub histogram: Histogram,
    /// How many samples those are.
    pub samples: u64,
    /// The steps of the clocks that took them.
    pub clock_steps: Histogram,
    /// Whichever signals they have.
    pub sessions: u64,
    /// Whether any of it is made up.
    pub is_synthetic: bool,
    observed_ms: u64,
    unclean_sessions: u64,
    sessions_with_gap: u64,
    windows_that_count_errors: u64,
    windows_with_error: u64,
}

impl Tally {
    fn of(group: &Group) -> Self {
        Self {
            histogram: group.histogram(),
            samples: group.samples,
            clock_steps: group.clock_steps.clone(),
            sessions: group.all_sessions,
            is_synthetic: group.has_synthetic,
            observed_ms: group.lag.observed_ms,
            unclean_sessions: group.unclean_sessions,
            sessions_with_gap: group.sessions_with_gap,
            ..Self::default()
        }
    }

    /// The sum of `parts`.
    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        let total = |read: fn(&Self) -> u64| parts.iter().map(|part| read(part)).sum();
        let merged =
            |read: fn(&Self) -> &Histogram| Histogram::merged(parts.iter().map(|part| read(part)));
        Self {
            histogram: merged(|part| &part.histogram),
            samples: total(|part| part.samples),
            clock_steps: merged(|part| &part.clock_steps),
            sessions: total(|part| part.sessions),
            is_synthetic: parts.iter().any(|part| part.is_synthetic),
            observed_ms: total(|part| part.observed_ms),
            unclean_sessions: total(|part| part.unclean_sessions),
            sessions_with_gap: total(|part| part.sessions_with_gap),
            windows_that_count_errors: total(|part| part.windows_that_count_errors),
            windows_with_error: total(|part| part.windows_with_error),
        }
    }

    /// One figure, in its unit, or `None` if it was not measured.
    pub fn value(&self, measure: Measure, figure: Figure) -> Option<f64> {
        let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        // Raw samples do not say how their sessions ended.
        let is_from_probe = self.observed_ms > 0 || self.unclean_sessions > 0;
        match measure {
            Measure::Latency(_) => (!self.histogram.is_empty()).then(|| figure.of(&self.histogram)),
            Measure::Unclean if is_from_probe => ratio(self.unclean_sessions, self.sessions),
            Measure::Gaps if is_from_probe => ratio(self.sessions_with_gap, self.sessions),
            Measure::Errors => ratio(self.windows_with_error, self.windows_that_count_errors),
            _ => None,
        }
    }
}

/// Asks for a tally of each combination of the dimensions with these names. Without a `signal` they
/// have no histograms, which is much quicker.
pub fn query(filter: &Filter, by: &[&str], signal: Option<Signal>) -> Query {
    let by = by.iter().map(|name| Dimension::named(name)).collect();
    let detail = if signal.is_some() { Detail::Histogram } else { Detail::Counts };
    Query::new(filter.clone(), by, signal.unwrap_or(Signal::Lag), detail)
}

/// Answers `queries` from one pass over the store.
pub fn load_all(store: &dyn Store, queries: &[Query]) -> Result<Vec<Tallies>> {
    let tallies = |groups: Vec<Group>| {
        groups.iter().map(|group| (group.key.clone(), Tally::of(group))).collect()
    };
    Ok(store.groups_of_each(queries)?.into_iter().map(tallies).collect())
}

/// The sessions of each combination of the dimensions with these names.
pub fn count(store: &dyn Store, filter: &Filter, by: &[&str]) -> Result<Tallies> {
    Ok(load_all(store, &[query(filter, by, None)])?.pop().unwrap_or_default())
}

/// The windows with an error, by day. A store sums errors but not those windows, so they are read
/// one by one, from so many sessions a day as make the share exact enough to draw.
pub fn error_windows(store: &dyn Store, filter: &Filter) -> Result<OverTime> {
    let sampling = Sampling { by: vec![Dimension::named("day")], most_sessions: 5000 };
    let query =
        WindowQuery { filter: filter.clone(), sampling: Some(sampling), ..WindowQuery::default() };
    let mut days = OverTime::new();
    store.windows(&query, &mut |window| {
        if let Some(errors) = window.errors.filter(|_| !window.is_unclean) {
            let day = days.entry(window.time_ms - window.time_ms.rem_euclid(DAY_MS)).or_default();
            day.windows_that_count_errors += 1;
            day.windows_with_error += u64::from(errors > 0);
        }
    })?;
    Ok(days)
}

/// Adds up the `tallies` to which `key` gives the same value.
pub fn regroup<'a, K: Ord>(
    tallies: impl IntoIterator<Item = (&'a Vec<String>, &'a Tally)>,
    key: impl Fn(&[String]) -> K,
) -> BTreeMap<K, Tally> {
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for (values, tally) in tallies {
        parts.entry(key(values)).or_default().push(tally);
    }
    parts.into_iter().map(|(key, parts)| (key, Tally::sum(parts))).collect()
}

/// When a value of `day` or `hour` begins.
pub fn start_ms(day_or_hour: &str) -> i64 {
    parse_moment(day_or_hour, 0).unwrap_or_default()
}
