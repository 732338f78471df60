//! The limits on distinct labels.

use crate::model::text::excerpt;

/// The most values of one dimension in a store. Without a limit, a stranger or an id in a label would swamp it.
pub const MAX_DIMENSION_VALUES: u64 = 10_000;
/// Likewise for `device.userAgent`, which varies with all the others.
pub const MAX_USER_AGENTS: u64 = 100_000;
/// The most dimensions in a store.
pub const MAX_DIMENSIONS: u64 = 500;

/// The limit that a store would pass with so many `values` of `dimension`, among so many `dimensions`.
pub fn limit_passed(dimension: &str, values: u64, dimensions: u64) -> Option<String> {
    let most_values =
        if dimension == "device.userAgent" { MAX_USER_AGENTS } else { MAX_DIMENSION_VALUES };
    let limit = match values {
        1 if dimensions > MAX_DIMENSIONS => format!("{MAX_DIMENSIONS} dimensions"),
        _ if values > most_values => format!("{most_values} distinct values"),
        _ => return None,
    };
    Some(format!("{} would pass the limit of {limit}", excerpt(dimension)))
}
