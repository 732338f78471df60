//! Finds a fixed token in a user agent.

/// What follows the first `token`.
pub fn after<'a>(text: &'a str, token: &str) -> Option<&'a str> {
    // `contains` is vectorised and `split_once` is not, and most tokens are absent.
    text.contains(token).then(|| text.split_once(token)).flatten().map(|(_, rest)| rest)
}
