//! The apps in a store, and their recent versions.

use crate::model::query::{Detail, Dimension, Filter, Query, Selection};
use crate::model::signal::Signal;
use crate::stats::releases::Releases;
use crate::store::Store;
use anyhow::Result;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const MOST_APPS: usize = 200;

/// The answer of `/v1/apps`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Apps {
    v: u32,
    apps: Vec<App>,
    omitted_apps: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct App {
    name: String,
    sessions: u64,
    pub latest_version: String,
    /// The latest and those that it is compared with, oldest first.
    pub versions: Vec<String>,
    synthetic: bool,
}

/// The apps that have `lag` samples, those with the most sessions first.
pub fn list(store: &dyn Store, selection: &Selection, now_ms: i64) -> Result<Apps> {
    let filter = selection.resolve(&store.label_names()?, now_ms)?;
    let mut apps = load(store, &filter, Signal::Lag)?;
    apps.sort_by_key(|app| std::cmp::Reverse(app.sessions));
    let omitted_apps = apps.len().saturating_sub(MOST_APPS);
    apps.truncate(MOST_APPS);
    Ok(Apps { v: 1, apps, omitted_apps })
}

/// The apps that have samples of `signal`.
pub(super) fn load(store: &dyn Store, filter: &Filter, signal: Signal) -> Result<Vec<App>> {
    let by = ["app", "version", "day"].map(Dimension::named);
    let query = |by: &[Dimension]| Query::new(filter.clone(), by.into(), signal, Detail::Counts);
    let mut answers = store.groups_of_each(&[query(&by), query(&by[..2])])?.into_iter();
    let [mut daily, totals] = std::array::from_fn(|_| answers.next().unwrap_or_default());
    daily.retain(|group| group.samples > 0);
    let totals: BTreeMap<_, _> = totals.iter().map(|group| (&group.key[..], group)).collect();
    let apps = daily.chunk_by(|a, b| a.key[0] == b.key[0]).map(|groups| {
        let days: BTreeSet<_> = groups.iter().map(|group| &group.key[2]).collect();
        let days: BTreeMap<_, u32> = days.into_iter().zip(0..).collect();
        // A session that spans midnight is in two days, so a version's sessions are shared out by
        // samples.
        let usage = groups.iter().map(|group| {
            let per_sample = totals
                .get(&group.key[..2])
                .map_or(0.0, |total| total.sessions as f64 / total.samples.max(1) as f64);
            (group.key[1].as_str(), days[&group.key[2]], per_sample * group.samples as f64)
        });
        let releases = Releases::new(usage.clone());
        App {
            name: groups[0].key[0].clone(),
            sessions: usage.map(|(_, _, sessions)| sessions).sum::<f64>().round() as u64,
            latest_version: releases.names[releases.latest].clone(),
            versions: releases.compared().to_vec(),
            synthetic: groups.iter().any(|group| group.has_synthetic),
        }
    });
    Ok(apps.collect())
}
