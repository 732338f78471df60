//! Figures over time, or over the age of a session.

use super::axis::{Axis, LatencyAxis};
use super::canvas::Layout;
use super::series::{Colour, MUTED, PERCENTILE_COLOURS, legend};
use crate::answers::report::{PERCENTILES, Row};
use crate::answers::tally::start_ms;
use crate::model::text::figure;
use crate::model::time::{self, DAY_MS};
use crate::render::page::wording::length;
use maud::{Markup, html};

/// With more points than this, dots would hide the line.
const MOST_DOTS: usize = 62;
const LIMIT_COLOUR: Colour = "pink";

/// One figure's course.
#[derive(Default)]
pub struct Line {
    pub label: String,
    pub colour: Colour,
    /// Times and values, in order.
    pub points: Vec<(f64, f64)>,
    /// The likely range at each point, if it has one.
    pub ranges: Vec<[f64; 2]>,
}

/// A chart of lines.
pub struct Timeline<'a> {
    pub description: &'a str,
    pub x: Axis,
    pub y: Axis,
    pub lines: Vec<Line>,
    /// A line breaks between points that are further apart.
    pub longest_step: f64,
    /// A time to mark, with its name.
    pub event: Option<(f64, String)>,
    /// A value to mark, with its name.
    pub limit: Option<(f64, String)>,
    /// A point in words.
    pub describe: &'a dyn Fn(f64, f64) -> String,
}

impl Line {
    /// The highest value of any of `lines`.
    pub fn highest(lines: &[Self]) -> f64 {
        lines.iter().flat_map(|line| &line.points).map(|(_, value)| *value).fold(0.0, f64::max)
    }
}

impl Timeline<'_> {
    pub fn draw(&self) -> Markup {
        let Self { description, x, y, .. } = self;
        let place = |(time, value): (f64, f64)| (x.place(time), y.place(value));
        let chart = Layout { description, is_small: false, x, y }.draw(|canvas| {
            for Line { label, colour, points, ranges } in &self.lines {
                let mut ranges = ranges.iter();
                for run in points.chunk_by(|a, b| b.0 - a.0 <= self.longest_step) {
                    let band: Vec<_> = run.iter().map(|(time, _)| *time).zip(&mut ranges).collect();
                    let edge =
                        |side: usize| band.iter().map(move |(time, ends)| (*time, ends[side]));
                    if !band.is_empty() {
                        canvas.area(edge(0).chain(edge(1).rev()).map(place), colour);
                    }
                    canvas.line(run.iter().copied().map(place), colour);
                    for point in run.iter().filter(|_| points.len() <= MOST_DOTS || run.len() == 1)
                    {
                        let text = format!("{label}, {}", (self.describe)(point.0, point.1));
                        canvas.dot(place(*point), colour, &text);
                    }
                }
            }
            self.event.iter().for_each(|(time, _)| canvas.rule(x.place(*time), MUTED));
            self.limit.iter().for_each(|(value, _)| canvas.level(y.place(*value), LIMIT_COLOUR));
        });
        let lines = self.lines.iter().map(|line| (line.label.clone(), line.colour));
        let event = self.event.iter().map(|(_, name)| (name.clone(), "dashed grey"));
        let limit = self.limit.iter().map(|(_, name)| (name.clone(), "dashed pink"));
        html! { (legend(lines.chain(event).chain(limit))) (chart) }
    }
}

/// `rows` are those of a report by `day`, in order. A day without samples breaks the lines.
pub fn percentiles_by_day(rows: &[Row]) -> Markup {
    let day = |row: &Row| start_ms(row.values().next().unwrap_or_default());
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return html! {} };
    let line = |((name, share), colour): ((&str, f64), Colour)| {
        let value = |row: &Row| row.histogram.ms_at(share);
        let range = |row: &Row| row.intervals.get(name).copied().unwrap_or([value(row); 2]);
        let points = rows.iter().map(|row| (day(row) as f64, value(row))).collect();
        Line { label: name.into(), colour, points, ranges: rows.iter().map(range).collect() }
    };
    let lines: Vec<_> = PERCENTILES.into_iter().zip(PERCENTILE_COLOURS).map(line).collect();
    let least = rows.iter().map(|row| row.p50).fold(f64::INFINITY, f64::min);
    Timeline {
        description: "Percentiles by day",
        x: Axis::time(day(first), day(last), DAY_MS),
        y: LatencyAxis::between(least * 0.9, Line::highest(&lines) * 1.3).axis(),
        lines,
        longest_step: DAY_MS as f64,
        event: None,
        limit: None,
        describe: &|day, ms| format!("{}: {} ms", time::day(day as i64), figure(ms)),
    }
    .draw()
}

/// `lines` have megabytes by the milliseconds of a session's age.
pub fn memory_by_age(description: &str, lines: Vec<Line>) -> Markup {
    let ages = lines.iter().flat_map(|line| &line.points).map(|(ms, _)| *ms);
    Timeline {
        description,
        x: Axis::age(ages.fold(0.0, f64::max)),
        y: Axis::of_unit(Some("MB"), Line::highest(&lines)),
        lines,
        longest_step: f64::INFINITY,
        event: None,
        limit: None,
        describe: &|ms, mb| format!("after {}: {} MB", length(ms), figure(mb)),
    }
    .draw()
}
