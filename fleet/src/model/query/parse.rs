//! Reads conditions, times and signals as users write them.

use super::condition::{Condition, WILDCARD};
use super::dimension::Dimension;
use super::filter::Filter;
use super::mistake::bad_request;
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::model::time::parse_moment;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;

impl Condition {
    /// Reads a condition. In its value `*` is a wildcard and `\*` a star; an empty value matches a
    /// missing label.
    pub fn parse(text: &str, known: &BTreeSet<String>) -> Result<Self> {
        let (name, value) = text.split_once('=').with_context(|| {
            format!("{:?} is not a condition: write DIM=VALUE or DIM!=VALUE", excerpt(text))
        })?;
        let dimension = Dimension::resolve(name.trim_end_matches('!'), known)?;
        let pieces: Vec<_> = value
            .trim()
            .split("\\*")
            .map(|piece| piece.replace('*', &WILDCARD.to_string()))
            .collect();
        Ok(Self::new(dimension, name.ends_with('!'), &pieces.join("*")))
    }
}

/// A filter as the user wrote it, in flags, a URL or a control rule.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only data from this time on: 2026-03-01, 2026-03-01T18:00 (UTC), or an age such as 7d
    pub since: Option<String>,
    /// Only data before this time
    pub until: Option<String>,
    /// Only data where DIM=VALUE or DIM!=VALUE, with * as a wildcard; all must hold
    pub conditions: Vec<String>,
}

impl Selection {
    /// Checks it against the labels that a store has. Any error is a `BadRequest`.
    pub fn resolve(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Filter> {
        self.parse(known, now_ms).map_err(bad_request)
    }

    fn parse(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Filter> {
        let moment = |text: &Option<String>| {
            text.as_deref().map(|text| parse_moment(text, now_ms)).transpose()
        };
        let (since_ms, until_ms) = (moment(&self.since)?, moment(&self.until)?);
        ensure!(
            since_ms.zip(until_ms).is_none_or(|(since, until)| since < until),
            "since must be earlier than until"
        );
        let conditions = self
            .conditions
            .iter()
            .map(|text| Condition::parse(text, known))
            .collect::<Result<_>>()?;
        Ok(Filter { since_ms, until_ms, conditions })
    }
}

/// The dimensions that a user means by `names`. Any error is a `BadRequest`.
pub fn parse_dimensions(names: &[String], known: &BTreeSet<String>) -> Result<Vec<Dimension>> {
    names.iter().map(|name| Dimension::resolve(name, known).map_err(bad_request)).collect()
}

/// Fails if `by` has a dimension twice.
pub fn ensure_distinct(by: &[Dimension]) -> Result<()> {
    let distinct: BTreeSet<_> = by.iter().collect();
    ensure!(distinct.len() == by.len(), "a dimension is given twice to group by");
    Ok(())
}

/// The signal that a user means by `name`.
pub fn parse_signal(name: &str) -> Result<Signal> {
    let name = name.trim();
    // A timing's own name keeps its case.
    let (kind, own_name) = name.split_at(name.find('.').unwrap_or(name.len()));
    Signal::from_name(&(kind.to_lowercase() + own_name)).with_context(|| {
        let choices = Signal::ALL.each_ref().map(Signal::name).join(", ");
        format!("there is no signal {:?}; choose from {choices}, timing.NAME", excerpt(name))
    })
}

/// The share that a user means by a percentile such as `p90` or `p99.9`.
pub fn parse_percentile(name: &str) -> Result<f64> {
    let percent =
        name.trim().strip_prefix(['p', 'P']).and_then(|number| number.parse::<f64>().ok());
    let share =
        percent.filter(|percent| *percent > 0.0 && *percent < 100.0).map(|percent| percent / 100.0);
    share
        .with_context(|| format!("{:?} is not a percentile such as p50, p90 or p99", excerpt(name)))
}
