//! The paths of the dashboard's pages.

/// The path of the list of insights.
pub const INSIGHTS: &str = "/";
/// The path of the two distributions behind an insight.
pub const SIDES: &str = "/sides";
/// The path of the page of distributions.
pub const DISTRIBUTIONS: &str = "/distributions";
/// The path of the page that weighs the app against the device.
pub const RESOURCES: &str = "/resources";
/// The path of the page of hangs.
pub const HANGS: &str = "/hangs";
