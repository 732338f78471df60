//! One distribution as a histogram with percentile markers: large, or as one of many on shared
//! axes.

use super::axis::LatencyAxis;
use super::axis::{Axis, count_name, latency_name, share_name};
use super::bins::{self, Bins};
use super::canvas::{Canvas, Layout, Point};
use super::series::{Colour, PERCENTILE_COLOURS, SERIES, Series};
use crate::answers::report::PERCENTILES;
use crate::model::text::percent;
use crate::stats::modes::Mode;
use maud::{Markup, html};

/// The foot of a log axis of shares. Lower, and single samples would take most of a small chart.
pub(super) const LEAST_SHARE: f64 = 1e-4;

/// The axis for the heights of several series, as shares, so that a rare group is as readable as a
/// common one.
pub(super) fn share_axis(bins: &[Bins], is_linear: bool) -> Axis {
    let highest = bins.iter().map(Bins::highest).fold(0.02, f64::max);
    if is_linear {
        Axis::linear(highest, share_name)
    } else {
        Axis::log(LEAST_SHARE, highest * 1.5, share_name)
    }
}

/// Draws bins whose shares, times `scale`, are on the axis `y`.
pub(super) fn draw_bins(canvas: &mut Canvas, bins: &Bins, y: &Axis, scale: f64, colour: Colour) {
    let width = 1.0 / bins.shares.len() as f64;
    let tops = bins.shares.iter().enumerate().flat_map(|(index, share)| {
        [index, index + 1].map(|edge| (edge as f64 * width, y.place(share * scale)))
    });
    let outline: Vec<Point> = [(0.0, 0.0)].into_iter().chain(tops).chain([(1.0, 0.0)]).collect();
    canvas.area(outline.clone(), colour);
    canvas.line(outline, colour);
}

/// Says what of a series the axis leaves out, if it is worth saying.
pub(super) fn note_below(bins: &Bins, axis: LatencyAxis, whose: &str) -> Markup {
    html! {
        @if bins.share_below >= 0.01 {
            p.note {
                (percent(bins.share_below)) " of " (whose)
                " is under " (latency_name(axis.low_ms)) ", left of the axis."
            }
        }
    }
}

/// The name of each percentile, with its place on `x` and its colour.
fn percentiles(series: &Series, x: &Axis) -> impl Iterator<Item = (&'static str, f64, Colour)> {
    let places = PERCENTILES.map(|(name, share)| (name, x.place(series.histogram.ms_at(share))));
    places
        .into_iter()
        .zip(PERCENTILE_COLOURS)
        .map(|((name, across), colour)| (name, across, colour))
}

/// The large histogram: counts of samples, with its `modes` numbered from 1.
pub fn overall(series: &Series, modes: &[Mode], is_linear: bool) -> Markup {
    let axis = LatencyAxis::around(std::slice::from_ref(series), 1.0);
    let bins = Bins::new(series, axis, bins::per_decade(series.samples));
    let samples = series.samples as f64;
    let highest = (bins.highest() * samples).max(4.0);
    // With room for the pins, and on a log axis with a foot under 1, so that a single sample has a
    // height.
    let y = if is_linear {
        Axis::linear(highest * 1.12, count_name)
    } else {
        Axis::log(0.6, highest.powf(1.14) * 1.2, count_name)
    };
    let x = axis.axis();
    let layout = Layout { description: "Histogram of latency", is_small: false, x: &x, y: &y };
    let chart = layout.draw(|canvas| {
        draw_bins(canvas, &bins, &y, samples, SERIES[0]);
        percentiles(series, &x)
            .for_each(|(name, across, colour)| canvas.marker(across, name, colour));
        for (mode, number) in modes.iter().zip(1..) {
            let across = x.place(mode.peak_ms);
            let bin = (across * bins.shares.len() as f64) as usize;
            let near = bins.shares.iter().skip(bin.saturating_sub(1)).take(3);
            canvas.pin((across, y.place(near.copied().fold(0.0, f64::max) * samples)), number);
        }
    });
    html! { (chart) (note_below(&bins, axis, "the whole")) }
}

/// Small histograms that share both axes and their bins.
pub struct Multiples<'a> {
    series: &'a [Series<'a>],
    bins: Vec<Bins>,
    axis: LatencyAxis,
    y: Axis,
}

impl<'a> Multiples<'a> {
    /// Fits the axes to all of `series`.
    pub fn new(series: &'a [Series<'a>], is_linear: bool) -> Self {
        let axis = LatencyAxis::around(series, 1.0 - LEAST_SHARE);
        let per_decade =
            bins::per_decade(series.iter().map(|each| each.samples).max().unwrap_or(0));
        let bins: Vec<_> = series.iter().map(|each| Bins::new(each, axis, per_decade)).collect();
        Self { series, y: share_axis(&bins, is_linear), bins, axis }
    }

    /// The chart of the series at `index`.
    pub fn draw(&self, index: usize) -> Markup {
        let (x, bins) = (self.axis.axis(), &self.bins[index]);
        let description = &format!("Histogram of {}", self.series[index].label);
        let chart = Layout { description, is_small: true, x: &x, y: &self.y }.draw(|canvas| {
            draw_bins(canvas, bins, &self.y, 1.0, SERIES[0]);
            let markers = percentiles(&self.series[index], &x);
            markers.for_each(|(_, across, colour)| canvas.rule(across, colour));
        });
        html! { (chart) (note_below(bins, self.axis, "this group")) }
    }
}
