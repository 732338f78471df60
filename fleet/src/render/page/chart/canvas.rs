//! A plot with its grid and axes, on which charts draw. Text is placed in percentages of the plot,
//! and shapes in an inner drawing that stretches.

use super::axis::Axis;
use super::series::Colour;
use maud::{Markup, html};

/// The width and height of the inner drawing.
const UNITS: f64 = 1000.0;
/// The plot of a phone, and the narrowest on which the style shows the closer ticks, in pixels.
const NARROW_PX: f64 = 230.0;
const WIDE_PX: f64 = 440.0;
/// The server cannot measure text, so labels are kept apart by a generous guess.
const CHAR_PX: f64 = 7.0;
const LINE_PX: usize = 14;
/// The style leaves room for so many lines above a chart that has labelled markers.
const LABEL_ROWS: usize = 2;

/// Across and up, each from 0 to 1.
pub type Point = (f64, f64);

/// The size and axes of a chart.
pub struct Layout<'a> {
    /// For readers who cannot see it.
    pub description: &'a str,
    pub is_small: bool,
    pub x: &'a Axis,
    pub y: &'a Axis,
}

#[derive(Default)]
pub struct Canvas {
    shapes: Vec<Markup>,
    marks: Vec<Markup>,
    /// For each line above the plot, where its last label ends.
    label_ends: [Option<f64>; LABEL_ROWS],
}

/// `share` of the width or the height, as a coordinate.
pub fn along(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

/// `points` in the inner drawing.
pub fn coordinates(points: impl IntoIterator<Item = Point>) -> String {
    let pair = |(across, up): Point| format!("{:.0},{:.0}", across * UNITS, (1.0 - up) * UNITS);
    let mut pairs: Vec<_> = points.into_iter().map(pair).collect();
    pairs.dedup();
    pairs.join(" ")
}

/// The inner drawing.
pub fn stretched(shapes: Markup) -> Markup {
    html! { svg viewBox={ "0 0 " (UNITS) " " (UNITS) } preserveAspectRatio="none" { (shapes) } }
}

fn width_px(text: &str) -> f64 {
    (text.chars().count() + 1) as f64 * CHAR_PX
}

impl Layout<'_> {
    pub fn draw(&self, paint: impl FnOnce(&mut Canvas)) -> Markup {
        let mut canvas = Canvas::default();
        paint(&mut canvas);
        html! {
            div.chart.small[self.is_small].labelled[canvas.label_ends[0].is_some()]
                role="img" aria-label=(self.description) {
                svg {
                    @for (value, name) in &self.y.ticks {
                        @let y = along(1.0 - self.y.place(*value));
                        line.grid x2="100%" y1=(y) y2=(y) {}
                        text.y x="-8" y=(y) { (name) }
                    }
                    g.narrow { (self.x_ticks(NARROW_PX)) }
                    g.wide { (self.x_ticks(WIDE_PX)) }
                    (stretched(html! { @for shape in &canvas.shapes { (shape) } }))
                    line.base x2="100%" y1="100%" y2="100%" {}
                    @for mark in &canvas.marks { (mark) }
                }
            }
        }
    }

    /// Every tick, or every second or third, so that their labels fit a plot of this width.
    fn x_ticks(&self, plot_px: f64) -> Markup {
        let ticks = |step: usize| {
            let ticks = self.x.ticks.iter().step_by(step);
            ticks.map(|(value, name)| (self.x.place(*value), name)).collect::<Vec<_>>()
        };
        let fits = |ticks: &Vec<(f64, &String)>| {
            ticks.windows(2).all(|pair| {
                (pair[1].0 - pair[0].0) * plot_px
                    >= (width_px(pair[0].1) + width_px(pair[1].1)) / 2.0
            })
        };
        html! {
            @for (across, name) in (1..).map(ticks).find(fits).unwrap_or_default() {
                line.grid x1=(along(across)) x2=(along(across)) y2="100%" {}
                text x=(along(across)) y="100%" dy="17" { (name) }
            }
        }
    }
}

impl Canvas {
    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, colour: Colour) {
        self.shapes.push(html! { polyline class=(colour) points=(coordinates(points)) {} });
    }

    /// A pale area.
    pub fn area(&mut self, outline: impl IntoIterator<Item = Point>, colour: Colour) {
        self.shapes.push(html! { polygon class=(colour) points=(coordinates(outline)) {} });
    }

    /// An area in the full colour, with what a pointer on it shows.
    pub fn block(&mut self, [(left, low), (right, high)]: [Point; 2], colour: Colour, text: &str) {
        let outline = coordinates([(left, low), (left, high), (right, high), (right, low)]);
        self.shapes.push(
            html! { polygon class={ "solid " (colour) } points=(outline) { title { (text) } } },
        );
    }

    /// A dot, with what a pointer on it shows.
    pub fn dot(&mut self, (across, up): Point, colour: Colour, text: &str) {
        self.marks.push(html! {
            circle class={ "dot " (colour) } cx=(along(across)) cy=(along(1.0 - up)) r="2.5" {
                title { (text) }
            }
        });
    }

    /// A numbered disc just above `at`.
    pub fn pin(&mut self, (across, up): Point, number: usize) {
        self.marks.push(html! {
            svg.pin x=(along(across)) y=(along(1.0 - up)) {
                circle cy="-13" r="9" {}
                text y="-9" { (number) }
            }
        });
    }

    /// A dashed line from top to bottom.
    pub fn rule(&mut self, across: f64, colour: Colour) {
        let x = along(across);
        self.marks.push(html! { line class={ "rule " (colour) } x1=(x) x2=(x) y2="100%" {} });
    }

    /// A dashed line from side to side.
    pub fn level(&mut self, up: f64, colour: Colour) {
        let y = along(1.0 - up);
        self.marks.push(html! { line class={ "rule " (colour) } y1=(y) y2=(y) x2="100%" {} });
    }

    /// A rule with `label` on the lowest line above the plot that has room. Go from left to right.
    pub fn marker(&mut self, across: f64, label: &str, colour: Colour) {
        self.rule(across, colour);
        let half = width_px(label) / NARROW_PX / 2.0;
        let is_free = |end: &Option<f64>| end.is_none_or(|end| end <= across - half);
        // Without room the colour must do: the legend has it too.
        let Some(row) = self.label_ends.iter().position(is_free) else { return };
        self.label_ends[row] = Some(across + half);
        self.marks.push(html! {
            text class={ "label " (colour) } x=(along(across)) y={ "-" (5 + row * LINE_PX) } {
                (label)
            }
        });
    }
}
