//! Some rows of one series, made ready for any number of comparisons among them.

use super::alike::{Alike, Held};
use super::estimate::{Estimate, estimate};
use super::figure::Figure;
use super::like_for_like::Matched;
use super::shift::{Distributions, Shift};
use super::sides::{Run, Sided, information, place, runs, sizes};
use super::tallies::{Tallies, weighted_histogram};
use crate::model::histogram::Histogram;
use crate::stats::significance::LeastEffect;
use crate::stats::table::{Catalog, Measure, Row, clock_step_ms};
use rustc_hash::FxHashMap;

/// Rows, with what each has of each figure.
pub struct Sample<'a> {
    /// Their labels.
    pub catalog: &'a Catalog,
    /// What they measure.
    pub measure: Measure,
    /// What must be alike among them.
    pub alike: &'a Alike,
    /// In the order of their series.
    pub rows: Vec<&'a Row>,
    /// What can be compared.
    pub figures: Vec<Figure>,
    tallies: Tallies,
    runs: Vec<Run<'a>>,
}

/// How one day stands against what its strata have on all days.
pub struct Day {
    /// Since 1970.
    pub number: u32,
    /// How much it weighs in a test.
    pub weight: f64,
    /// How far each figure is above the usual, against how much that figure scatters.
    pub excess: Vec<f64>,
}

impl<'a> Sample<'a> {
    /// Reads each row once for all `figures`.
    pub fn new(
        catalog: &'a Catalog,
        measure: Measure,
        alike: &'a Alike,
        rows: Vec<&'a Row>,
        figures: Vec<Figure>,
    ) -> Self {
        let (tallies, runs) = (Tallies::new(&rows, &figures), runs(&rows));
        Self { catalog, measure, alike, rows, figures, tallies, runs }
    }

    /// Other rows of the same series, with percentiles of their own.
    pub fn with_rows(&self, rows: Vec<&'a Row>) -> Self {
        Self::new(self.catalog, self.measure, self.alike, rows, self.figures.clone())
    }

    /// A row of each session for each of its devices and hours, in order.
    pub fn examples(&self) -> impl Iterator<Item = &'a Row> {
        self.runs.iter().map(|run| run.first)
    }

    /// The rows for which `is_after` has an answer, like for like. It is asked about
    /// [`Self::examples`].
    pub fn matched(&self, held: Held, is_after: impl Fn(&Row) -> Option<bool>) -> Matched<'a> {
        let members = place(self.catalog, &self.rows, &self.runs, is_after);
        Matched::new(self.catalog, members, self.alike, held)
    }

    fn tally(&self, member: &Sided, figure: usize, weight: f32) -> (f64, f64) {
        self.tallies.get(figure, member.index, weight)
    }

    /// Tests the figure at this position. `None` if the sides have too little in common.
    pub fn test(&self, matched: &Matched, figure: usize) -> Option<Estimate> {
        estimate(matched, |member| self.tally(member, figure, member.test_weight))
    }

    /// Each day that has rows, in order.
    pub fn days(&self, held: Held) -> Vec<Day> {
        let figures = 0..self.figures.len();
        let mut days = FxHashMap::<u32, Day>::default();
        let mut squares = vec![0.0; figures.len()];
        let matched = self.matched(held, |_| Some(false));
        for stratum in matched.all_strata().filter(|stratum| stratum.len() > 1) {
            let tally = |member: &Sided, figure| self.tally(member, figure, member.test_weight);
            let rate = |figure| {
                let tallies = stratum.iter().map(|member| tally(member, figure));
                let (part, whole) = tallies.fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
                if whole > 0.0 { part / whole } else { 0.0 }
            };
            let rates: Vec<_> = figures.clone().map(rate).collect();
            for member in stratum {
                let number = member.row.day();
                let empty = || Day { number, weight: 0.0, excess: vec![0.0; rates.len()] };
                let day = days.entry(number).or_insert_with(empty);
                day.weight += tally(member, 0).1;
                for (figure, rate) in rates.iter().enumerate() {
                    let (part, whole) = tally(member, figure);
                    day.excess[figure] += part - rate * whole;
                    squares[figure] += (part - rate * whole).powi(2);
                }
            }
        }
        let mut days: Vec<_> = days.into_values().collect();
        days.sort_by_key(|day| day.number);
        for (excess, squares) in days.iter_mut().flat_map(|day| day.excess.iter_mut().zip(&squares))
        {
            *excess /= squares.sqrt().max(f64::MIN_POSITIVE);
        }
        days
    }

    /// Each figure that can be compared, with its size. This reads every histogram, so it is for
    /// what will be told.
    pub fn shifts(&self, matched: &Matched, least: LeastEffect) -> Vec<Shift> {
        let distributions = Distributions {
            measure: self.measure,
            sides: [false, true].map(|is_after| distribution(matched, is_after)),
            clock_step_ms: clock_step_ms(self.catalog, matched.sides.iter().flatten().copied()),
            later_count: matched.sides[1].iter().map(|row| f64::from(row.whole)).sum(),
            least,
        };
        let shift = |(index, figure): (usize, &Figure)| {
            let by_time = estimate(matched, |each| self.tally(each, index, each.weight))?;
            distributions.shift(*figure, self.test(matched, index)?, by_time)
        };
        self.figures.iter().enumerate().filter_map(shift).collect()
    }

    /// Whether every session of the later side is worse in `figure` than every earlier one.
    pub fn is_worse_in_every_run(matched: &Matched, figure: Figure) -> bool {
        let [before, after] = matched.sides.each_ref().map(|side| {
            let runs = side.chunk_by(|a, b| a.session == b.session);
            runs.map(|run| figure.of(&run.iter().flat_map(|row| row.weights()).collect()))
        });
        before.fold(f64::NEG_INFINITY, f64::max) < after.fold(f64::INFINITY, f64::min)
    }
}

/// One side's distribution under the mix of strata that both share.
fn distribution(matched: &Matched, is_after: bool) -> Histogram {
    weighted_histogram(matched.strata().flat_map(|stratum| {
        let sizes = sizes(stratum);
        let factor = information(sizes) / sizes[usize::from(is_after)];
        let side = stratum.iter().filter(move |member| member.is_after == is_after);
        side.map(move |member| (member.row, factor * f64::from(member.row.weight)))
    }))
}
