//! One signature in detail: its call-stack tree, and the windows in which devices logged it.

use super::id::Id;
use super::load::Hangs;
use super::resolver::Script;
use super::signatures::Signature;
use super::stacks::Stack;
use super::tree::{self, Node};
use crate::model::query::BadRequest;
use crate::model::text::excerpt;
use anyhow::{Result, bail};
use loopscope_summary::Labels;
use serde::Serialize;
use std::collections::BTreeMap;

/// Fewer digits of an id could be a minified name.
const LEAST_ID_CHARS: usize = 4;

/// A signature in one context of one window.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/signatures.md describes them")]
pub struct Log {
    pub session: String,
    pub seq: i64,
    pub time_ms: i64,
    pub labels: Labels,
    pub context: Labels,
    pub blocked_ms: u64,
    /// The least number of stalls: one stall can have several stacks.
    pub stalls: u64,
    pub tree: Vec<Node>,
}

/// A signature with its evidence.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/signatures.md describes them")]
pub struct Detail {
    pub v: u8,
    pub app: String,
    pub version: String,
    pub synthetic: bool,
    pub signature: Signature,
    /// Of all logs, whatever the limit.
    pub tree: Vec<Node>,
    pub total_logs: usize,
    /// Heaviest first.
    pub logs: Vec<Log>,
    pub scripts: Vec<Script>,
    pub unused_maps: Vec<String>,
}

impl Hangs {
    /// The signature that `wanted` means: its id, the start of that, or its function's name.
    pub fn find(&self, wanted: &str) -> Result<Option<Signature>> {
        let mut found = self.ranking(usize::MAX).signatures;
        found.retain(|each| {
            let is_id = wanted.len() >= LEAST_ID_CHARS && each.id.to_string().starts_with(wanted);
            is_id || each.symbol.title() == wanted || each.signature == wanted
        });
        if found.len() > 1 {
            let ids: Vec<_> = found
                .iter()
                .take(10)
                .map(|each| format!("{} ({})", each.id, each.signature))
                .collect();
            bail!(BadRequest(format!(
                "{:?} is ambiguous: write {}",
                excerpt(wanted),
                ids.join(" or ")
            )));
        }
        Ok(found.pop())
    }

    /// The call stacks of the signature with this id.
    pub fn tree_of(&self, id: Id) -> Vec<Node> {
        tree::merge(self.chosen.stacks.iter().filter(|stack| stack.signature == id))
    }

    /// The tree of `signature`, and up to `limit` of its logs.
    pub fn detail(&self, signature: Signature, limit: usize) -> Detail {
        let stacks = || self.chosen.stacks.iter().filter(|stack| stack.signature == signature.id);
        let mut groups = BTreeMap::<_, Vec<&Stack>>::new();
        for stack in stacks() {
            groups.entry((stack.window, &stack.context)).or_default().push(stack);
        }
        let blocked_ms =
            |stacks: &[&Stack]| stacks.iter().map(|stack| stack.blocked_ms).sum::<u64>();
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_cached_key(|stacks| std::cmp::Reverse(blocked_ms(stacks)));
        let log = |stacks: &Vec<&Stack>| {
            let window = &self.chosen.windows[stacks[0].window];
            Log {
                session: window.session.clone(),
                seq: window.seq,
                time_ms: window.time_ms,
                labels: Labels::clone(&window.labels),
                context: Labels::clone(&stacks[0].context),
                blocked_ms: blocked_ms(stacks),
                stalls: stacks.iter().map(|stack| stack.count).max().unwrap_or(0),
                tree: tree::merge(stacks.iter().copied()),
            }
        };
        Detail {
            v: 1,
            app: self.app.clone(),
            version: self.chosen.name.clone(),
            synthetic: self.chosen.is_synthetic(),
            tree: self.tree_of(signature.id),
            total_logs: groups.len(),
            logs: groups.iter().take(limit).map(log).collect(),
            signature,
            scripts: self.chosen.scripts.clone(),
            unused_maps: self.unused_maps.clone(),
        }
    }
}
