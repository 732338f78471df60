//! Tests every population of one series for every factor.

use super::factor::{Factor, best_period, firmware_updates, is_enough, releases, trend};
use super::population::{LEVELS, Population};
use super::subject::Subject;
use crate::stats::comparison::Held;
use crate::stats::table::{Label, Measure, Reading, Row};
use rayon::prelude::*;
use std::cmp::Reverse;

// How a series' chance of a false alarm is shared out. Tests of one kind share one weight, so that
// the fleet is not drowned by its thousands of models.
const RELEASES_WEIGHT: f64 = 3.0;
const TREND_WEIGHT: f64 = 0.25;
const FIRMWARES_WEIGHT: f64 = 1.0;
const TIME_WEIGHT: f64 = 0.5;
/// Against 1 for all platforms together, all models, and so on.
const FLEET_WEIGHT: f64 = 2.0;
/// Where the signals beside the main one are tested. A change in a chipset or a model shows in
/// these too, and is then narrowed to it.
const FEWER_LEVELS: [Label; 3] = [Label::PLATFORM, Label::FAMILY, Label::SCREEN];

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

impl<'a> Subject<'a> {
    /// The tests of every population that has enough sessions.
    pub fn tests(&self, is_main_signal: bool) -> Vec<Test> {
        if self.rows.iter().all(|row| matches!(row.reading, Reading::Part(0.0))) {
            return Vec::new();
        }
        let levels = if is_main_signal { &LEVELS[..] } else { &FEWER_LEVELS };
        let all = Population::all(self.catalog, &self.rows, levels);
        let large = all.filter(|(_, rows)| is_enough(self.catalog, rows));
        let populations: Vec<_> = large.map(|(whose, rows)| (whose, self.thin(rows))).collect();
        let of_population = |(population, rows)| self.screen(&population, rows, is_main_signal);
        let mut tested: Vec<_> = populations.into_par_iter().map(of_population).collect();
        tested.retain(|tests| !tests.is_empty());
        let depths: Vec<_> = tested.iter().map(|tests| tests[0].population.depth()).collect();
        for (tests, depth) in tested.iter_mut().zip(&depths) {
            let peers = depths.iter().filter(|other| *other == depth).count();
            let weight = if *depth == 0 { FLEET_WEIGHT } else { 1.0 / peers as f64 };
            tests.iter_mut().for_each(|test| test.weight *= weight);
        }
        tested.into_iter().flatten().collect()
    }

    /// Releases and firmwares are each tested alone, where they have the most power. Time is what
    /// is left when both are held constant.
    fn screen(
        &self,
        population: &Population,
        rows: Vec<&'a Row>,
        is_main_signal: bool,
    ) -> Vec<Test> {
        let sample = self.sample(rows);
        let mut tests = Vec::new();
        let mut add = |factors: &[Factor], held, share: f64, chances: usize| {
            let weight = share / (factors.len() * sample.figures.len()) as f64;
            for factor in factors {
                for estimate in factor.tests(&sample, held) {
                    tests.extend(estimate.map(|estimate| Test {
                        population: population.clone(),
                        factor: *factor,
                        score: estimate.score(),
                        p_value: (estimate.p_value() * chances as f64).min(1.0),
                        weight,
                    }));
                }
            }
        };
        let (none, releases) = (Held::default(), releases(&sample, &self.versions));
        add(&releases, none, RELEASES_WEIGHT, 1);
        // What a firmware or a day does to a function is no fault of its code.
        if self.measure == Measure::Blocked {
            return tests;
        }
        add(trend(&releases).as_slice(), none, TREND_WEIGHT, 1);
        add(&firmware_updates(&sample), none, FIRMWARES_WEIGHT, 1);
        // The search for a period reads every row twice. In narrow populations it is left to the
        // main signal, and to the shares, which have few rows.
        let is_wide = population.0.iter().all(|(label, _)| *label == Label::PLATFORM);
        if !is_wide && !is_main_signal && matches!(self.measure, Measure::Latency(_)) {
            return tests;
        }
        let both = Held { version: true, firmware: true, ..none };
        // The best of many periods is that many chances to be wrong.
        if let Some((period, chances)) = best_period(&sample, both, 0..sample.figures.len()) {
            add(&[period], both, TIME_WEIGHT, chances);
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
        let mut names = Vec::new();
        for (population, rows) in Population::all(self.catalog, &self.rows, &LEVELS[..4]) {
            if !judged.contains(&&population) && rows.iter().any(has_it) {
                names.extend(population.0.is_empty().then(|| (usize::MAX, Population::default())));
                names.push((rows.len(), population.narrowest(self.catalog, &rows, &self.rows)));
            }
        }
        names.sort_by_cached_key(|(size, name)| (Reverse(*size), name.labels(self.catalog)));
        names.dedup();
        names.into_iter().map(|(_, name)| name).collect()
    }
}
