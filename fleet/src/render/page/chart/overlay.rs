//! A few distributions on top of each other, such as before and after a release.

use super::axis::LatencyAxis;
use super::bins::{self, Bins};
use super::canvas::Layout;
use super::histogram::{LEAST_SHARE, draw_bins, note_below, share_axis};
use super::series::{SERIES, Series, legend};
use crate::model::text::figure;
use maud::{Markup, html};

/// `series`, of which there are no more than colours, as shares of their own samples. Each is
/// marked at its p90.
pub fn overlay(series: &[Series], is_linear: bool) -> Markup {
    debug_assert!(series.len() <= SERIES.len());
    let axis = LatencyAxis::around(series, 1.0 - LEAST_SHARE);
    let per_decade = bins::per_decade(series.iter().map(|each| each.samples).min().unwrap_or(0));
    let bins: Vec<_> = series.iter().map(|each| Bins::new(each, axis, per_decade)).collect();
    let (x, y) = (axis.axis(), share_axis(&bins, is_linear));
    let p90 = |each: &Series| each.histogram.ms_at(0.9);
    let names = series.iter().map(|each| format!("{}: p90 {} ms", each.label, figure(p90(each))));
    let layout =
        Layout { description: "Histograms of latency, overlaid", is_small: false, x: &x, y: &y };
    let chart = layout.draw(|canvas| {
        for ((each, bins), colour) in series.iter().zip(&bins).zip(SERIES) {
            draw_bins(canvas, bins, &y, 1.0, colour);
            canvas.rule(x.place(p90(each)), colour);
        }
    });
    html! {
        (legend(names.zip(SERIES))) (chart)
        @for (each, bins) in series.iter().zip(&bins) { (note_below(bins, axis, &each.label)) }
    }
}
