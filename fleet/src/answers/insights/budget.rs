//! Budgets as users state them.

use crate::model::query::{Condition, parse_percentile, parse_signal};
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

const LONGEST_LIMIT_MS: f64 = 60_000.0;

static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    let signal = r"[a-z][\w.-]*";
    let percentile = format!(
        r"(?:(?<before>{signal})\s+)?(?<percentile>p[\d.]+)(?:\s+(?:of\s+)?(?<after>{signal}))??"
    );
    let named = r"(?:lag\s+)?(?<named>busy|hang|unclean|crash|gap|error)s?[\s_-]*(?:share|rate)?";
    let place = |name| format!(r"(?:\s+(?:on|where)\s+(?<{name}>.+?))?");
    let limit = r"\s*(?:\b(?:under|below)\b|<=?)\s*(?<limit>\d+(?:\.\d+)?)\s*(?<unit>ms|s/h|s|%)?";
    let (first, last) = (place("first"), place("last"));
    Regex::new(&format!("(?i)^(?:{percentile}|{named}){first}{limit}{last}$")).expect("it is valid")
});

/// A limit on a figure.
pub struct Budget {
    /// As the user wrote it.
    pub(super) text: String,
    pub(super) measure: Measure,
    pub(super) figure: Figure,
    /// In the figure's unit.
    pub(super) limit: f64,
    pub(super) conditions: Vec<Condition>,
}

fn named_figure(name: &str) -> (Measure, Figure) {
    match &*name.to_lowercase() {
        "busy" => (Measure::Latency(Signal::Lag), Figure::BusyShare),
        "hang" => (Measure::Latency(Signal::Lag), Figure::HangRate),
        "gap" => (Measure::Gaps, Figure::Share),
        "error" => (Measure::Errors, Figure::Share),
        _ => (Measure::Unclean, Figure::Share),
    }
}

/// `number` of `unit` in the figure's own unit.
fn limit(figure: Figure, number: f64, unit: &str) -> Result<f64> {
    let (limit, most, range) = match (figure.unit(), unit) {
        (None, "" | "ms") => (number, LONGEST_LIMIT_MS, "60 s"),
        (None, "s") => (number * 1000.0, LONGEST_LIMIT_MS, "60 s"),
        (None, _) => bail!("the limit of a percentile is in ms or s"),
        (Some(_), "%") => (number / 100.0 * figure.scale(), figure.scale(), "100%"),
        (Some("share"), "") => (number, 1.0, "1, or be a percentage such as 5%"),
        (Some("share"), _) => bail!("the limit of a share is a percentage, such as 5%"),
        (Some(_), "" | "s" | "s/h") => (number, figure.scale(), "3600 s/h"),
        (Some(_), _) => bail!("the limit of the hang rate is in s/h"),
    };
    ensure!(limit > 0.0 && limit < most, "the limit must be above 0 and under {range}");
    Ok(limit)
}

impl Budget {
    /// Reads `FIGURE [on PLACE] under LIMIT`. A place is a screen, or conditions with commas
    /// between.
    pub fn parse(text: &str, known: &BTreeSet<String>) -> Result<Self> {
        Self::read(text.trim(), known)
            .with_context(|| format!("cannot read the budget {:?}", excerpt(text)))
    }

    fn read(text: &str, known: &BTreeSet<String>) -> Result<Self> {
        let found = GRAMMAR.captures(text).context(
            "write it like \"p90 on home under 100 ms\", \"busy share under 5%\", \"hang rate \
             under 10 s/h\" or \"unclean share under 2%\"",
        )?;
        let part = |name| found.name(name).map(|part| part.as_str());
        let (measure, figure) = match part("percentile") {
            Some(percentile) => {
                let signal = parse_signal(part("before").or(part("after")).unwrap_or("lag"))?;
                (Measure::Latency(signal), Figure::Percentile(parse_percentile(percentile)?))
            }
            None => named_figure(&found["named"]),
        };
        let condition = |place: &str| match place.contains('=') {
            true => Condition::parse(place, known),
            false => Condition::parse(&format!("screen={place}"), known),
        };
        let places = ["first", "last"].into_iter().filter_map(part).flat_map(|all| all.split(','));
        let unit = part("unit").unwrap_or_default().to_lowercase();
        Ok(Self {
            text: text.into(),
            measure,
            figure,
            limit: limit(figure, found["limit"].parse()?, &unit)?,
            conditions: places.map(condition).collect::<Result<_>>()?,
        })
    }
}
