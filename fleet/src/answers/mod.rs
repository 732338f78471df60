//! One module for each question. Each asks the store and returns plain data.

pub mod apps;
pub mod arrival;
pub mod compare;
mod datasets;
pub mod directory;
pub mod distributions;
pub mod hangs;
pub mod health;
pub mod insights;
pub mod memory;
pub mod metrics;
pub mod no_match;
pub mod overview;
pub mod problem;
pub mod report;
pub mod served_insights;
pub mod sessions;
pub mod sides;
pub mod table;
pub mod tally;
pub mod tiers;
