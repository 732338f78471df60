//! The heaviest signatures of each group of a report.

use super::id::Id;
use super::resolver::Resolver;
use super::stacks::{self, Name, PLUGIN, Stack, Version, context_value};
use crate::model::query::{Dimension, Filter};
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const MOST_SIGNATURES: usize = 5;

/// What blocked one group.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/report.md defines each field")]
pub struct Blocked {
    pub blocked_ms: u64,
    /// How many signatures there are, of which `signatures` are the heaviest.
    pub total: usize,
    pub signatures: Vec<Weighted>,
}

/// One signature in one group.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "as in Signature")]
pub struct Weighted {
    #[serde(flatten)]
    pub name: Name,
    pub weight: f64,
    pub blocked_ms: u64,
    pub sessions: usize,
}

/// The groups that have evidence.
pub struct Groups {
    /// By the values of the dimensions.
    pub by_key: BTreeMap<Vec<String>, Blocked>,
    /// Above 1, only one session in so many was read.
    pub one_in: u64,
}

#[derive(Default)]
struct Members<'a> {
    unnamed_ms: u64,
    stacks: BTreeMap<Id, Vec<&'a Stack>>,
}

/// Divides the evidence that `filter` keeps `by` these dimensions.
pub fn load(store: &dyn Store, filter: &Filter, by: &[Dimension]) -> Result<Groups> {
    let found = store.attachments_by(filter, PLUGIN, by)?;
    let all = Version::read("", found.items, filter, &mut Resolver::new(store)?)?;
    let key = |window: usize, context: &Labels| -> Vec<String> {
        let of_window = |dimension: &Dimension| all.windows[window].value(&dimension.0);
        by.iter()
            .map(|each| context_value(context, each).map_or_else(|| of_window(each), String::from))
            .collect()
    };
    let mut named = by.iter().chain(filter.conditions.iter().map(|condition| &condition.dimension));
    let is_about_contexts = named.any(Dimension::is_context);
    let mut groups = BTreeMap::<_, Members>::new();
    // A quiet window is evidence of no blocking, but does not say which contexts it watched.
    for window in (0..all.windows.len()).filter(|_| !is_about_contexts) {
        groups.entry(key(window, &Labels::new())).or_default();
    }
    for unnamed in
        all.unnamed.iter().filter(|unnamed| unnamed.context.is_some() || !is_about_contexts)
    {
        let key = key(unnamed.window, unnamed.context.as_deref().unwrap_or(&Labels::new()));
        groups.entry(key).or_default().unnamed_ms += unnamed.blocked_ms;
    }
    for stack in &all.stacks {
        let members = groups.entry(key(stack.window, &stack.context)).or_default();
        members.stacks.entry(stack.signature).or_default().push(stack);
    }
    let by_key = groups.into_iter().map(|(key, members)| (key, members.rank(&all))).collect();
    Ok(Groups { by_key, one_in: found.one_in })
}

impl Members<'_> {
    fn rank(self, all: &Version) -> Blocked {
        let with_time = |stacks| (stacks::blocked_ms(Vec::as_slice(&stacks)), stacks);
        let mut ranked: Vec<_> = self.stacks.into_values().map(with_time).collect();
        ranked.sort_by_key(|(blocked_ms, _)| std::cmp::Reverse(*blocked_ms));
        let all_ms = self.unnamed_ms + ranked.iter().map(|(blocked_ms, _)| blocked_ms).sum::<u64>();
        let weighted = |(blocked_ms, stacks): &(u64, Vec<&Stack>)| Weighted {
            name: Name::of(stacks[0]),
            weight: *blocked_ms as f64 / all_ms as f64,
            blocked_ms: *blocked_ms,
            sessions: stacks
                .iter()
                .map(|stack| &all.windows[stack.window].session)
                .collect::<BTreeSet<_>>()
                .len(),
        };
        let signatures = ranked.iter().take(MOST_SIGNATURES).map(weighted).collect();
        Blocked { blocked_ms: all_ms, total: ranked.len(), signatures }
    }
}
