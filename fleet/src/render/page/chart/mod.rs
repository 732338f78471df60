//! Charts, as inline SVG. Labels from devices go in the HTML legend, where they can wrap, and never
//! in the drawing.

mod axis;
mod bins;
mod canvas;
mod curve;
mod days;
mod histogram;
mod overlay;
mod series;

pub use curve::percentile_curve;
pub use days::percentiles_by_day;
pub use histogram::{Multiples, overall};
pub use overlay::overlay;
pub use series::{Series, percentile_legend};
