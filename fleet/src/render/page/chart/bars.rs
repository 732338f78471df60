//! Small drawings that stand beside a figure, and shares that add up to the whole.

use super::axis::{Axis, share_name};
use super::canvas::{Layout, along, coordinates, stretched};
use super::series::{Colour, legend};
use crate::model::text::percent;
use maud::{Markup, html};
use std::collections::BTreeMap;

/// A bar that fills `share` of its place.
pub fn bar(share: f64, colour: Colour) -> Markup {
    bar_with_range(share, None, colour)
}

/// Likewise, with a whisker over its likely range.
pub fn bar_with_range(share: f64, range: Option<[f64; 2]>, colour: Colour) -> Markup {
    let place = |share: f64| along(if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 });
    html! {
        svg class={ "bar " (colour) } aria-hidden="true" {
            rect width=(place(share)) height="100%" rx="3" {}
            @if let Some([low, high]) = range.map(|ends| ends.map(place)) {
                line x1=(low) x2=(high) y1="50%" y2="50%" {}
                @for end in [low, high] { line x1=(end) x2=(end) y1="25%" y2="75%" {} }
            }
        }
    }
}

/// The course of a figure, from zero up and without axes. One point has no course.
pub fn sparkline(points: &[(i64, f64)]) -> Markup {
    let [(first, _), .., (last, _)] = points else { return html! {} };
    let highest = points.iter().map(|(_, value)| *value).fold(f64::MIN_POSITIVE, f64::max);
    let line = points
        .iter()
        .map(|(time, value)| ((time - first) as f64 / (last - first) as f64, value / highest));
    let area = [(0.0, 0.0)].into_iter().chain(line.clone()).chain([(1.0, 0.0)]);
    html! {
        div.sparkline aria-hidden="true" {
            (stretched(html! {
                polygon.blue points=(coordinates(area)) {}
                polyline.blue points=(coordinates(line)) {}
            }))
        }
    }
}

/// A column for each step of time, divided among the `parts`, of which the first is at the bottom.
pub fn shares_over_time(
    description: &str,
    parts: &[(String, Colour, BTreeMap<i64, u64>)],
    step_ms: i64,
) -> Markup {
    let mut totals = BTreeMap::<i64, u64>::new();
    for (time, count) in parts.iter().flat_map(|(.., counts)| counts) {
        *totals.entry(*time).or_default() += count;
    }
    let Some((first, last)) = totals.keys().next().zip(totals.keys().last()) else {
        return html! {};
    };
    let (x, y) = (Axis::time(*first, *last, step_ms), Axis::linear(1.0, share_name));
    let chart = Layout { description, is_small: true, x: &x, y: &y }.draw(|canvas| {
        for (time, total) in totals.iter().filter(|(_, total)| **total > 0) {
            let [left, right] =
                [-0.44, 0.44].map(|side| x.place(*time as f64 + side * step_ms as f64));
            let mut low = 0.0;
            for (name, colour, counts) in parts {
                let Some(count) = counts.get(time) else { continue };
                let share = *count as f64 / *total as f64;
                let text = format!("{name}: {}", percent(share));
                canvas.block([(left, low), (right, low + share)], colour, &text);
                low += share;
            }
        }
    });
    html! { (legend(parts.iter().map(|(name, colour, _)| (name.clone(), *colour)))) (chart) }
}
