//! The table from model or chipset to a UI tier, which an app passes to the probe as `tiers`.

use crate::answers::table::{Impostors, Loader, identity_dimensions};
use crate::model::histogram::Histogram;
use crate::model::query::{Dimension, Filter};
use crate::model::signal::Signal;
use crate::stats::budget::by_group;
use crate::stats::comparison::Figure;
use crate::stats::grades::worst_grade;
use crate::stats::interval::quantile_interval;
use crate::stats::significance::{LEAST_GROUPS, LEAST_SESSIONS};
use crate::stats::table::{
    Catalog, Label, Measure, Row, clock_step_ms, count_sessions, divide, divide_all,
};
use crate::store::Store;
use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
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

const TIERS: [Tier; 3] = [Tier::High, Tier::Mid, Tier::Low];
/// A model's tier gains little from more sessions than this.
const MOST_SESSIONS: u64 = 500;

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
    /// `None` with too few sessions or sets.
    pub tier: Option<Tier>,
    /// The figure that put it below `high`, or `reported`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<String>,
    /// The family whose tier a model with too few sessions has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_family: Option<String>,
    pub sessions: u64,
    pub p90: f64,
    pub interval: Option<[f64; 2]>,
    pub busy_share: f64,
    /// Seconds an hour.
    pub hang_rate: f64,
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
    let (grade, worst) = worst_grade(&histogram);
    let reported = reported_tier(catalog, rows);
    // Sets that turned their animations off read well. That must not turn them back on.
    let (tier, reason) = match reported {
        Some(reported) if reported > TIERS[grade] => (reported, "reported".into()),
        _ => (TIERS[grade], worst.name()),
    };
    let is_enough = sessions as f64 >= LEAST_SESSIONS && parts.len() >= LEAST_GROUPS;
    Evidence {
        dimension,
        name: name.into(),
        tier: is_enough.then_some(tier),
        decided_by: (is_enough && tier != Tier::High).then_some(reason),
        from_family: None,
        busy_share: Figure::BusyShare.of(&histogram),
        hang_rate: Figure::HangRate.of(&histogram),
        sessions,
        p90,
        interval: quantile_interval(&histogram, &parts.iter().collect::<Vec<_>>(), 0.9, step_ms),
        reported,
        impostors_left_out: false,
    }
}

/// Gives each model that has too few sessions the tier of its family. Returns the families that
/// were needed.
fn fill_from_families(
    catalog: &Catalog,
    rows: &[&Row],
    models: &mut [Evidence],
    families: Vec<Evidence>,
) -> Vec<Evidence> {
    let tiers: BTreeMap<_, _> = families.iter().map(|each| (&*each.name, each.tier)).collect();
    let pair = |row: &&Row| [Label::MODEL, Label::FAMILY].map(|label| row.value(catalog, label));
    // An app that names families itself can put one model in two. The slower one counts.
    let mut by_model = BTreeMap::new();
    for [model, family] in rows.iter().map(pair).collect::<FxHashSet<_>>() {
        let family = catalog.text(Label::FAMILY, family);
        let Some(tier) = tiers.get(family).copied().flatten() else { continue };
        let worst = by_model.entry(catalog.text(Label::MODEL, model)).or_insert((tier, family));
        *worst = (tier, family).max(*worst);
    }
    let mut needed = FxHashSet::default();
    for model in models.iter_mut().filter(|model| model.tier.is_none()) {
        if let Some(&(tier, family)) = by_model.get(&*model.name) {
            (model.tier, model.from_family) = (Some(tier).max(model.reported), Some(family.into()));
            needed.insert(family);
        }
    }
    families.into_iter().filter(|family| needed.contains(&*family.name)).collect()
}

/// Judges every model and chipset that `filter` accepts, without their impostors.
pub fn build(store: &dyn Store, filter: &Filter) -> Result<Table> {
    let (lag, identities) =
        (Measure::Latency(Signal::Lag), identity_dimensions(&store.label_names()?));
    let dimensions = [&identities[..], &[Dimension::named("tier")]].concat();
    let loader =
        Loader::new(&[lag], &dimensions).sampled_by(&["app", "model", "chipset"], MOST_SESSIONS);
    let data = loader.read(store, filter)?.finish();
    let (catalog, rows) = (&data.catalog, data.series[0].rows.iter().collect::<Vec<_>>());
    let (mut odd, mut real) = (Vec::new(), Vec::new());
    for rows in divide_all(catalog, &rows, Label::APP).into_values() {
        let impostors = Impostors::find(catalog, lag, &rows, &identities);
        for row in rows {
            let is_marked =
                impostors.including(catalog, row).is_some_and(|its| its.marker.is_some());
            if is_marked { &mut odd } else { &mut real }.push(row);
        }
    }
    let judge_each = |dimension, label| {
        let with_impostors = divide(catalog, &odd, label);
        let judge = |(value, rows): (u32, Vec<&Row>)| Evidence {
            impostors_left_out: with_impostors.contains_key(&value),
            ..judge(catalog, dimension, catalog.text(label, value), &rows)
        };
        let mut all: Vec<_> = divide(catalog, &real, label).into_par_iter().map(judge).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    };
    let mut models = judge_each("model", Label::MODEL);
    let families = judge_each("family", Label::FAMILY);
    let families = fill_from_families(catalog, &real, &mut models, families);
    let chipsets = judge_each("chipset", Label::CHIPSET);
    let tiers = |all: &[Evidence]| {
        all.iter().filter_map(|each| Some((each.name.clone(), each.tier?))).collect()
    };
    Ok(Table {
        v: 1,
        models: tiers(&models),
        chipsets: tiers(&chipsets),
        synthetic: data.is_synthetic,
        evidence: [models, chipsets, families].into_iter().flatten().collect(),
    })
}
