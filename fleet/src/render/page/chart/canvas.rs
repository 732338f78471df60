//! A plot with its grid and axes, on which charts draw. The only file that knows the plotting
//! library's backend.

use super::axis::Axis;
use anyhow::Result;
use maud::{Markup, PreEscaped, html};
use plotters::coord::{Shift, types::RangedCoordf64};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub const MUTED: RGBColor = RGBColor(96, 108, 126);
const GRID: RGBColor = RGBColor(232, 236, 242);
const BASELINE: RGBColor = RGBColor(176, 186, 200);
/// The backend divides a font's size by 1.24.
const FONT_SIZE: f64 = 11.5 * 1.24;
const LINE_HEIGHT: i32 = 15;
/// The backend cannot measure text, so labels are kept apart by a generous guess.
const CHAR_WIDTH: i32 = 7;
const MARGIN_LEFT: u32 = 52;
const MARGIN_RIGHT: u32 = 20;
const MARGIN_BOTTOM: u32 = 24;

/// Across and up, each from 0 to 1.
pub type Point = (f64, f64);

/// The size and axes of a chart.
pub struct Layout<'a> {
    /// For readers who cannot see it.
    pub description: &'a str,
    pub size: (u32, u32),
    /// Lines of room above the plot, for the labels of markers.
    pub label_rows: u32,
    pub x: &'a Axis,
    pub y: &'a Axis,
}

pub struct Canvas<'a> {
    page: DrawingArea<SVGBackend<'a>, Shift>,
    plot: DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>,
    /// For each line above the plot, where its last label ends.
    label_ends: Vec<i32>,
}

impl Layout<'_> {
    pub fn draw(&self, paint: impl FnOnce(&mut Canvas) -> Result<()>) -> Result<Markup> {
        let mut svg = String::new();
        {
            let page = SVGBackend::with_string(&mut svg, self.size).into_drawing_area();
            let inner = page.margin(
                10 + self.label_rows * LINE_HEIGHT as u32,
                MARGIN_BOTTOM,
                MARGIN_LEFT,
                MARGIN_RIGHT,
            );
            let plot = ChartBuilder::on(&inner)
                .build_cartesian_2d(0.0..1.0, 0.0..1.0)?
                .plotting_area()
                .clone();
            let mut canvas =
                Canvas { page, plot, label_ends: vec![i32::MIN; self.label_rows as usize] };
            canvas.grid(self.x, self.y)?;
            paint(&mut canvas)?;
            canvas.line([(0.0, 0.0), (1.0, 0.0)], BASELINE, 1)?;
            canvas.page.present()?;
        }
        // The backend escapes the text and the attributes that it writes.
        Ok(html! { div.chart role="img" aria-label=(self.description) { (PreEscaped(svg)) } })
    }
}

impl Canvas<'_> {
    fn grid(&self, x: &Axis, y: &Axis) -> Result<()> {
        let mut free_from = i32::MIN;
        for (value, name) in &x.ticks {
            let across = x.place(*value);
            self.line([(across, 0.0), (across, 1.0)], GRID, 1)?;
            let (left, top) = self.plot.map_coordinate(&(across, 0.0));
            if left - half_width(name) >= free_from {
                self.text(name, (left, top + 14), HPos::Center, MUTED)?;
                free_from = left + half_width(name);
            }
        }
        for (value, name) in &y.ticks {
            let up = y.place(*value);
            self.line([(0.0, up), (1.0, up)], GRID, 1)?;
            let (left, top) = self.plot.map_coordinate(&(0.0, up));
            self.text(name, (left - 7, top), HPos::Right, MUTED)?;
        }
        Ok(())
    }

    fn text(&self, text: &str, at: (i32, i32), side: HPos, colour: RGBColor) -> Result<()> {
        let style =
            ("sans-serif", FONT_SIZE).into_font().color(&colour).pos(Pos::new(side, VPos::Center));
        Ok(self.page.draw(&Text::new(text, at, style))?)
    }

    pub fn line(&self, points: impl Into<Vec<Point>>, colour: RGBColor, width: u32) -> Result<()> {
        Ok(self.plot.draw(&PathElement::new(points, colour.stroke_width(width)))?)
    }

    pub fn area(
        &self,
        outline: impl Into<Vec<Point>>,
        colour: RGBColor,
        opacity: f64,
    ) -> Result<()> {
        Ok(self.plot.draw(&Polygon::new(outline, colour.mix(opacity)))?)
    }

    pub fn dot(&self, at: Point, colour: RGBColor) -> Result<()> {
        Ok(self.plot.draw(&Circle::new(at, 2, colour.filled()))?)
    }

    /// A numbered disc just above `at`.
    pub fn pin(&self, at: Point, number: usize, colour: RGBColor) -> Result<()> {
        let (left, top) = self.plot.map_coordinate(&at);
        self.page.draw(&Circle::new((left, top - 13), 9, colour.filled()))?;
        self.text(&number.to_string(), (left, top - 13), HPos::Center, WHITE)
    }

    /// A dashed line through the plot, with `label` on the lowest line above it that has room. Go
    /// from left to right.
    pub fn marker(&mut self, across: f64, label: &str, colour: RGBColor) -> Result<()> {
        let ((left, top), (_, bottom)) =
            (self.plot.map_coordinate(&(across, 1.0)), self.plot.map_coordinate(&(across, 0.0)));
        self.page.draw(&DashedPathElement::new(
            [(left, top), (left, bottom)],
            5,
            3,
            colour.stroke_width(1),
        ))?;
        let half = half_width(label);
        let middle = left.min(self.page.dim_in_pixel().0 as i32 - half).max(half);
        // Without room the colour must do: the figure is also in the table.
        let Some(row) = self.label_ends.iter().position(|end| *end <= middle - half) else {
            return Ok(());
        };
        self.label_ends[row] = middle + half;
        self.text(label, (middle, top - 9 - row as i32 * LINE_HEIGHT), HPos::Center, colour)
    }
}

fn half_width(text: &str) -> i32 {
    text.chars().count() as i32 * CHAR_WIDTH / 2 + 2
}
