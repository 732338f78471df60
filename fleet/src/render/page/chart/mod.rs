//! Charts, as inline SVG. Their shapes stretch with the page while their text keeps its size, and
//! their colours are classes, which the style sets for each theme.

mod axis;
mod bars;
mod bins;
mod canvas;
mod curve;
mod flame;
mod histogram;
mod overlay;
mod series;
mod timeline;

pub use axis::Axis;
pub use bars::{bar, bar_with_range, shares_over_time, sparkline};
pub use curve::percentile_curve;
pub use flame::flame_graph;
pub use histogram::{Multiples, overall};
pub use overlay::overlay;
pub use series::{Colour, MUTED, PERCENTILE_COLOURS, SERIES, Series, percentile_legend};
pub use timeline::{Line, Timeline, memory_by_age, percentiles_by_day};
