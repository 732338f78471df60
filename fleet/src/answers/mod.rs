//! One module for each question. Each asks the store and returns plain data.

pub mod api;
pub mod compare;
pub mod hangs;
pub mod health;
pub mod insights;
pub mod memory;
pub mod report;
pub mod tiers;
