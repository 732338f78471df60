//! Turns answers into sentences, links, tables, JSON and pages. Nothing here asks the store.

pub mod arrivals;
pub mod compare;
pub mod figures;
pub mod hangs;
pub mod health;
pub mod insights;
pub mod memory;
pub mod metrics;
pub mod page;
pub mod paths;
pub mod report;
pub mod table;
pub mod tiers;
