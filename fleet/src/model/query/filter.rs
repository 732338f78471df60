//! The typed query that a store takes.

use super::condition::Condition;
use super::dimension::Dimension;
use crate::model::signal::Signal;

/// Which data counts.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Windows that opened at or after this time.
    pub since_ms: Option<i64>,
    /// Windows that opened before this time.
    pub until_ms: Option<i64>,
    /// All must hold.
    pub conditions: Vec<Condition>,
}

impl Filter {
    /// This filter with one more condition.
    pub fn and(&self, condition: Condition) -> Self {
        let mut narrower = self.clone();
        narrower.conditions.push(condition);
        narrower
    }
}

/// Asks for merged distributions.
#[derive(Clone, Debug)]
pub struct Query {
    /// Which data.
    pub filter: Filter,
    /// One group for each combination of values. With none, one group of everything.
    pub by: Vec<Dimension>,
    /// Whose histograms.
    pub signal: Signal,
    /// Whether each group is also divided by context, to explain its modes.
    pub with_contexts: bool,
}

impl Query {
    /// Whether it asks nothing about contexts. Only then do errors and unclean exits count, since
    /// nobody knows in which context a session died or an error was thrown.
    pub fn is_by_whole_windows(&self) -> bool {
        let tested = self.filter.conditions.iter().map(|condition| &condition.dimension);
        !tested.chain(&self.by).any(Dimension::is_context)
    }
}

/// The dimensions across which `signal` must never be merged or compared. The same arithmetic takes
/// another time as wasm than as JavaScript, and under another compiler.
pub fn comparable_within(signal: Signal) -> Vec<Dimension> {
    if signal == Signal::Cpu {
        ["engine", "browser"].map(Dimension::named).into()
    } else {
        Vec::new()
    }
}
