//! Tests every population of one series for every factor.

use super::factor::{Factor, best_period, firmware_updates, is_enough, releases, trend};
use super::population::{LEVELS, Population};
use super::subject::Subject;
use crate::stats::comparison::{Estimate, Held};
use crate::stats::table::{Label, Measure, Reading, Row};
use rayon::prelude::*;
use std::cmp::Reverse;

// How a series' chance of a false alarm is shared out. Tests of one kind share one weight, so that
// the fleet is not drowned by its thousands of models.
const RELEASES_WEIGHT: f64 = 3.0;
const TREND_WEIGHT: f64 = 0.25;
const FIRMWARES_WEIGHT: f64 = 1.0;
const TIME_WEIGHT: f64 = 0.5;
/// Against 1 for a change for the better.
const WORSE_WEIGHT: f64 = 4.0;
/// Where the signals beside the main one are tested. A change in a chipset or a model shows in
/// these too, and is then narrowed to it.
const FEWER_LEVELS: [Label; 3] = [Label::PLATFORM, Label::FAMILY, Label::SCREEN];

/// That of all the populations at one level together. A change in a chipset or a model mostly shows
/// in a family too. One family seldom has the data to show a change in any but the main signal.
fn weight_of_level(population: &Population, is_main_signal: bool) -> f64 {
    match population.0[..] {
        [] => 3.0,
        [(Label::SCREEN, _)] => 2.0,
        [(Label::FAMILY, _)] if is_main_signal => 2.0,
        _ => 0.5,
    }
}

/// One figure and one factor in one population.
pub struct Test {
    pub(super) population: Population,
    pub(super) factor: Factor,
    /// In standard errors: above 0 for worse.
    pub(super) score: f64,
    pub(super) p_value: f64,
    /// Its part of the chance of a false alarm.
    pub(super) weight: f64,
}

/// It matters more to find a regression than an improvement.
fn p_value_favouring_worse(estimate: &Estimate) -> f64 {
    let own = if estimate.difference() > 0.0 { WORSE_WEIGHT } else { 1.0 };
    estimate.p_value() / 2.0 * (WORSE_WEIGHT + 1.0) / own
}

/// What is constant in the test of `factor`. Releases and firmwares are each tested alone, where
/// they have the most power. Time is what is left when both are held constant.
pub(super) fn held_in_screening(factor: Factor) -> Held {
    if factor.is_time() { Held::ROLL_OUTS } else { Held::default() }
}

impl<'a> Subject<'a> {
    /// The tests of every population that has enough sessions.
    pub fn tests(&self, is_main_signal: bool) -> Vec<Test> {
        if self.rows.iter().all(|row| matches!(row.reading, Reading::Part(0.0))) {
            return Vec::new();
        }
        let levels = if is_main_signal { &LEVELS[..] } else { &FEWER_LEVELS };
        let if_large = |rows: Vec<_>| is_enough(self.catalog, &rows).then(|| self.thin(rows));
        let populations = Population::all(self.catalog, &self.rows, levels, if_large);
        let of_population = |(population, rows)| self.screen(&population, rows, is_main_signal);
        let mut tested: Vec<_> = populations.into_par_iter().map(of_population).collect();
        tested.retain(|tests| !tests.is_empty());
        let depths: Vec<_> = tested.iter().map(|tests| tests[0].population.depth()).collect();
        for (tests, depth) in tested.iter_mut().zip(&depths) {
            let peers = depths.iter().filter(|other| *other == depth).count();
            let weight = weight_of_level(&tests[0].population, is_main_signal) / peers as f64;
            tests.iter_mut().for_each(|test| test.weight *= weight);
        }
        tested.into_iter().flatten().collect()
    }

    fn screen(
        &self,
        population: &Population,
        rows: Vec<&'a Row>,
        is_main_signal: bool,
    ) -> Vec<Test> {
        let sample = self.sample(rows);
        let all_figures: f64 = sample.figures.iter().map(|figure| figure.weight()).sum();
        let mut tests = Vec::new();
        let mut add = |factors: &[Factor], share: f64, chances: usize| {
            let weight = share / factors.len() as f64 / all_figures;
            let test = |factor: &Factor| factor.tests(&sample, held_in_screening(*factor));
            let estimates: Vec<_> = factors.par_iter().map(test).collect();
            for (factor, estimates) in factors.iter().zip(estimates) {
                for (estimate, figure) in estimates.into_iter().zip(&sample.figures) {
                    tests.extend(estimate.map(|estimate| Test {
                        population: population.clone(),
                        factor: *factor,
                        score: estimate.score(),
                        p_value: (p_value_favouring_worse(&estimate) * chances as f64).min(1.0),
                        weight: weight * figure.weight(),
                    }));
                }
            }
        };
        let releases = releases(&sample, &self.versions);
        add(&releases, RELEASES_WEIGHT, 1);
        // What a firmware or a day does to a function is no fault of its code.
        if self.measure == Measure::Blocked {
            return tests;
        }
        add(trend(&releases).as_slice(), TREND_WEIGHT, 1);
        add(&firmware_updates(&sample), FIRMWARES_WEIGHT, 1);
        // The search for a period reads every row twice. In narrow populations it is left to the
        // main signal, and to the shares, which have few rows.
        let is_wide = population.0.iter().all(|(label, _)| *label == Label::PLATFORM);
        if !is_wide && !is_main_signal && matches!(self.measure, Measure::Latency(_)) {
            return tests;
        }
        // The best of many periods is that many chances to be wrong.
        if let Some((period, chances)) =
            best_period(&sample, Held::ROLL_OUTS, 0..sample.figures.len())
        {
            add(&[period], TIME_WEIGHT, chances);
        }
        tests
    }

    /// The fleet and the hardware that ran `version`, but in which it could not be compared with an
    /// earlier one; the largest first.
    pub fn not_judged(&self, tests: &[Test], version: u32) -> Vec<Population> {
        let is_of_it =
            |test: &&Test| matches!(test.factor, Factor::Release { after, .. } if after == version);
        let mut judged: Vec<_> = tests.iter().filter(is_of_it).map(|t| &t.population).collect();
        judged.dedup();
        let has_it = |row: &&Row| row.value(self.catalog, Label::VERSION) == version;
        let if_it_ran = |rows: Vec<_>| rows.iter().any(has_it).then_some(rows);
        let mut names = Vec::new();
        for (population, rows) in Population::all(self.catalog, &self.rows, &LEVELS[..4], if_it_ran)
        {
            if !judged.contains(&&population) {
                names.extend(population.0.is_empty().then(|| (usize::MAX, Population::default())));
                names.push((rows.len(), population.narrowest(self.catalog, &rows, &self.rows)));
            }
        }
        names.sort_by_cached_key(|(size, name)| (Reverse(*size), name.labels(self.catalog)));
        names.dedup();
        names.into_iter().map(|(_, name)| name).collect()
    }
}
