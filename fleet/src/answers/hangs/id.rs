//! What makes stacks one signature.

use super::symbol::Symbol;
use serde::Serialize;

/// A hash of the identities of the frames that name a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u64);

impl Id {
    pub(super) fn of<'a>(frames: impl Iterator<Item = &'a Symbol>) -> Self {
        let identities: Vec<_> = frames.map(Symbol::identity).collect();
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
