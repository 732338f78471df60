//! The operator's orders to populations of devices, from a file that can change while the collector runs.

use crate::model::query::{Condition, Selection};
use crate::model::record::Record;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

const RELOAD_PERIOD: Duration = Duration::from_secs(1);
/// The device obeys for a week at the most.
const LONGEST_ORDER_MS: u64 = 7 * 86_400_000;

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
    sample_interval_ms: Option<u32>,
    for_ms: u64,
}

struct Rule {
    conditions: Vec<Condition>,
    order: Order,
}

/// The rules in force. By default there are none.
#[derive(Clone, Default)]
pub struct Control(Arc<RwLock<Vec<Rule>>>);

impl Control {
    /// Reads the rules in `path`, and again whenever it changes. A later mistake leaves the earlier rules in force.
    pub fn watch(path: PathBuf, known_labels: BTreeSet<String>) -> Result<Self> {
        let in_file = format!("cannot use the control rules in {}", path.display());
        let mut text = read(&path).context(in_file.clone())?;
        let control =
            Self(Arc::new(RwLock::new(parse(&text, &known_labels).context(in_file.clone())?)));
        let rules = control.0.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(RELOAD_PERIOD);
                let Some(newer) = read(&path).ok().filter(|newer| *newer != text) else { continue };
                text = newer;
                match parse(&text, &known_labels) {
                    Ok(parsed) => {
                        tracing::info!(rules = parsed.len(), "new control rules are in force");
                        *rules.write().unwrap_or_else(PoisonError::into_inner) = parsed;
                    }
                    Err(error) => {
                        let error = crate::system::log::causes(&error.context(in_file.clone()));
                        tracing::error!(error, "the earlier control rules stay in force");
                    }
                }
            }
        });
        Ok(control)
    }

    /// The order of the first rule whose conditions all hold.
    pub fn order_for(&self, record: &Record) -> Option<Order> {
        let holds = |condition: &Condition| {
            let name = &condition.dimension.0;
            let value =
                if name == "session" { Some(&record.session) } else { record.labels.get(name) };
            condition.accepts(value.map_or("", String::as_str))
        };
        let rules = self.0.read().unwrap_or_else(PoisonError::into_inner);
        rules.iter().find(|rule| rule.conditions.iter().all(holds)).map(|rule| rule.order.clone())
    }
}

fn read(path: &Path) -> std::io::Result<String> {
    let file = std::fs::File::open(path)?;
    std::io::read_to_string(
        encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file),
    )
}

fn parse(text: &str, known_labels: &BTreeSet<String>) -> Result<Vec<Rule>> {
    let written: Vec<WrittenRule> =
        serde_json::from_str(text).context("it must be a JSON list of rules")?;
    let check = |WrittenRule { conditions, enabled, sample_interval_ms, for_ms }| {
        let selection = Selection { conditions, ..Selection::default() };
        let conditions = selection.resolve(known_labels, 0)?.conditions;
        for Condition { dimension, .. } in &conditions {
            let describes_devices =
                !dimension.is_context() && !["day", "hour"].contains(&dimension.0.as_str());
            ensure!(
                describes_devices,
                "{} does not describe a device; a tag is written tags.KEY",
                dimension.0
            );
        }
        ensure!(
            enabled.is_some() || sample_interval_ms.is_some(),
            "it needs enabled or sampleIntervalMs"
        );
        ensure!(
            sample_interval_ms.is_none_or(|ms| (10..=3_600_000).contains(&ms)),
            "sampleIntervalMs must be 10 to 3600000"
        );
        ensure!((1..=LONGEST_ORDER_MS).contains(&for_ms), "forMs must be 1 to {LONGEST_ORDER_MS}");
        Ok(Rule { conditions, order: Order { enabled, sample_interval_ms, for_ms } })
    };
    written
        .into_iter()
        .zip(1..)
        .map(|(rule, number)| check(rule).with_context(|| format!("rule {number}")))
        .collect()
}
