//! A few distributions on top of each other, such as before and after a release.

use super::axis::LatencyAxis;
use super::bins::{self, Bins};
use super::canvas::Layout;
use super::histogram::{LEAST_SHARE, draw_bins, note_below, share_axis};
use super::series::{SERIES_COLOURS, Series, legend};
use crate::answers::distributions::MOST_OVERLAID;
use crate::model::text::figure;
use anyhow::Result;
use maud::{Markup, html};

/// The first [`MOST_OVERLAID`] of `series` as shares of their own samples, each marked at
/// `percentile`, such as `("p90", 0.9)`, and a legend. `size` is in pixels; the chart scales to its
/// container.
pub fn overlay(
    series: &[Series],
    percentile: (&str, f64),
    size: (u32, u32),
    is_linear: bool,
) -> Result<Markup> {
    let (series, (name, share)) = (&series[..series.len().min(MOST_OVERLAID)], percentile);
    let axis = LatencyAxis::around(series, 1.0 - LEAST_SHARE);
    let per_decade = bins::per_decade(series.iter().map(|each| each.samples).min().unwrap_or(0));
    let bins: Vec<_> = series.iter().map(|each| Bins::new(each, axis, per_decade)).collect();
    let (x, y) = (axis.axis(), share_axis(&bins, is_linear));
    let mut marks: Vec<_> =
        series.iter().map(|each| each.histogram.ms_at(share)).zip(SERIES_COLOURS).collect();
    let entries = series.iter().zip(&marks);
    let legend = legend(entries.map(|(each, (ms, colour))| {
        (format!("{}: {name} {} ms", each.label, figure(*ms)), *colour)
    }));
    marks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let layout = Layout {
        description: "Histograms of latency, overlaid",
        size,
        label_rows: 2,
        x: &x,
        y: &y,
    };
    let chart = layout.draw(|canvas| {
        bins.iter()
            .zip(SERIES_COLOURS)
            .try_for_each(|(bins, colour)| draw_bins(canvas, bins, &y, 1.0, colour))?;
        marks.iter().try_for_each(|(ms, colour)| {
            canvas.marker(x.place(*ms), &format!("{name} {}", figure(*ms)), *colour)
        })
    })?;
    Ok(html! {
        (legend) (chart)
        @for (each, bins) in series.iter().zip(&bins) { (note_below(bins, axis, &each.label)) }
    })
}
