//! The data, what can be asked of it, and what a store answers.

pub mod attachment;
pub mod cancel;
pub mod dimensions;
pub mod group;
pub mod histogram;
pub mod label_use;
pub mod query;
pub mod record;
pub mod signal;
pub mod source_map;
pub mod text;
pub mod time;
pub mod user_agent;
pub mod window;
