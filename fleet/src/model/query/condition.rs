//! A test of one dimension's value.

use super::dimension::Dimension;
use wildmatch::WildMatchPattern;

/// `DIM=VALUE` or `DIM!=VALUE`.
#[derive(Clone, Debug)]
pub struct Condition {
    /// What is tested.
    pub dimension: Dimension,
    /// Whether a match excludes.
    pub is_negated: bool,
    /// The literal texts between the wildcards: one part means an exact match.
    pub parts: Vec<String>,
    pattern: WildMatchPattern<WILDCARD, UNUSED>,
}

// Noncharacters stand in for the wildcards, so that a label's own `*` and `?` can be matched.
pub(super) const WILDCARD: char = '\u{fffe}';
const UNUSED: char = '\u{ffff}';

impl Condition {
    /// The condition that `dimension` is exactly `value`.
    pub fn equals(dimension: Dimension, value: &str) -> Self {
        Self::new(dimension, false, value)
    }

    /// The opposite condition.
    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    pub(super) fn new(dimension: Dimension, is_negated: bool, pattern: &str) -> Self {
        let parts = pattern.split(WILDCARD).map(String::from).collect();
        Self { dimension, is_negated, parts, pattern: WildMatchPattern::new(pattern) }
    }

    /// Whether data with this value is kept. No wildcard matches a missing label, so `DIM=*` means
    /// "has one".
    pub fn accepts(&self, value: &str) -> bool {
        let is_match = self.pattern.matches(value) && (!value.is_empty() || self.parts.len() == 1);
        is_match != self.is_negated
    }
}

impl std::fmt::Display for Condition {
    /// As [`Condition::parse`] reads it.
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts: Vec<_> = self.parts.iter().map(|part| part.replace('*', "\\*")).collect();
        write!(
            formatter,
            "{}{}={}",
            self.dimension.0,
            if self.is_negated { "!" } else { "" },
            parts.join("*")
        )
    }
}
