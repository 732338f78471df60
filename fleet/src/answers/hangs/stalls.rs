//! The stalls of one session, window by window.

use super::resolver::Resolver;
use super::stacks::{Name, PLUGIN, Version};
use crate::model::query::Filter;
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::BTreeMap;

/// The stalls that one function caused in one context of one window.
pub struct Stalls {
    /// When the window opened.
    pub time_ms: i64,
    /// `None` where no evidence names a function.
    pub function: Option<Name>,
    /// Its keys have no prefix.
    pub context: Labels,
    /// Their total length.
    pub blocked_ms: u64,
    /// The longest, where that is known.
    pub longest_ms: Option<u64>,
}

/// Those that `filter` accepts, the newest window first and in each the heaviest. `None` if the
/// plugin sent nothing, which is not the same as having seen no stall.
pub fn load(store: &dyn Store, filter: &Filter) -> Result<Option<Vec<Stalls>>> {
    let found = store.attachments_by(filter, PLUGIN, &[])?.items;
    let all = Version::read("", found, filter, &mut Resolver::new(store)?)?;
    let named = all.stacks.iter().map(|stack| Stalls {
        time_ms: all.windows[stack.window].time_ms,
        function: Some(Name::of(stack)),
        context: Labels::clone(&stack.context),
        blocked_ms: stack.blocked_ms,
        longest_ms: Some(stack.longest_ms),
    });
    let unnamed = all.unnamed.iter().map(|unnamed| Stalls {
        time_ms: all.windows[unnamed.window].time_ms,
        function: None,
        context: unnamed.context.as_deref().cloned().unwrap_or_default(),
        blocked_ms: unnamed.blocked_ms,
        longest_ms: None,
    });
    // One function can have several call stacks.
    let mut merged = BTreeMap::new();
    for part in named.chain(unnamed) {
        let key = (part.time_ms, part.function.as_ref().map(|name| name.id), part.context.clone());
        let (blocked_ms, longest_ms) = (part.blocked_ms, part.longest_ms);
        let sum = merged.entry(key).or_insert(Stalls { blocked_ms: 0, ..part });
        sum.blocked_ms += blocked_ms;
        sum.longest_ms = sum.longest_ms.max(longest_ms);
    }
    let mut stalls: Vec<_> = merged.into_values().collect();
    stalls.sort_by_key(|each| std::cmp::Reverse((each.time_ms, each.blocked_ms)));
    Ok((!all.windows.is_empty()).then_some(stalls))
}
