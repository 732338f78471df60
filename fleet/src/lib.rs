//! The fleet side of Loopscope: validates summaries, stores them, merges their histograms and
//! explains the result.
//!
//! The modules are layers. Each imports only from those before it in this list: `system`, `model`,
//! `stats`, `store`, `ingest`, `answers`, `render`, `outputs`, `serve`, `cli`.

pub mod answers;
pub mod cli;
pub mod ingest;
pub mod model;
pub mod outputs;
pub mod render;
pub mod serve;
pub mod stats;
pub mod store;
pub mod system;
