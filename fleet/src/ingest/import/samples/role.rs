//! What a column of a table can be.

/// What a column is.
#[allow(missing_docs, reason = "the names say it")]
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Latency,
    /// How many samples a row stands for.
    Count,
    Session,
    Time,
    /// The time of day, beside a column of dates.
    Clock,
    /// The unit of each row's latency.
    Unit,
    Label(String),
    /// No label, but it tells apart files that are otherwise equal.
    Identifier,
    Ignored,
}
