//! Hang signatures as text, flame graphs and JSON.

pub mod apple;
pub mod flame;
pub mod sources;
pub mod text;
