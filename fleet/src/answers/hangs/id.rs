//! What makes stacks one signature.

use super::evidence::Source;
use super::symbol::Symbol;
use serde::Serialize;
use std::rc::Rc;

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
