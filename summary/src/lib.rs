//! The summary, version 1: what a device sends for one window of measurements.
//!
//! The device shares only the constants and the signals' names. Readers turn on the feature `read`.

#[cfg(feature = "read")]
mod distribution;
mod signal;
#[cfg(feature = "read")]
mod summary;

#[cfg(feature = "read")]
pub use distribution::{Distribution, Signals};
pub use signal::{Signal, TIMING_PREFIX};
#[cfg(feature = "read")]
pub use summary::{Dropped, Evidence, Labels, ProbeInfo, Slice, Summary};

/// The value of a summary's `v`.
pub const VERSION: u32 = 1;
/// The least value of a histogram, in microseconds.
pub const LOWEST_MICROS: u32 = 1;
/// The greatest value of a histogram, in microseconds.
pub const HIGHEST_MICROS: u32 = 60_000_000;
/// The precision of a histogram.
pub const SIGNIFICANT_DIGITS: u8 = 2;
/// A `lag` sample that waited longer than this counts as busy time.
pub const BUSY_MICROS: u32 = 50_000;
/// A `lag` sample that waited longer than this counts as hang time.
pub const HANG_MICROS: u32 = 250_000;
