//! How viewers divide their time between contexts, which the plugin's evidence does not say.
//!
//! A function that blocks one screen weighs more in a release whose viewers stay longer there,
//! though it is no slower.

use super::stacks::{context_value, label};
use crate::model::attachment::Attachment;
use crate::model::query::{Condition, Dimension, Filter};
use crate::model::record::{PLUGINS_LABEL, session_hash};
use crate::model::window::WindowQuery;
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The share of its time that each model, in each version, spends in each context.
#[derive(Default)]
pub struct Mix {
    contexts: Vec<Dimension>,
    /// By model, version and the values of `contexts`.
    shares: BTreeMap<Vec<String>, f64>,
}

impl Mix {
    /// Over the contexts among `alike`, in just the `watched` windows: that is the time in which
    /// their stalls fell, and it bounds the work on a fleet of thousands of models.
    pub fn load<'a>(
        store: &dyn Store,
        filter: &Filter,
        alike: &[Dimension],
        watched: impl Iterator<Item = &'a Attachment>,
    ) -> Result<Self> {
        let contexts: Vec<_> =
            alike.iter().filter(|dimension| dimension.is_context()).cloned().collect();
        if contexts.is_empty() {
            return Ok(Self::default());
        }
        // Rates are over whole windows, so shares must be too.
        let mut filter = filter.clone();
        filter.conditions.retain(|condition| !condition.dimension.is_context());
        filter.conditions.push(Condition::equals(Dimension::named(PLUGINS_LABEL), "").negated());
        let owners: FxHashMap<_, _> = watched
            .map(|window| {
                (
                    (session_hash(&window.session), window.seq),
                    ["model", "version"].map(|name| label(window, name)),
                )
            })
            .collect();
        let mut times = BTreeMap::<[&str; 2], BTreeMap<Vec<String>, u64>>::new();
        store.windows(&WindowQuery { filter, ..WindowQuery::default() }, &mut |window| {
            let Some(owner) = owners.get(&(window.session, window.seq)) else { return };
            for slice in window.slices.iter().filter(|slice| slice.active_ms > 0) {
                let value = |dimension: &Dimension| {
                    slice.context.get(&dimension.0).cloned().unwrap_or_default()
                };
                let values = contexts.iter().map(value).collect();
                *times.entry(*owner).or_default().entry(values).or_default() += slice.active_ms;
            }
        })?;
        let mut shares = BTreeMap::new();
        for (owner, times) in times {
            let all_ms = times.values().sum::<u64>() as f64;
            for (values, ms) in times {
                let key = owner.into_iter().map(String::from).chain(values).collect();
                shares.insert(key, ms as f64 / all_ms);
            }
        }
        Ok(Self { contexts, shares })
    }

    /// What turns time that `model` was blocked in `context` under the habits of one version into
    /// those of another. It is 1 unless both have the context.
    pub fn factor(&self, model: &str, context: &Labels, [from, to]: [&str; 2]) -> f64 {
        let share = |version| {
            let values =
                self.contexts.iter().filter_map(|dimension| context_value(context, dimension));
            self.shares.get(
                &[model, version].into_iter().chain(values).map(String::from).collect::<Vec<_>>(),
            )
        };
        share(from).zip(share(to)).map_or(1.0, |(from, to)| to / from)
    }
}
