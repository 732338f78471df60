//! What any server program needs: a log, metrics about itself and an HTTP client.

pub mod instruments;
pub mod log;
pub mod outbound;
pub mod priority;
pub mod proxy;
