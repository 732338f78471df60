//! The typed query that a store takes.

use super::condition::Condition;
use super::dimension::Dimension;
use crate::model::signal::Signal;
use std::collections::BTreeSet;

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

    /// The id of the one session that it accepts, if it names one. A store can look that up.
    pub fn only_session(&self) -> Option<&str> {
        let named = self.conditions.iter().filter(|each| each.dimension.0 == "session");
        named.filter(|each| !each.is_negated).find_map(|each| match &each.parts[..] {
            [id] if !id.is_empty() => Some(id.as_str()),
            _ => None,
        })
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
    /// How finely their samples are kept apart.
    pub detail: Detail,
    /// The keys of the groups that are wanted, unless all are.
    pub only: Option<BTreeSet<Vec<String>>>,
}

/// What is worked out for each group. Each level adds to those before it, and costs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Sessions, samples, times, errors and losses.
    Counts,
    /// One histogram, for percentiles.
    Histogram,
    /// One for each jackknife group, for intervals.
    Cohorts,
    /// And one for each context, to explain modes.
    Contexts,
}

impl Query {
    /// Asks for all groups.
    pub fn new(filter: Filter, by: Vec<Dimension>, signal: Signal, detail: Detail) -> Self {
        Self { filter, by, signal, detail, only: None }
    }

    /// Whether the group with this key is wanted.
    pub fn wants(&self, key: &[String]) -> bool {
        self.only.as_ref().is_none_or(|keys| keys.contains(key))
    }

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
