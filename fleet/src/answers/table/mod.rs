//! Reads a store into the table that comparisons work on.

mod impostors;
mod load;

pub use impostors::{Impostors, identity_dimensions};
pub use load::{Loader, Table, alike_dimensions, parse_measure};
