//! What events in the log share. `cli/log.rs` sets it up.
//!
//! No event holds a secret or any part of a request's body. Text from outside goes in a field,
//! where it is escaped.

/// An error with its causes, for an event's `error` field.
pub fn causes(error: &anyhow::Error) -> String {
    format!("{error:#}")
}
