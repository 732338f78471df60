//! Reads a store into the table that comparisons work on.

mod attachment;
mod impostors;
mod load;

pub use attachment::row_of_attachment;
pub use impostors::{Impostors, identity_dimensions};
pub use load::{Loader, Table, alike_dimensions, parse_measure};
