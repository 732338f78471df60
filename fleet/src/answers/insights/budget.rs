//! Budgets as users state them.

use crate::model::query::{Condition, parse_percentile, parse_signal};
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use anyhow::{Context, Result, ensure};
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?:\s+(?:on|where)\s+(.+?))?";
    let limit = r"\s*(?:\b(?:under|below)\b|<=?)\s*(\d+(?:\.\d+)?)\s*(ms|s)?";
    Regex::new(&format!(
        r"(?i)^(?:([a-z]+)\s+)?(p[\d.]+)(?:\s+(?:of\s+)?([a-z]+))??{place}{limit}{place}$"
    ))
    .expect("it is valid")
});

/// A limit on a percentile.
pub struct Budget {
    pub(super) signal: Signal,
    pub(super) stat: String,
    pub(super) share: f64,
    pub(super) limit_ms: f64,
    pub(super) conditions: Vec<Condition>,
}

impl Budget {
    /// Reads `[SIGNAL] PERCENTILE [on PLACE] under LIMIT [ms]`. A place is a screen, or conditions with commas between.
    pub fn parse(text: &str, known: &BTreeSet<String>) -> Result<Self> {
        let parse = || {
            let found = GRAMMAR
                .captures(text.trim())
                .context("write it like \"p90 on home under 100 ms\"")?;
            let part = |number| found.get(number).map(|part| part.as_str());
            let places = [4, 7].into_iter().filter_map(part).flat_map(|places| places.split(','));
            let condition = |place: &str| {
                Condition::parse(
                    &if place.contains('=') { place.into() } else { format!("screen={place}") },
                    known,
                )
            };
            let limit_ms = found[5].parse::<f64>()?
                * if part(6).is_some_and(|unit| unit.eq_ignore_ascii_case("s")) {
                    1000.0
                } else {
                    1.0
                };
            ensure!(
                limit_ms > 0.0 && limit_ms < 60_000.0,
                "the limit must be above 0 and under 60 s"
            );
            Ok(Self {
                signal: parse_signal(part(1).or(part(3)).unwrap_or("lag"))?,
                stat: found[2].to_lowercase(),
                share: parse_percentile(&found[2])?,
                limit_ms,
                conditions: places.map(condition).collect::<Result<_>>()?,
            })
        };
        parse().with_context(|| format!("cannot read the budget {:?}", excerpt(text)))
    }
}
