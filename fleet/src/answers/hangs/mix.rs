//! How viewers divide their time between contexts, which the plugin's evidence does not say.
//!
//! A function that blocks one screen weighs more in a release whose viewers stay longer there,
//! though it is no slower.

use super::stacks::context_value;
use crate::model::query::{Dimension, Filter, Query};
use crate::model::signal::Signal;
use crate::store::{Store, TooManyGroups};
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::BTreeMap;

/// The share of its time that each model, in each version, spends in each context.
#[derive(Default)]
pub struct Mix {
    contexts: Vec<Dimension>,
    /// By model, version and the values of `contexts`.
    shares: BTreeMap<Vec<String>, f64>,
}

impl Mix {
    /// From `lag` samples, over the contexts among `alike`. It is empty if they are too many to
    /// tell apart.
    pub fn load(store: &dyn Store, filter: &Filter, alike: &[Dimension]) -> Result<Self> {
        let contexts: Vec<_> =
            alike.iter().filter(|dimension| dimension.is_context()).cloned().collect();
        if contexts.is_empty() {
            return Ok(Self::default());
        }
        // Rates are over whole windows, so shares must be too.
        let mut filter = filter.clone();
        filter.conditions.retain(|condition| !condition.dimension.is_context());
        let by = ["model", "version"]
            .map(Dimension::named)
            .into_iter()
            .chain(contexts.clone())
            .collect();
        let mut groups =
            match store.groups(&Query { filter, by, signal: Signal::Lag, with_contexts: false }) {
                Err(error) if error.is::<TooManyGroups>() => Vec::new(),
                groups => groups?,
            };
        groups.retain(|group| group.lag.observed_ms > 0);
        let mut shares = BTreeMap::new();
        for alike in groups.chunk_by(|a, b| a.key[..2] == b.key[..2]) {
            let all_ms = alike.iter().map(|group| group.lag.observed_ms).sum::<u64>() as f64;
            shares.extend(
                alike
                    .iter()
                    .map(|group| (group.key.clone(), group.lag.observed_ms as f64 / all_ms)),
            );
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
