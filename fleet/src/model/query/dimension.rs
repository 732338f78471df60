//! The ways in which data can be divided.

/// The dimensions that every store has, whether or not a summary gave them.
pub const BUILT_IN: [&str; 17] = [
    "app", "version", "env", "build", "platform", "brand", "model", "family", "chipset",
    "firmware", "browser", "engine", "tier", "session", "day", "hour", "age",
];
/// The prefix of dimensions that can change within a session.
pub const CONTEXT: &str = "context.";

/// A way to divide the data, by its full name. Where a summary lacks it, its value is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimension(pub String);

impl Dimension {
    /// The dimension with exactly this name.
    pub fn named(name: &str) -> Self {
        Self(name.into())
    }

    /// Whether its values have an order of their own, in which groups are best shown.
    pub fn is_ordered(&self) -> bool {
        ["day", "hour", "version", "age"].contains(&self.0.as_str())
    }

    /// Whether its value belongs to a slice rather than to the whole summary.
    pub fn is_context(&self) -> bool {
        self.0.starts_with(CONTEXT)
    }
}
