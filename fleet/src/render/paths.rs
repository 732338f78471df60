//! The paths of the dashboard. All lie in one folder, so that links can be relative and a proxy can
//! put that folder anywhere.

/// The first page.
pub const OVERVIEW: &str = "/";
/// One problem.
pub const PROBLEM: &str = "/problem";
/// Explore: the distributions.
pub const DISTRIBUTIONS: &str = "/distributions";
/// Explore: two distributions, overlaid.
pub const SIDES: &str = "/sides";
/// Explore: the app or the device?
pub const RESOURCES: &str = "/resources";
/// Explore: what blocks the main thread.
pub const HANGS: &str = "/hangs";
/// The newest sessions, or one of them.
pub const SESSIONS: &str = "/sessions";
/// The values of a dimension, as JSON for the page's script.
pub const VALUES: &str = "/values";
/// The style of every page.
pub const STYLE: &str = "/style.css";
/// The script of every page.
pub const SCRIPT: &str = "/dashboard.js";

/// `path` as a page links to it.
pub fn relative(path: &str) -> &str {
    if path == OVERVIEW { "./" } else { path.trim_start_matches('/') }
}
