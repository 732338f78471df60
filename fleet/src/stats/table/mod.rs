//! The compact table that comparisons work on: one row for each window and context, with numbers in
//! place of labels.

mod catalog;
mod reading;
mod series;

pub use catalog::*;
pub use reading::Reading;
pub use series::*;
