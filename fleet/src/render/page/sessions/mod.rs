//! The pages of sessions: the newest, and one of them.

mod charts;
pub mod detail;
pub mod list;
mod tables;
