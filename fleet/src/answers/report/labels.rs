//! How near each app is to the limits on its labels, and clearing a label that has overflowed.

use crate::model::label_use::{LabelUse, Limit, limit_on_name, limit_on_values};
use crate::model::text::excerpt;
use crate::store::Store;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::collections::BTreeSet;
use wildmatch::WildMatch;

/// One limit of one app.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Empty for the list of apps, and for raw samples that name no app.
    pub app: String,
    /// A label's full name, `*` for the names of its labels, or `timing.*` for its timings.
    pub label: String,
    /// How many places are taken.
    pub used: u64,
    /// How many there are.
    pub limit: u64,
    /// Whether anything new goes to the overflow.
    pub is_full: bool,
}

/// Every limit that is in use, by app, and in each the fullest first.
pub fn usage(store: &dyn Store, only_app: Option<&str>) -> Result<Vec<Usage>> {
    let mut rows = Vec::new();
    for labels in of_app(store, only_app)?.chunk_by(|a, b| a.app == b.app) {
        let row = |label: &str, used: u64, limit: Limit| Usage {
            app: labels[0].app.clone(),
            label: label.into(),
            used: used.min(limit.most()),
            limit: limit.most(),
            is_full: used >= limit.most(),
        };
        let names =
            |limit| labels.iter().filter(move |each| limit_on_name(&each.name) == Some(limit));
        let mut own: Vec<_> = labels
            .iter()
            .filter(|each| !each.name.starts_with(loopscope_summary::TIMING_PREFIX))
            .map(|each| row(&each.name, each.values, limit_on_values(&each.name)))
            .collect();
        for (label, limit) in [("*", Limit::Names), ("timing.*", Limit::Timings)] {
            own.push(row(label, names(limit).count() as u64, limit));
        }
        own.retain(|row| row.used > 0);
        own.sort_by(|a, b| (b.used * a.limit).cmp(&(a.used * b.limit)));
        rows.extend(own);
    }
    Ok(rows)
}

/// Frees the places of the labels that `pattern` names, and returns those. It is a full name or a
/// bare key, in which `*` is a wildcard.
pub fn clear(store: &dyn Store, only_app: Option<&str>, pattern: &str) -> Result<Vec<LabelUse>> {
    let wanted = WildMatch::new(pattern.trim());
    let mut labels = of_app(store, only_app)?;
    labels.retain(|LabelUse { name, .. }| {
        wanted.matches(name) || name.split_once('.').is_some_and(|(_, key)| wanted.matches(key))
    });
    ensure!(
        !labels.is_empty(),
        "no label {:?} has any places; `loopscope labels` lists those that do",
        excerpt(pattern)
    );
    let apps: BTreeSet<_> = labels.iter().map(|label| excerpt(&label.app)).collect();
    ensure!(
        labels.iter().all(|label| label.app == labels[0].app),
        "several apps have that label: choose from {} with --app",
        Vec::from_iter(apps.into_iter().take(20)).join(", ")
    );
    let names: Vec<_> = labels.iter().map(|label| label.name.clone()).collect();
    store.clear_labels(&labels[0].app, &names)?;
    Ok(labels)
}

fn of_app(store: &dyn Store, only_app: Option<&str>) -> Result<Vec<LabelUse>> {
    let mut labels = store.label_use()?;
    if let Some(app) = only_app {
        labels.retain(|label| label.app == app);
        ensure!(!labels.is_empty(), "the store has no labels of an app {:?}", excerpt(app));
    }
    Ok(labels)
}
