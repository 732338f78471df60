//! Reads dimensions, conditions, times and signals as users write them.

use super::condition::{Condition, WILDCARD};
use super::dimension::{BUILT_IN, CONTEXT, Dimension};
use super::filter::Filter;
use super::mistake::bad_request;
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::model::time::parse_moment;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;

const PREFIXES: [&str; 5] = [CONTEXT, "tags.", "device.", "app.", "probe."];

impl Dimension {
    /// The dimension that a user means by `name`, among the built-in ones and the labels that are `known`.
    pub fn resolve(name: &str, known: &BTreeSet<String>) -> Result<Self> {
        let name = name.trim();
        let bare = name.strip_prefix("device.").or(name.strip_prefix("app.")).unwrap_or(name);
        if let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.eq_ignore_ascii_case(bare))
        {
            return Ok(Self::named(built_in));
        }
        if PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(Self::named(name));
        }
        let key_of = |full: &'_ str| full.split_once('.').map(|(_, key)| key.to_lowercase());
        let matches: Vec<_> =
            known.iter().filter(|full| key_of(full) == Some(name.to_lowercase())).collect();
        match matches[..] {
            [only] => Ok(Self::named(only)),
            // An empty store has no labels yet, and any answer from it is empty.
            [] if known.is_empty() && !name.is_empty() => Ok(Self(format!("{CONTEXT}{name}"))),
            [] => {
                let labels = known.iter().map(String::as_str).filter(|full| full.contains('.'));
                let all: Vec<_> = BUILT_IN.into_iter().chain(labels).map(excerpt).collect();
                bail!(
                    "there is no dimension {:?}; this store has {}",
                    excerpt(name),
                    all.join(", ")
                )
            }
            _ => {
                let choices: Vec<_> = matches.iter().map(|full| excerpt(full)).collect();
                bail!("{:?} is ambiguous: write {}", excerpt(name), choices.join(" or "))
            }
        }
    }
}

impl Condition {
    /// Reads a condition. In its value `*` is a wildcard and `\*` a star; an empty value matches a missing label.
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
    let exact = Signal::from_name(name.trim());
    exact.or_else(|| Signal::from_name(&name.trim().to_lowercase())).with_context(|| {
        format!(
            "there is no signal {:?}; choose from {}",
            excerpt(name),
            Signal::ALL.each_ref().map(Signal::name).join(", ")
        )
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
