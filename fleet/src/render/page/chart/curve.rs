//! Latency by percentile, on an axis that gives each further nine the same room.

use super::axis::Axis;
use super::axis::LatencyAxis;
use super::canvas::{Layout, MUTED};
use super::series::{SERIES_COLOURS, Series, legend};
use anyhow::Result;
use maud::{Markup, html};

const POINTS: u32 = 160;
/// Each at 1 / (1 - share).
const TICKS: [(f64, &str); 5] =
    [(2.0, "p50"), (10.0, "p90"), (100.0, "p99"), (1e3, "p99.9"), (1e4, "p99.99")];

/// A curve for as many of `groups` as there are colours, and a grey one for the `whole`.
pub fn percentile_curve(whole: Option<&Series>, groups: &[Series]) -> Result<Markup> {
    let lines: Vec<_> = whole
        .map(|whole| (whole, MUTED))
        .into_iter()
        .chain(groups.iter().zip(SERIES_COLOURS))
        .collect();
    let x = Axis {
        low: 1.0,
        high: 1e4,
        is_log: true,
        ticks: TICKS.map(|(at, name)| (at, name.into())).into(),
    };
    let y = LatencyAxis::around(
        &lines.iter().map(|(each, _)| (*each).clone()).collect::<Vec<_>>(),
        1.0 - 1.0 / x.high,
    )
    .axis();
    let layout = Layout {
        description: "Latency by percentile",
        size: (570, 260),
        label_rows: 0,
        x: &x,
        y: &y,
    };
    let chart = layout.draw(|canvas| {
        lines.iter().try_for_each(|(series, colour)| {
            let rarities =
                (0..=POINTS).map(|point| x.high.powf(f64::from(point) / f64::from(POINTS)));
            // A hundred samples say nothing of what is rarer than one in a hundred.
            let known = rarities.take_while(|rarity| *rarity <= (series.samples as f64).max(2.0));
            let points = known.map(|rarity| {
                (x.place(rarity), y.place(series.histogram.ms_at(1.0 - 1.0 / rarity)))
            });
            canvas.line(points.collect::<Vec<_>>(), *colour, 2)
        })
    })?;
    Ok(html! {
        (legend(lines.iter().map(|(series, colour)| (series.label.clone(), *colour)))) (chart)
    })
}
