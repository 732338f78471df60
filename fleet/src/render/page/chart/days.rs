//! Percentiles over time, with their intervals.

use super::axis::Axis;
use super::axis::LatencyAxis;
use super::canvas::{Layout, Point};
use super::series::{PERCENTILE_COLOURS, percentile_legend};
use crate::answers::report::{PERCENTILES, Row};
use crate::model::time::{self, DAY_MS};
use anyhow::Result;
use maud::{Markup, html};

const MOST_TICKS: usize = 5;
/// With more days than this, dots would hide the lines.
const MOST_DOTTED_DAYS: usize = 45;

/// `rows` are those of a report by `day`, in order. A day without samples breaks the lines.
pub fn percentiles_by_day(rows: &[Row]) -> Result<Markup> {
    let number_of =
        |row: &Row| Some(time::parse_moment(row.values().next()?, 0).ok()?.div_euclid(DAY_MS));
    let days: Vec<(i64, &Row)> =
        rows.iter().filter_map(|row| Some((number_of(row)?, row))).collect();
    let (Some((first, _)), Some((last, _))) = (days.first(), days.last()) else {
        return Ok(html! {});
    };
    let ticks = (*first..=*last).step_by((last - first) as usize / MOST_TICKS + 1);
    let ticks = ticks.map(|day| (day as f64, time::day(day * DAY_MS))).collect();
    // The margin keeps a date at the very end inside the picture.
    let margin = 0.5 + (last - first) as f64 * 0.03;
    let x = Axis { low: *first as f64 - margin, high: *last as f64 + margin, is_log: false, ticks };
    let least = rows.iter().map(|row| row.p50).fold(f64::INFINITY, f64::min);
    let y =
        LatencyAxis::between(least * 0.9, rows.iter().map(|row| row.p99).fold(0.0, f64::max) * 1.3)
            .axis();
    let layout =
        Layout { description: "Percentiles by day", size: (570, 260), label_rows: 0, x: &x, y: &y };
    let chart = layout.draw(|canvas| {
        for run in days.chunk_by(|(day, _), (next, _)| day + 1 == *next) {
            for ((name, share), colour) in PERCENTILES.into_iter().zip(PERCENTILE_COLOURS) {
                let trace = |read: &dyn Fn(&Row) -> f64| -> Vec<Point> {
                    run.iter()
                        .map(|(day, row)| (x.place(*day as f64), y.place(read(row))))
                        .collect()
                };
                let value = |row: &Row| row.histogram.ms_at(share);
                let bound = |side: usize| {
                    trace(&|row| row.intervals.get(name).map_or(value(row), |both| both[side]))
                };
                canvas.area(
                    bound(0).into_iter().chain(bound(1).into_iter().rev()).collect::<Vec<_>>(),
                    colour,
                    0.16,
                )?;
                canvas.line(trace(&value), colour, 2)?;
                if days.len() <= MOST_DOTTED_DAYS || run.len() == 1 {
                    trace(&value).into_iter().try_for_each(|point| canvas.dot(point, colour))?;
                }
            }
        }
        Ok(())
    })?;
    Ok(html! { (percentile_legend()) (chart) })
}
