//! Merges call stacks into a tree.

use super::stacks::Stack;
use super::symbol::Symbol;
use serde::Serialize;
use std::collections::BTreeMap;

/// A function, reached by one path of calls.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    /// Which function.
    #[serde(flatten)]
    pub symbol: Symbol,
    /// With what it called.
    pub blocked_ms: u64,
    /// Whether a signature is named after it.
    pub is_blamed: bool,
    /// Heaviest first.
    pub children: Vec<Node>,
}

/// The outermost callers, heaviest first.
pub fn merge<'a>(stacks: impl IntoIterator<Item = &'a Stack>) -> Vec<Node> {
    level(stacks.into_iter().collect(), 0)
}

fn level(stacks: Vec<&Stack>, depth: usize) -> Vec<Node> {
    let mut by_function = BTreeMap::<String, Vec<&Stack>>::new();
    for stack in stacks {
        if let Some(symbol) = stack.calls.frames.get(depth) {
            by_function.entry(symbol.identity()).or_default().push(stack);
        }
    }
    let node = |stacks: Vec<&Stack>| Node {
        symbol: Symbol::clone(&stacks[0].calls.frames[depth]),
        blocked_ms: stacks.iter().map(|stack| stack.blocked_ms).sum(),
        is_blamed: stacks.iter().any(|stack| stack.calls.blame == depth),
        children: level(stacks, depth + 1),
    };
    let mut nodes: Vec<_> = by_function.into_values().map(node).collect();
    nodes.sort_by_key(|node| std::cmp::Reverse(node.blocked_ms));
    nodes
}
