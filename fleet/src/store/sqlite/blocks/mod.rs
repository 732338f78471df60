//! Summaries by column, which is how every query reads them.
//!
//! A query needs a few labels and one signal of each summary. Reading those from a million rows
//! takes several seconds, and from columns a fraction of one. So each run of some thousands of rows
//! is also kept as a block, with a blob for each label and each signal.
//!
//! The rows remain the truth. A trigger drops a block when one of its rows changes, and rows that
//! are in no block, such as the newest, are turned into one in memory when they are read.

mod build;
pub mod cache;
pub mod columns;
pub mod reader;
pub mod totals;
