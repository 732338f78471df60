//! Finds what changed in a fleet, for whom, and what the change follows.
//!
//! `screening` tests each population for each factor that could divide it into before and after.
//! `search` goes through the discoveries: `narrowing` finds who is affected, and `diagnosis` which
//! factor is the cause.

mod diagnosis;
mod factor;
mod narrowing;
mod population;
mod screening;
mod search;
mod subject;

pub use diagnosis::{Case, Cause};
pub use factor::{Factor, best_period};
pub use population::Population;
pub use screening::Test;
pub use search::Change;
pub use subject::Subject;
