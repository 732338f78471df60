//! Insights: what changed, where, and the likely cause.

mod budget;
mod budgets;
mod changes;
mod errors;
mod fleet;
mod hangs;
mod impostors;
mod insight;
mod leaks;
mod request;
mod scope;
mod search;

pub use budget::Budget;
pub use insight::*;
pub use request::{Plan, Request, alike_dimensions};
pub(crate) use search::impostors_in;
