//! The table from model or chipset to a UI tier, which an app passes to the probe as `tiers`.

use crate::answers::table::{Impostors, Loader, identity_dimensions};
use crate::model::histogram::Histogram;
use crate::model::query::{Dimension, Filter};
use crate::model::signal::Signal;
use crate::stats::budget::by_group;
use crate::stats::interval::quantile_interval;
use crate::stats::significance::LEAST_SESSIONS;
use crate::stats::table::{Catalog, Label, Measure, Row, clock_step_ms, count_sessions, divide};
use crate::store::Store;
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Tier {
    High,
    Mid,
    Low,
}

/// The greatest p90 of `lag` for `high` and for `mid`, in milliseconds. The device uses the same.
const LIMITS_MS: [f64; 2] = [30.0, 100.0];

/// The answer, in the shape of its JSON.
#[derive(Debug, Default, Serialize)]
#[allow(missing_docs, reason = "docs/tiers.md defines each field")]
pub struct Table {
    pub v: u32,
    pub models: BTreeMap<String, Tier>,
    pub chipsets: BTreeMap<String, Tier>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub synthetic: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
}

/// Why a population has its tier, or has none.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/tiers.md defines each field")]
pub struct Evidence {
    pub dimension: &'static str,
    pub name: String,
    /// `None` with too few sessions.
    pub tier: Option<Tier>,
    pub sessions: u64,
    pub p90: f64,
    pub interval: Option<[f64; 2]>,
    /// The tier that its devices were in for the middle of their time.
    pub reported: Option<Tier>,
    pub impostors_left_out: bool,
}

/// The tier in which the median sample was taken.
fn reported_tier(catalog: &Catalog, rows: &[&Row]) -> Option<Tier> {
    let tiers = [("high", Tier::High), ("mid", Tier::Mid), ("low", Tier::Low)];
    let label = catalog.label("tier")?;
    let time_in = |name| {
        let own = rows.iter().filter(|row| catalog.text(label, row.value(catalog, label)) == name);
        own.map(|row| (row.whole * row.weight) as u64).sum::<u64>()
    };
    let times: Histogram = (0..).zip(tiers.map(|(name, _)| time_in(name))).collect();
    times.bucket_at(0.5).map(|index| tiers[usize::from(index)].1)
}

fn judge(catalog: &Catalog, dimension: &'static str, name: &str, rows: &[&Row]) -> Evidence {
    let parts = by_group(rows);
    let histogram = Histogram::merged(&parts);
    let (p90, sessions) = (histogram.ms_at(0.9), count_sessions(catalog, rows.iter().copied()));
    let step_ms = clock_step_ms(catalog, rows.iter().copied());
    let measured =
        [Tier::High, Tier::Mid, Tier::Low][LIMITS_MS.iter().filter(|limit| p90 > **limit).count()];
    let reported = reported_tier(catalog, rows);
    Evidence {
        dimension,
        name: name.into(),
        // Sets that turned their animations off read well. That must not turn them back on.
        tier: (sessions as f64 >= LEAST_SESSIONS)
            .then(|| measured.max(reported.unwrap_or(measured))),
        sessions,
        p90,
        interval: quantile_interval(&histogram, &parts.iter().collect::<Vec<_>>(), 0.9, step_ms),
        reported,
        impostors_left_out: false,
    }
}

/// Judges every model and chipset that `filter` accepts, without their impostors.
pub fn build(store: &dyn Store, filter: &Filter) -> Result<Table> {
    let (lag, identities) =
        (Measure::Latency(Signal::Lag), identity_dimensions(&store.label_names()?));
    let dimensions = [&identities[..], &[Dimension::named("tier")]].concat();
    let data = Loader::new(&[lag], &dimensions).read(store, filter)?.finish();
    let (catalog, rows) = (&data.catalog, data.series[0].rows.iter().collect::<Vec<_>>());
    let (mut odd, mut real) = (Vec::new(), Vec::new());
    for rows in divide(catalog, &rows, Label::APP).into_values() {
        let impostors = Impostors::find(catalog, lag, &rows, &identities);
        for row in rows {
            let is_marked =
                impostors.including(catalog, row).is_some_and(|its| its.marker.is_some());
            if is_marked { &mut odd } else { &mut real }.push(row);
        }
    }
    let mut table = Table { v: 1, synthetic: data.is_synthetic, ..Table::default() };
    for (dimension, label) in [("model", Label::MODEL), ("chipset", Label::CHIPSET)] {
        let with_impostors = divide(catalog, &odd, label);
        let judge = |(value, rows): (u32, Vec<&Row>)| Evidence {
            impostors_left_out: with_impostors.contains_key(&value),
            ..judge(catalog, dimension, catalog.text(label, value), &rows)
        };
        let mut evidence: Vec<_> = divide(catalog, &real, label).into_iter().map(judge).collect();
        evidence.sort_by(|a, b| a.name.cmp(&b.name));
        let tiers = if label == Label::MODEL { &mut table.models } else { &mut table.chipsets };
        tiers.extend(evidence.iter().filter_map(|each| Some((each.name.clone(), each.tier?))));
        table.evidence.append(&mut evidence);
    }
    Ok(table)
}
