//! Seeded, made-up fleets, for trying the command and for benchmarks. Every summary is tagged
//! `synthetic`.

mod cast;
mod diagnosis;
pub mod dice;
mod hangs;
mod long_tail;
mod memory;
mod parts;
mod stories;

pub use parts::Fleet;
