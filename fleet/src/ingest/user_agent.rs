//! What a user agent tells of a device.

/// The dimensions that `user_agent` gives values for.
pub fn describe(_user_agent: &str) -> Vec<(&'static str, String)> {
    Vec::new()
}
