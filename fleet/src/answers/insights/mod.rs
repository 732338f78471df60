//! Insights: what changed, where, and the likely cause.

mod analysis;
mod budget;
mod budgets;
mod changes;
mod hangs;
mod impostors;
mod insight;
mod leaks;
mod problems;
mod request;
mod scope;
mod search;

pub use budget::Budget;
pub use insight::*;
pub use request::{Plan, Request};
