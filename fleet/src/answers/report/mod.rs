//! A report: the merged distribution of each group, with its figures.

mod evidence;
pub mod labels;
mod ranking;
mod request;
mod rows;
mod run;

pub use request::{Plan, Request};
pub use rows::*;
pub use run::run_all;
