//! HTML pages, for the dashboard and for a report in one file. They have no script and load nothing
//! from elsewhere.
//!
//! Labels come from strangers. `maud` escapes them in HTML and `address` in URLs, and none is drawn
//! in a chart.

pub mod address;
pub mod chart;
pub mod distributions;
pub mod filters;
pub mod frame;
pub mod hangs;
pub mod health;
pub mod insights;
pub mod notice;
pub mod sides;
