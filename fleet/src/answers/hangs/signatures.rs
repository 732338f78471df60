//! Ranks a version's signatures by blocked time, beside their rates in earlier versions.

use super::symbol::Symbol;
use super::trend::{Trend, Trends};
use super::{Hangs, Source, Stack, Version, blocked_ms};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const SECONDS_PER_HOUR: f64 = 3600.0;

/// A hash of the identities of the frames that name a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u64);

impl Id {
    pub(super) fn of(frames: &[Rc<Symbol>]) -> Self {
        let identities: Vec<_> = frames.iter().map(|symbol| symbol.identity()).collect();
        Self(xxhash_rust::xxh3::xxh3_64(identities.join("\n").as_bytes()) >> 16)
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:012x}", self.0)
    }
}

impl Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The blamed frame, last. A profile blames the innermost function, often a helper that unrelated work shares, so
/// there its caller is part of the name.
pub(super) fn naming_frames(source: Source, frames: &[Rc<Symbol>], blame: usize) -> &[Rc<Symbol>] {
    &frames[blame.saturating_sub(usize::from(source == Source::Profile))..=blame]
}

/// What a signature is called in reports and insights. Its texts are safe to print.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "as in Signature")]
pub struct Name {
    pub id: Id,
    pub signature: String,
    /// Where the function is; empty if that is unknown.
    pub place: String,
}

impl Name {
    pub(super) fn of(stack: &Stack) -> Self {
        let frames = naming_frames(stack.source, &stack.frames, stack.blame);
        let titles: Vec<_> = frames.iter().rev().map(|symbol| symbol.title()).collect();
        Self {
            id: stack.signature,
            signature: titles.join(" ← "),
            place: stack.frames[stack.blame].place(),
        }
    }
}

/// A signature's rate in an earlier version.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "as in Signature")]
pub struct Reference {
    pub version: String,
    pub rate: f64,
}

/// The stalls that one function is blamed for.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Signature {
    /// The same in every version in which the function is recognised.
    pub id: Id,
    /// The function, and in a profile its caller.
    pub signature: String,
    /// The function.
    #[serde(flatten)]
    pub symbol: Symbol,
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
#[allow(missing_docs, reason = "docs/hangs.md describes them")]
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
    pub unreadable_windows: u64,
    pub synthetic: bool,
    pub are_trends_tested: bool,
    /// How many there are, of which `signatures` are the heaviest.
    pub total: usize,
    pub signatures: Vec<Signature>,
}

/// What a trend needs of an earlier version.
pub(super) struct Past<'a> {
    pub version: &'a Version,
    watched_ms: u64,
    blocked_ms: BTreeMap<Id, u64>,
    has_maps: bool,
    sources: BTreeSet<Source>,
}

fn rate(blocked_ms: u64, watched_ms: u64) -> f64 {
    blocked_ms as f64 / watched_ms.max(1) as f64 * SECONDS_PER_HOUR
}

fn by_signature(version: &Version) -> BTreeMap<Id, Vec<&Stack>> {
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
                .flat_map(|stack| &stack.frames)
                .any(|symbol| symbol.is_resolved),
            sources: version.stacks.iter().map(|stack| stack.source).collect(),
        }
    }

    /// False where the signature's absence proves nothing, because it may be there under another name.
    pub fn would_show(&self, stack: &Stack) -> bool {
        let frames = naming_frames(stack.source, &stack.frames, stack.blame);
        let would_match = |symbol: &Rc<Symbol>| {
            if symbol.is_resolved { self.has_maps } else { symbol.is_named() }
        };
        let had_the_source = stack.source == Source::Span || self.sources.contains(&stack.source);
        let is_absent = self.sources.is_empty() || had_the_source && frames.iter().all(would_match);
        is_absent || self.blocked_ms.contains_key(&stack.signature)
    }

    fn reference(&self, stack: &Stack) -> Option<Reference> {
        let rate =
            rate(self.blocked_ms.get(&stack.signature).copied().unwrap_or(0), self.watched_ms);
        (self.watched_ms > 0 && self.would_show(stack))
            .then(|| Reference { version: self.version.name.clone(), rate })
    }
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
                symbol: Symbol::clone(&first.frames[first.blame]),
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
            one_in: self.one_in,
            watched_ms,
            blocked_ms: all_ms,
            unattributed_ms,
            other_ms,
            unreadable_windows: version.unreadable,
            synthetic: version.is_synthetic(),
            are_trends_tested: trends.are_tested,
            total: groups.len(),
            signatures: groups.into_iter().take(limit).map(signature).collect(),
        }
    }
}
