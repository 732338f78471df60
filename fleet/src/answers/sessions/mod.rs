//! Single sessions: the newest, and all that one of them sent.

pub mod detail;
pub mod newest;
mod outline;

pub use outline::Outline;
