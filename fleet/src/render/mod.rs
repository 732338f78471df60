//! Turns answers into sentences, tables, JSON and pages.

pub mod page;
