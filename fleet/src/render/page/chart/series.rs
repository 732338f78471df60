//! A distribution to draw, and the colours and legends that tell several apart.

use crate::answers::distributions::MOST_OVERLAID;
use crate::answers::report::{PERCENTILES, Row};
use crate::model::histogram::Histogram;
use crate::render::report::title;
use maud::{Markup, html};
use plotters::style::RGBColor;

/// After Okabe and Ito's palette, which stays distinct with colour blindness.
pub const SERIES_COLOURS: [RGBColor; MOST_OVERLAID] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 140, 102),
    RGBColor(184, 92, 148),
    RGBColor(200, 140, 0),
    RGBColor(86, 170, 225),
];
/// In the order of [`PERCENTILES`].
pub const PERCENTILE_COLOURS: [RGBColor; 4] =
    [RGBColor(13, 125, 115), RGBColor(109, 76, 201), RGBColor(194, 106, 0), RGBColor(200, 38, 74)];

/// A distribution to draw.
#[derive(Clone)]
pub struct Series<'a> {
    /// Its name in a legend.
    pub label: String,
    /// Its weights. It must not be empty.
    pub histogram: &'a Histogram,
    /// How many samples the weights come from.
    pub samples: u64,
    /// The step of the clocks that took them.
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

pub fn legend(entries: impl IntoIterator<Item = (String, RGBColor)>) -> Markup {
    html! {
        ul.legend {
            @for (text, RGBColor(red, green, blue)) in entries {
                li {
                    svg width="14" height="4" aria-hidden="true" {
                        rect width="14" height="4" rx="2"
                            fill=(format!("rgb({red},{green},{blue})")) {}
                    }
                    span { (text) }
                }
            }
        }
    }
}

/// Says which colour is which percentile.
pub fn percentile_legend() -> Markup {
    legend(PERCENTILES.iter().map(|(name, _)| name.to_string()).zip(PERCENTILE_COLOURS))
}
