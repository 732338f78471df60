//! A report: the merged distribution of each group, with its figures.

mod evidence;
mod request;
mod rows;

pub use request::{Plan, Request};
pub use rows::*;
