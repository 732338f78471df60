//! Latency by percentile, on an axis that gives each further nine the same room.

use super::axis::{Axis, LatencyAxis};
use super::canvas::Layout;
use super::series::{MUTED, SERIES, Series, legend};
use maud::{Markup, html};

const POINTS: u32 = 160;
/// Each at 1 / (1 - share).
const TICKS: [(f64, &str); 5] =
    [(2.0, "p50"), (10.0, "p90"), (100.0, "p99"), (1e3, "p99.9"), (1e4, "p99.99")];

/// A curve for as many of `groups` as there are colours, and a grey one for the `whole`.
pub fn percentile_curve(whole: Option<&Series>, groups: &[Series]) -> Markup {
    let lines: Vec<_> =
        whole.map(|whole| (whole, MUTED)).into_iter().chain(groups.iter().zip(SERIES)).collect();
    let ticks = TICKS.map(|(at, name)| (at, name.into())).into();
    let x = Axis { low: 1.0, high: 1e4, is_log: true, ticks };
    let all: Vec<_> = lines.iter().map(|(each, _)| (*each).clone()).collect();
    let y = LatencyAxis::around(&all, 1.0 - 1.0 / x.high).axis();
    let layout = Layout { description: "Latency by percentile", is_small: false, x: &x, y: &y };
    let chart = layout.draw(|canvas| {
        for (series, colour) in &lines {
            let rarities =
                (0..=POINTS).map(|point| x.high.powf(f64::from(point) / f64::from(POINTS)));
            // A hundred samples say nothing of what is rarer than one in a hundred.
            let known = rarities.take_while(|rarity| *rarity <= (series.samples as f64).max(2.0));
            let ms = |rarity: f64| series.histogram.ms_at(1.0 - 1.0 / rarity);
            canvas.line(known.map(|rarity| (x.place(rarity), y.place(ms(rarity)))), colour);
        }
    });
    html! { (legend(lines.iter().map(|(series, colour)| (series.label.clone(), *colour)))) (chart) }
}
