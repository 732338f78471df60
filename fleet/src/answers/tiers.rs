//! The table from model or chipset to a UI tier, which an app passes to the probe as `tiers`.

use crate::answers::insights;
use crate::model::histogram::Histogram;
use crate::model::query::{Dimension, Filter, Query};
use crate::model::signal::Signal;
use crate::stats::significance::LEAST_SESSIONS;
use crate::stats::{clock_step_ms, interval::quantile_interval, merge_session_groups};
use crate::store::{Group, Store};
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

/// The tier in which the median sample was taken. The groups' keys have it second.
fn reported_tier(groups: &[&Group]) -> Option<Tier> {
    let tiers = [("high", Tier::High), ("mid", Tier::Mid), ("low", Tier::Low)];
    let time_in = |name| {
        groups
            .iter()
            .filter(|group| group.key[1] == name)
            .map(|group| group.lag.observed_ms)
            .sum::<u64>()
    };
    let times: Histogram = (0..).zip(tiers.map(|(name, _)| time_in(name))).collect();
    times.bucket_at(0.5).map(|index| tiers[usize::from(index)].1)
}

fn judge(
    dimension: &'static str,
    whole: &[&Group],
    by_tier: &[&Group],
    impostors_left_out: bool,
) -> Evidence {
    let parts = merge_session_groups(whole.iter().flat_map(|group| &group.by_session_group));
    let histogram = Histogram::merged(&parts);
    let (p90, sessions) = (histogram.ms_at(0.9), whole.iter().map(|group| group.sessions).sum());
    let step_ms = clock_step_ms(&Histogram::merged(whole.iter().map(|group| &group.clock_steps)));
    let measured =
        [Tier::High, Tier::Mid, Tier::Low][LIMITS_MS.iter().filter(|limit| p90 > **limit).count()];
    let reported = reported_tier(by_tier);
    Evidence {
        dimension,
        name: whole[0].key[0].clone(),
        // Sets that turned their animations off read well. That must not turn them back on.
        tier: (sessions as f64 >= LEAST_SESSIONS)
            .then(|| measured.max(reported.unwrap_or(measured))),
        sessions,
        p90,
        interval: quantile_interval(&histogram, &parts.iter().collect::<Vec<_>>(), 0.9, step_ms),
        reported,
        impostors_left_out,
    }
}

/// Judges every model and chipset that `filter` accepts, without their impostors.
pub fn build(store: &dyn Store, filter: &Filter) -> Result<Table> {
    let impostors = insights::impostors_in(store, filter)?;
    let mut table = Table { v: 1, ..Table::default() };
    for dimension in ["model", "chipset"] {
        let load = |second: &str| {
            let mut by = [dimension, second, "model", "chipset"].map(Dimension::named).to_vec();
            by.extend(impostors.iter().filter_map(|impostor| impostor.dimension()));
            let mut groups = store.groups(&Query {
                filter: filter.clone(),
                by: by.clone(),
                signal: Signal::Lag,
                with_contexts: false,
            })?;
            groups.retain(|group| group.samples > 0 && !group.key[0].is_empty());
            let is_false = |group: &Group| {
                impostors.iter().any(|impostor| {
                    impostor.dimension().is_some() && impostor.includes(&by, &group.key)
                })
            };
            anyhow::Ok(groups.into_iter().partition::<Vec<_>, _>(is_false))
        };
        // A session can change its tier, so sessions are counted without that dimension.
        let ((false_groups, groups), (_, by_tier)) = (load(dimension)?, load("tier")?);
        table.synthetic |= groups.iter().any(|group| group.has_synthetic);
        for whole in groups.iter().collect::<Vec<_>>().chunk_by(|a, b| a.key[0] == b.key[0]) {
            let is_same = |group: &&Group| group.key[0] == whole[0].key[0];
            let evidence = judge(
                dimension,
                whole,
                &by_tier.iter().filter(is_same).collect::<Vec<_>>(),
                false_groups.iter().any(|group| is_same(&group)),
            );
            let tiers = if dimension == "model" { &mut table.models } else { &mut table.chipsets };
            tiers.extend(evidence.tier.map(|tier| (evidence.name.clone(), tier)));
            table.evidence.push(evidence);
        }
    }
    Ok(table)
}
