//! What an earlier version says about a signature.

use super::evidence::Source;
use super::id::Id;
use super::stacks::{Stack, Version, blocked_ms};
use super::symbol::Symbol;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const SECONDS_PER_HOUR: f64 = 3600.0;

/// A signature's rate in an earlier version.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "as in Signature")]
pub struct Reference {
    pub version: String,
    pub rate: f64,
}

/// What a trend needs of an earlier version.
pub(super) struct Past<'a> {
    pub version: &'a Version,
    watched_ms: u64,
    blocked_ms: BTreeMap<Id, u64>,
    has_maps: bool,
    sources: BTreeSet<Source>,
}

pub(super) fn rate(blocked_ms: u64, watched_ms: u64) -> f64 {
    blocked_ms as f64 / watched_ms.max(1) as f64 * SECONDS_PER_HOUR
}

pub(super) fn by_signature(version: &Version) -> BTreeMap<Id, Vec<&Stack>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for stack in &version.stacks {
        groups.entry(stack.signature).or_default().push(stack);
    }
    groups
}

impl<'a> Past<'a> {
    pub fn new(version: &'a Version) -> Self {
        Self {
            version,
            watched_ms: version.watched_ms(),
            blocked_ms: by_signature(version)
                .into_iter()
                .map(|(id, stacks)| (id, blocked_ms(&stacks)))
                .collect(),
            has_maps: version
                .stacks
                .iter()
                .flat_map(|stack| &stack.calls.frames)
                .any(|symbol| symbol.is_resolved),
            sources: version.stacks.iter().map(|stack| stack.source).collect(),
        }
    }

    /// False where the signature's absence proves nothing, because it may be there under another
    /// name.
    pub fn would_show(&self, stack: &Stack) -> bool {
        let would_match = |symbol: &Symbol| {
            if symbol.is_resolved { self.has_maps } else { symbol.is_named() }
        };
        let had_the_source = stack.source == Source::Span || self.sources.contains(&stack.source);
        let is_absent = self.sources.is_empty()
            || had_the_source && stack.calls.naming_frames().all(would_match);
        is_absent || self.blocked_ms.contains_key(&stack.signature)
    }

    pub fn reference(&self, stack: &Stack) -> Option<Reference> {
        let rate =
            rate(self.blocked_ms.get(&stack.signature).copied().unwrap_or(0), self.watched_ms);
        (self.watched_ms > 0 && self.would_show(stack))
            .then(|| Reference { version: self.version.name.clone(), rate })
    }
}
