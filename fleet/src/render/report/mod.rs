//! A report in each of its formats.

pub mod csv;
mod evidence;
pub mod hgrm;
pub mod labels;
pub mod table;
mod words;

pub use words::{context_of, describe_mode, notes, title};
