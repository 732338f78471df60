//! Finds what changed in a fleet, for whom, and what the change follows.
//!
//! `search` tests each population for each factor that could divide it into before and after. Of
//! what it discovers, `narrowing` finds who is affected and `diagnosis` which factor is the cause.

mod diagnosis;
mod factor;
mod narrowing;
mod population;
mod search;

pub use diagnosis::{Case, Cause};
pub use factor::{Factor, periods};
pub use population::Population;
pub use search::{Change, Search};
