//! What can be asked of a store: dimensions, conditions and a span of time.

use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::model::time::parse_moment;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;
use wildmatch::WildMatchPattern;

/// The dimensions that every store has, whether or not a summary gave them.
pub const BUILT_IN: [&str; 15] = [
    "app", "version", "env", "build", "platform", "brand", "model", "chipset", "firmware",
    "browser", "engine", "tier", "session", "day", "hour",
];
/// The prefix of dimensions that can change within a session.
pub const CONTEXT: &str = "context.";
const PREFIXES: [&str; 5] = [CONTEXT, "tags.", "device.", "app.", "probe."];

/// A way to divide the data, by its full name. Where a summary lacks it, its value is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimension(pub String);

impl Dimension {
    /// The dimension with exactly this name.
    pub fn named(name: &str) -> Self {
        Self(name.into())
    }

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

    /// Whether its value belongs to a slice rather than to the whole summary.
    pub fn is_context(&self) -> bool {
        self.0.starts_with(CONTEXT)
    }
}

/// `DIM=VALUE` or `DIM!=VALUE`.
#[derive(Clone, Debug)]
pub struct Condition {
    /// What is tested.
    pub dimension: Dimension,
    /// Whether a match excludes.
    pub is_negated: bool,
    /// The literal texts between the wildcards: one part means an exact match.
    pub parts: Vec<String>,
    pattern: WildMatchPattern<WILDCARD, UNUSED>,
}

// Noncharacters stand in for the wildcards, so that a label's own `*` and `?` can be matched.
const WILDCARD: char = '\u{fffe}';
const UNUSED: char = '\u{ffff}';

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

    /// The condition that `dimension` is exactly `value`.
    pub fn equals(dimension: Dimension, value: &str) -> Self {
        Self::new(dimension, false, value)
    }

    /// The opposite condition.
    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    fn new(dimension: Dimension, is_negated: bool, pattern: &str) -> Self {
        let parts = pattern.split(WILDCARD).map(String::from).collect();
        Self { dimension, is_negated, parts, pattern: WildMatchPattern::new(pattern) }
    }

    /// Whether data with this value is kept. No wildcard matches a missing label, so `DIM=*` means "has one".
    pub fn accepts(&self, value: &str) -> bool {
        let is_match = self.pattern.matches(value) && (!value.is_empty() || self.parts.len() == 1);
        is_match != self.is_negated
    }
}

impl std::fmt::Display for Condition {
    /// As [`Condition::parse`] reads it.
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts: Vec<_> = self.parts.iter().map(|part| part.replace('*', "\\*")).collect();
        write!(
            formatter,
            "{}{}={}",
            self.dimension.0,
            if self.is_negated { "!" } else { "" },
            parts.join("*")
        )
    }
}

/// Which data counts.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Windows that opened at or after this time.
    pub since_ms: Option<i64>,
    /// Windows that opened before this time.
    pub until_ms: Option<i64>,
    /// All must hold.
    pub conditions: Vec<Condition>,
}

impl Filter {
    /// This filter with one more condition.
    pub fn and(&self, condition: Condition) -> Self {
        let mut narrower = self.clone();
        narrower.conditions.push(condition);
        narrower
    }
}

/// A filter as the user wrote it, on the command line or in a URL.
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
    /// Checks it against the labels that a store has.
    pub fn resolve(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Filter> {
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

/// Asks for merged distributions.
#[derive(Clone, Debug)]
pub struct Query {
    /// Which data.
    pub filter: Filter,
    /// One group for each combination of values. With none, one group of everything.
    pub by: Vec<Dimension>,
    /// Whose histograms.
    pub signal: Signal,
    /// Whether each group is also divided by context, to explain its modes.
    pub with_contexts: bool,
}

impl Query {
    /// Whether it asks nothing about contexts. Only then do errors and unclean exits count, since nobody knows in
    /// which context a session died or an error was thrown.
    pub fn is_by_whole_windows(&self) -> bool {
        let tested = self.filter.conditions.iter().map(|condition| &condition.dimension);
        !tested.chain(&self.by).any(Dimension::is_context)
    }
}

/// The dimensions across which `signal` must never be merged or compared. The same arithmetic takes another time as
/// wasm than as JavaScript, and under another compiler.
pub fn comparable_within(signal: Signal) -> Vec<Dimension> {
    if signal == Signal::Cpu {
        ["engine", "browser"].map(Dimension::named).into()
    } else {
        Vec::new()
    }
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

/// A mistake in a request that shows only once the store has answered.
#[derive(Debug)]
pub struct BadRequest(pub String);

impl std::fmt::Display for BadRequest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}
