//! What a store knows of a source map that was uploaded to it.

/// A map is known by all of these but its time. Any of them can be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredMap {
    /// The app's name.
    pub app: String,
    /// The app's version.
    pub version: String,
    /// The script that it maps.
    pub script: String,
    /// The id that the build gave to both the script and the map.
    pub debug_id: String,
    /// When it was stored, in epoch milliseconds.
    pub uploaded_ms: i64,
}
