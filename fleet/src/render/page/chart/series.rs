//! A distribution to draw, and the colours and legends that tell several apart.

use crate::answers::distributions::MOST_OVERLAID;
use crate::answers::report::{PERCENTILES, Row};
use crate::answers::tally::Tally;
use crate::model::histogram::Histogram;
use crate::render::report::title;
use maud::{Markup, html};

/// A class of the style.
pub type Colour = &'static str;

/// They stay distinct with colour blindness.
pub const SERIES: [Colour; MOST_OVERLAID] = ["blue", "orange", "green", "pink", "gold", "violet"];
/// In the order of [`PERCENTILES`].
pub const PERCENTILE_COLOURS: [Colour; 4] = ["green", "violet", "orange", "pink"];
/// For what is only there to compare with.
pub const MUTED: Colour = "grey";

/// A distribution to draw.
#[derive(Clone)]
pub struct Series<'a> {
    /// Its name in a legend.
    pub label: String,
    /// Its weights. It must not be empty.
    pub histogram: &'a Histogram,
    /// How many samples the weights come from.
    pub samples: u64,
    /// The step of the coarsest clock that took many of them.
    pub clock_step_ms: f64,
}

impl<'a> From<&'a Row> for Series<'a> {
    fn from(row: &'a Row) -> Self {
        Self {
            label: title(row),
            histogram: &row.histogram,
            samples: row.count,
            clock_step_ms: row.clock_step_ms,
        }
    }
}

impl<'a> Series<'a> {
    pub fn of_tally(label: String, tally: &'a Tally) -> Self {
        let clock_step_ms = crate::stats::clock_step_ms(&tally.clock_steps);
        Self { label, histogram: &tally.histogram, samples: tally.samples, clock_step_ms }
    }
}

pub fn legend(entries: impl IntoIterator<Item = (String, Colour)>) -> Markup {
    html! { ul.legend { @for (text, colour) in entries { li class=(colour) { span { (text) } } } } }
}

/// Says which colour is which percentile.
pub fn percentile_legend() -> Markup {
    legend(PERCENTILES.iter().map(|(name, _)| name.to_string()).zip(PERCENTILE_COLOURS))
}
