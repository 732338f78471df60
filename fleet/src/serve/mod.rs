//! The HTTP server: `collector/` takes summaries in, and `api/` and `dashboard/` read the store.

mod access;
mod api;
mod arrivals;
mod cache;
mod collector;
mod connections;
mod dashboard;
pub mod exporter;
mod metrics;
mod reader;
mod reading;
mod replies;
mod semaphore;
mod server;
mod settings;
mod signals;

pub use access::Access;
pub use collector::control;
pub use server::run;
pub use settings::{Capacity, Settings};
