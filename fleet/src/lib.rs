//! The fleet side of Loopscope: validates summaries, stores them, merges their histograms and explains the result.
//!
//! Imports run one way: `cli` and `serve` use `page` and `report`, which use `store` and `analysis`. `analysis` is pure
//! functions over distributions, and knows neither SQL nor HTML.

pub mod analysis;
pub mod api;
mod attachment;
pub mod cli;
pub mod compare;
pub mod export;
pub mod hangs;
pub mod health;
pub mod histogram;
pub mod import;
pub mod ingest;
pub mod insights;
pub mod instruments;
pub mod log;
pub mod memory;
pub mod outbound;
pub mod page;
pub mod query;
pub mod record;
pub mod report;
pub mod serve;
pub mod simulate;
pub mod store;
pub mod text;
pub mod tiers;
pub mod time;
pub mod webhook;
