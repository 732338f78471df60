//! The data, what can be asked of it, and what a store answers.

pub mod histogram;
pub mod query;
pub mod record;
pub mod text;
pub mod time;
