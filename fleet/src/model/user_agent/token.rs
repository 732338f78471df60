//! Finds tokens in a user agent.

use regex::Regex;

/// What follows the first `token`.
pub fn after<'a>(text: &'a str, token: &str) -> Option<&'a str> {
    // `contains` is vectorised and `split_once` is not, and most tokens are absent.
    text.contains(token).then(|| text.split_once(token)).flatten().map(|(_, rest)| rest)
}

pub fn has_any(text: &str, tokens: &[&str]) -> bool {
    tokens.iter().any(|token| text.contains(token))
}

/// Compiles one of our own patterns.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests use every pattern")
}
