//! Ranks a version's signatures by blocked time, and says how each has moved since earlier versions.

use super::symbol::Symbol;
use super::{Hangs, Source, Stack, Version};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A rate must differ from the earlier ones' mean by this factor to have a direction.
const TREND_FACTOR: f64 = 1.25;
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

/// How a signature's rate compares with earlier versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Trend {
    New,
    Up,
    Down,
    Steady,
    /// There is no earlier version in which it could be recognised.
    Unknown,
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
    /// How many there are, of which `signatures` are the heaviest.
    pub total: usize,
    pub signatures: Vec<Signature>,
}

/// What a trend needs of an earlier version.
struct Past<'a> {
    version: &'a Version,
    watched_ms: u64,
    blocked_ms: BTreeMap<Id, u64>,
    has_maps: bool,
    sources: BTreeSet<Source>,
}

fn rate(blocked_ms: u64, watched_ms: u64) -> f64 {
    blocked_ms as f64 / watched_ms.max(1) as f64 * SECONDS_PER_HOUR
}

fn blocked_ms(stacks: &[&Stack]) -> u64 {
    stacks.iter().map(|stack| stack.blocked_ms).sum()
}

fn by_signature(version: &Version) -> BTreeMap<Id, Vec<&Stack>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for stack in &version.stacks {
        groups.entry(stack.signature).or_default().push(stack);
    }
    groups
}

impl<'a> Past<'a> {
    fn new(version: &'a Version) -> Self {
        Self {
            version,
            watched_ms: version.watched_ms(),
            blocked_ms: by_signature(version).into_iter().map(|(id, stacks)| (id, blocked_ms(&stacks))).collect(),
            has_maps: version.stacks.iter().flat_map(|stack| &stack.frames).any(|symbol| symbol.is_resolved),
            sources: version.stacks.iter().map(|stack| stack.source).collect(),
        }
    }

    /// `None` where the signature's absence proves nothing, because it may be there under another name.
    fn reference(&self, stack: &Stack) -> Option<Reference> {
        let frames = naming_frames(stack.source, &stack.frames, stack.blame);
        let would_match = |symbol: &Rc<Symbol>| if symbol.is_resolved { self.has_maps } else { symbol.is_named() };
        let had_the_source = stack.source == Source::Span || self.sources.contains(&stack.source);
        let is_absent = self.sources.is_empty() || had_the_source && frames.iter().all(would_match);
        let blocked_ms = self.blocked_ms.get(&stack.signature).copied().or(is_absent.then_some(0))?;
        let version = self.version.name.clone();
        (self.watched_ms > 0).then(|| Reference { version, rate: rate(blocked_ms, self.watched_ms) })
    }
}

fn trend(rate: f64, references: &[Reference]) -> Trend {
    if references.is_empty() {
        return Trend::Unknown;
    }
    match references.iter().map(|reference| reference.rate).sum::<f64>() / references.len() as f64 {
        0.0 => Trend::New,
        before if rate > before * TREND_FACTOR => Trend::Up,
        before if rate < before / TREND_FACTOR => Trend::Down,
        _ => Trend::Steady,
    }
}

impl Hangs {
    /// The chosen version's heaviest signatures.
    pub fn ranking(&self, limit: usize) -> Ranking {
        let version = &self.chosen;
        let past: Vec<_> = self.earlier.iter().map(Past::new).collect();
        let watched_ms = version.watched_ms();
        let named_ms: u64 = version.stacks.iter().map(|stack| stack.blocked_ms).sum();
        let all_ms = named_ms + version.unattributed_ms + version.other_ms;
        let signature = |(id, stacks): (Id, Vec<&Stack>)| {
            let (first, blocked_ms) = (stacks[0], blocked_ms(&stacks));
            let names = naming_frames(first.source, &first.frames, first.blame).iter().rev();
            let references: Vec<_> = past.iter().filter_map(|past| past.reference(first)).collect();
            let sessions: BTreeSet<_> = stacks.iter().map(|stack| &version.windows[stack.window].session).collect();
            Signature {
                id,
                signature: names.map(|symbol| symbol.title()).collect::<Vec<_>>().join(" ← "),
                symbol: Symbol::clone(&first.frames[first.blame]),
                sources: stacks.iter().map(|stack| stack.source).collect(),
                weight: blocked_ms as f64 / all_ms as f64,
                blocked_ms,
                rate: rate(blocked_ms, watched_ms),
                longest_ms: stacks.iter().map(|stack| stack.longest_ms).max().unwrap_or(0),
                sessions: sessions.len(),
                trend: trend(rate(blocked_ms, watched_ms), &references),
                references,
            }
        };
        let mut groups: Vec<_> = by_signature(version).into_iter().collect();
        groups.sort_by_cached_key(|(_, stacks)| std::cmp::Reverse(blocked_ms(stacks)));
        Ranking {
            v: 1,
            app: self.app.clone(),
            version: version.name.clone(),
            sessions: version.windows.iter().map(|window| &window.session).collect::<BTreeSet<_>>().len(),
            one_in: self.one_in,
            watched_ms,
            blocked_ms: all_ms,
            unattributed_ms: version.unattributed_ms,
            other_ms: version.other_ms,
            unreadable_windows: version.unreadable,
            synthetic: version.is_synthetic(),
            total: groups.len(),
            signatures: groups.into_iter().take(limit).map(signature).collect(),
        }
    }
}
