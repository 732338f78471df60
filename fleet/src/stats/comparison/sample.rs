//! Some rows of one series, made ready for any number of comparisons among them.

use super::alike::{Alike, Held};
use super::estimate::{Estimate, estimate};
use super::figure::{Figure, Shift};
use super::like_for_like::Matched;
use super::sides::{Sided, information, sizes};
use crate::model::histogram::{BUCKETS, Histogram};
use crate::stats::interval::quantile_bounds;
use crate::stats::significance::LeastEffect;
use crate::stats::table::{Catalog, Measure, Reading, Row, clock_step_ms};
use rustc_hash::FxHashMap;

const POOLED_SESSIONS: usize = 1000;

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
    /// For each row and then each figure, how much of the row's whole counts.
    parts: Vec<f32>,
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

/// Adds up the histograms of `rows`, each times its factor, as shares of the sum.
fn weighted_histogram<'a>(rows: impl Iterator<Item = (&'a Row, f64)>) -> Histogram {
    /// Fine enough that rounding to whole numbers moves no percentile.
    const SCALE: f64 = 1e12;
    let mut sums = vec![0.0; BUCKETS];
    for (row, factor) in rows {
        for (bucket, count) in row.reading.buckets() {
            sums[usize::from(bucket)] += factor * count as f64;
        }
    }
    let total: f64 = sums.iter().sum();
    (0..).zip(sums).map(|(bucket, sum)| (bucket, (sum / total * SCALE).round() as u64)).collect()
}

/// Figures from two stores must not differ in digits that only the order of adding decides.
fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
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
        // A percentile is tested near its value, for which a thousand sessions are plenty.
        let one_in =
            (rows.chunk_by(|a, b| a.session == b.session).count() / POOLED_SESSIONS).max(1) as u64;
        let some = rows.iter().filter(|row| (row.session >> 24).is_multiple_of(one_in));
        let pooled = weighted_histogram(some.map(|row| (*row, row.weight.into())));
        let firsts: Vec<_> = figures.iter().map(|figure| figure.first_bucket(&pooled)).collect();
        let lowest = firsts.iter().copied().min().unwrap_or(0);
        let mut parts = vec![0.0; rows.len() * figures.len()];
        for (row, parts) in rows.iter().zip(parts.chunks_mut(figures.len())) {
            if let Reading::Part(part) = row.reading {
                parts.fill(part);
            }
            for (bucket, count) in row.reading.buckets().filter(|(bucket, _)| *bucket >= lowest) {
                for (part, first) in parts.iter_mut().zip(&firsts) {
                    *part += if bucket >= *first { count as f32 } else { 0.0 };
                }
            }
        }
        Self { catalog, measure, alike, rows, figures, parts }
    }

    /// Other rows of the same series, with percentiles of their own.
    pub fn with_rows(&self, rows: Vec<&'a Row>) -> Self {
        Self::new(self.catalog, self.measure, self.alike, rows, self.figures.clone())
    }

    /// The rows for which `is_after` has an answer, like for like.
    pub fn matched(&self, held: Held, is_after: impl Fn(&Row) -> Option<bool>) -> Matched<'a> {
        Matched::new(self.catalog, &self.rows, self.alike, held, is_after)
    }

    fn tally(&self, member: &Sided, figure: usize, weight: f32) -> (f64, f64) {
        let part = self.parts[member.index as usize * self.figures.len() + figure];
        (f64::from(part * weight), f64::from(member.whole * weight))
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
                part / whole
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
        let sides = [false, true].map(|is_after| distribution(matched, is_after));
        let clock_step_ms = clock_step_ms(self.catalog, matched.sides.iter().flatten().copied());
        let later_count: f64 = matched.sides[1].iter().map(|row| f64::from(row.whole)).sum();
        let shift = |(index, &figure): (usize, &Figure)| {
            let test = self.test(matched, index)?;
            let by_time = estimate(matched, |each| self.tally(each, index, each.weight))?;
            if let Figure::Percentile(share) = figure {
                let [before, after] = sides.each_ref().map(|side| side.ms_at(share));
                let interval = quantile_bounds(&sides[1], share, by_time.margin(), clock_step_ms)?;
                let is_large = least.is_met(before, after, clock_step_ms);
                return Some(Shift { figure, before, after, interval, is_large, test, by_time });
            }
            let in_unit = |share: f64| rounded(share.clamp(0.0, 1.0) * figure.scale());
            let [before, after] = [by_time.before, by_time.after].map(in_unit);
            // What happened in none of so many trials may still happen in about three of them.
            let margin = by_time.margin().max(if after == 0.0 { 3.0 / later_count } else { 0.0 });
            let interval = [-1.0, 1.0].map(|sign| in_unit(by_time.after + sign * margin));
            let least_change = figure.least_change(self.measure).max(least.share * before);
            // A slight slowdown can move much time across a limit, so the waits themselves must
            // have moved as far as a percentile must.
            let have_waits_moved = || {
                let shares =
                    [by_time.before, by_time.after, (by_time.before + by_time.after) / 2.0];
                shares.into_iter().any(|share| {
                    let [before, after] = sides.each_ref().map(|side| side.ms_at(1.0 - share));
                    least.is_met(before, after, clock_step_ms)
                })
            };
            let is_large = (after - before).abs() >= least_change
                && (!figure.is_time_over_limit() || have_waits_moved());
            Some(Shift { figure, before, after, interval, is_large, test, by_time })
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
