//! Ranks a version's signatures by blocked time, beside their rates in earlier versions.

use super::evidence::Source;
use super::load::Hangs;
use super::past::{Past, Reference, by_signature, rate};
use super::resolver::Script;
use super::stacks::{Stack, blocked_ms};
use super::symbol::{SourceLines, Symbol};
use super::trend::{Trend, Trends};
use serde::Serialize;
use std::collections::BTreeSet;

pub use super::id::Id;
pub use super::stacks::Name;

/// The stalls that one function is blamed for.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Signature {
    /// The same in every version in which the function is recognised.
    pub id: Id,
    /// The function, and in a profile its caller.
    pub signature: String,
    /// The function.
    #[serde(flatten)]
    pub symbol: Symbol,
    /// How the function begins, if a map has the source's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_lines: Option<SourceLines>,
    /// The kinds of evidence for it, best first.
    pub sources: BTreeSet<Source>,
    /// Its share of the version's blocked time.
    pub weight: f64,
    /// Over all sessions.
    pub blocked_ms: u64,
    /// Blocked seconds in an hour of watching.
    pub rate: f64,
    /// The most that one of its stacks had of one stall.
    pub longest_ms: u64,
    /// How many had it.
    pub sessions: usize,
    /// Against `references`.
    pub trend: Trend,
    /// The earlier rate that `trend` compares with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_rate: Option<f64>,
    /// Oldest first.
    pub references: Vec<Reference>,
}

/// A version's signatures.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/signatures.md describes them")]
pub struct Ranking {
    pub v: u8,
    pub app: String,
    pub version: String,
    pub sessions: usize,
    pub one_in: u64,
    pub watched_ms: u64,
    pub blocked_ms: u64,
    pub unattributed_ms: u64,
    pub other_ms: u64,
    pub nameless_ms: u64,
    pub unreadable_windows: u64,
    pub synthetic: bool,
    pub are_trends_tested: bool,
    /// How many there are, of which `signatures` are the heaviest.
    pub total: usize,
    pub signatures: Vec<Signature>,
    pub scripts: Vec<Script>,
    pub unused_maps: Vec<String>,
}

impl Hangs {
    /// The chosen version's heaviest signatures.
    pub fn ranking(&self, limit: usize) -> Ranking {
        let version = &self.chosen;
        let past: Vec<_> = self.earlier.iter().map(Past::new).collect();
        let watched_ms = version.watched_ms();
        let named_ms: u64 = version.stacks.iter().map(|stack| stack.blocked_ms).sum();
        let [unattributed_ms, other_ms] = [true, false].map(|has_context| {
            let alike =
                version.unnamed.iter().filter(|unnamed| unnamed.context.is_some() == has_context);
            alike.map(|unnamed| unnamed.blocked_ms).sum::<u64>()
        });
        let all_ms = named_ms + unattributed_ms + other_ms;
        let trends = Trends::of(self);
        let signature = |(id, stacks): (Id, Vec<&Stack>)| {
            let (first, blocked_ms) = (stacks[0], blocked_ms(&stacks));
            let references: Vec<_> = past.iter().filter_map(|past| past.reference(first)).collect();
            let sessions: BTreeSet<_> =
                stacks.iter().map(|stack| &version.windows[stack.window].session).collect();
            let (trend, earlier_rate) = trends.judge(id, rate(blocked_ms, watched_ms), &references);
            Signature {
                id,
                signature: Name::of(first).signature,
                symbol: first.calls.culprit().clone(),
                source_lines: first.calls.culprit().source_lines.clone(),
                sources: stacks.iter().map(|stack| stack.source).collect(),
                weight: blocked_ms as f64 / all_ms as f64,
                blocked_ms,
                rate: rate(blocked_ms, watched_ms),
                longest_ms: stacks.iter().map(|stack| stack.longest_ms).max().unwrap_or(0),
                sessions: sessions.len(),
                trend,
                earlier_rate,
                references,
            }
        };
        let mut groups: Vec<_> = by_signature(version).into_iter().collect();
        groups.sort_by_cached_key(|(_, stacks)| std::cmp::Reverse(blocked_ms(stacks)));
        Ranking {
            v: 1,
            app: self.app.clone(),
            version: version.name.clone(),
            sessions: version
                .windows
                .iter()
                .map(|window| &window.session)
                .collect::<BTreeSet<_>>()
                .len(),
            one_in: version.windows.iter().map(|window| window.one_in).max().unwrap_or(1),
            watched_ms,
            blocked_ms: all_ms,
            unattributed_ms,
            other_ms,
            nameless_ms: version.nameless_ms(),
            scripts: version.scripts.clone(),
            unused_maps: self.unused_maps.clone(),
            unreadable_windows: version.unreadable,
            synthetic: version.is_synthetic(),
            are_trends_tested: trends.are_tested,
            total: groups.len(),
            signatures: groups.into_iter().take(limit).map(signature).collect(),
        }
    }
}
