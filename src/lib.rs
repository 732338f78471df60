//! The Loopscope probe: schedules measurements of the event loop, decides what counts as a sample
//! and sums them up.
//!
//! Everything outside `browser` gets its clock, timers and randomness from a [`Host`], so it runs
//! natively on a simulated event loop.
//!
//! # Panics
//!
//! No input makes the probe panic. The device build turns a panic into a trap, which the TypeScript
//! guard catches: it reports the error and shuts the probe down.

#[cfg(target_arch = "wasm32")]
mod browser;
mod contexts;
mod counts;
mod encode;
mod flush;
mod host;
mod probe;
mod recorder;
mod signals;
mod silence;
#[cfg(test)]
mod tests;
mod tier;
mod time;
mod window;

pub use contexts::MAX_CONTEXTS;
pub use counts::Series;
pub use host::{Host, Wake};
pub use probe::{Closing, Config, Probe};
pub use signals::SignalSet;
pub use time::Millis;
pub use window::{Distribution, Dropped, Slice, Window};
