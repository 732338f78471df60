//! Reads control rules, and says which summaries they are for.

use crate::model::dimensions::{age_band, family};
use crate::model::query::{BUILT_IN, Condition, Dimension, UnknownDimension};
use crate::model::record::Record;
use crate::model::time::DAY_MS;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The device obeys for a week at the most.
const LONGEST_ORDER_MS: u64 = 7 * DAY_MS as u64;

/// The `control` of a reply.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    #[serde(skip_serializing_if = "Option::is_none")]
    enabled: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample_interval_ms: Option<u32>,
    for_ms: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct WrittenRule {
    #[serde(default, rename = "where")]
    conditions: Vec<String>,
    enabled: Option<bool>,
    /// Floats, since JSON has one kind of number: `2000.0` and `3.6e6` are whole.
    sample_interval_ms: Option<f64>,
    for_ms: f64,
}

pub struct Rule {
    conditions: Vec<Condition>,
    /// The labels of its conditions that the store has not seen. A misspelt one is missing from
    /// every summary, so `!=` would hold for the whole fleet. The rule waits for them instead.
    pub unseen: BTreeSet<String>,
    pub order: Order,
}

impl Rule {
    pub fn applies_to(&self, record: &Record) -> bool {
        let holds = |condition: &Condition| match condition.dimension.0.as_str() {
            "session" => condition.accepts(&record.session),
            "age" => condition.accepts(age_band(record.age_ms)),
            "family" => condition.accepts(&family(&record.labels)),
            name => condition.accepts(record.labels.get(name).map_or("", String::as_str)),
        };
        self.unseen.iter().all(|name| record.labels.contains_key(name))
            && self.conditions.iter().all(holds)
    }

    fn check(written: WrittenRule, known: &BTreeSet<String>) -> Result<Self> {
        let WrittenRule { conditions, enabled, sample_interval_ms, for_ms } = written;
        let (sample_interval_ms, for_ms) = (sample_interval_ms.map(|ms| ms as u32), for_ms as u64);
        let conditions =
            conditions.iter().map(|text| condition(text, known)).collect::<Result<Vec<_>>>()?;
        ensure!(
            enabled.is_some() || sample_interval_ms.is_some(),
            "it needs enabled or sampleIntervalMs"
        );
        ensure!(
            sample_interval_ms.is_none_or(|ms| (10..=3_600_000).contains(&ms)),
            "sampleIntervalMs must be 10 to 3600000"
        );
        ensure!((1..=LONGEST_ORDER_MS).contains(&for_ms), "forMs must be 1 to {LONGEST_ORDER_MS}");
        let names = conditions.iter().map(|condition| condition.dimension.0.clone());
        let unseen: BTreeSet<_> = names
            .filter(|name| !BUILT_IN.contains(&name.as_str()) && !known.contains(name))
            .collect();
        for name in &unseen {
            let why = Dimension::resolve(name, known).err().map(|error| error.to_string());
            tracing::warn!(label = name, why, "a control rule waits until a summary has its label");
        }
        Ok(Self { conditions, unseen, order: Order { enabled, sample_interval_ms, for_ms } })
    }
}

/// A rule may be written ahead of the release that brings its label. So a label that the store
/// lacks is refused only if it looks misspelt in a condition that every summary would then pass.
fn condition(text: &str, known: &BTreeSet<String>) -> Result<Condition> {
    let condition = Condition::parse(text, known).or_else(|error| {
        let unknown: UnknownDimension = error.downcast()?;
        match Condition::parse(text, &BTreeSet::new()) {
            Ok(ahead) if ahead.dimension.is_context() => Err(unknown.into()),
            Ok(ahead) if unknown.is_misspelt && ahead.accepts("") => Err(unknown.into()),
            ahead => ahead,
        }
    })?;
    let dimension = &condition.dimension;
    ensure!(
        !dimension.is_context() && !["day", "hour"].contains(&dimension.0.as_str()),
        "{} does not describe a device; a tag is written tags.KEY",
        dimension.0
    );
    Ok(condition)
}

/// The rules in `text`, for a store whose labels are `known`. People type them, so comments and
/// trailing commas are allowed.
pub fn parse(text: &str, known: &BTreeSet<String>) -> Result<Vec<Rule>> {
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text).context("a comment or a string is not closed")?;
    ensure!(!text.trim().is_empty(), "it is empty; write [] for no rules");
    let written: Vec<WrittenRule> =
        serde_json::from_str(&text).context("it must be a JSON list of rules")?;
    let check = |(rule, number)| Rule::check(rule, known).with_context(|| format!("rule {number}"));
    written.into_iter().zip(1..).map(check).collect()
}
