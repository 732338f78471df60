//! Tests every population of one series, and turns the discoveries into changes that do not repeat
//! each other.

use super::diagnosis::{Case, Cause, OWN_EFFECT, SUSPECT_P, Verdict};
use super::factor::{Factor, firmware_updates, is_enough, periods, releases, trend};
use super::narrowing::Narrowing;
use super::population::{LEVELS, Population};
use crate::stats::comparison::{Alike, Figure, Held, Sample, Shift, TimeMatch};
use crate::stats::significance::LeastEffect;
use crate::stats::table::{Catalog, Label, Measure, Row, count_sessions, represented_ms};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// A rise in crashes needs only this much evidence to cast doubt on an improvement.
const DOUBT_P: f64 = 0.05;

/// A change that is real and large enough.
#[derive(Clone, Debug)]
pub struct Change {
    /// In what.
    pub measure: Measure,
    /// Whose.
    pub population: Population,
    /// What divides before from after.
    pub factor: Factor,
    /// What it follows.
    pub cause: Cause,
    /// The firmware update that came with a release, where that is why they are confounded.
    pub tied_with: Option<Factor>,
    /// What was held constant, beside what is always alike.
    pub held: Held,
    /// How the times of the two sides were made alike.
    pub time: TimeMatch,
    /// Whether a step came gradually. Its day is then the middle of the drift.
    pub is_drift: bool,
    /// Each figure that changed, in the order of [`Figure::tested`]. Never empty.
    pub shifts: Vec<Shift>,
    /// The sessions before and after.
    pub sessions: [u64; 2],
    /// The viewing time after.
    pub affected_ms: u64,
    /// The first day of the later side.
    pub first_day: u32,
    /// The models of the later side.
    pub models: BTreeSet<u32>,
}

impl Change {
    /// Whether it is for the worse.
    pub fn is_worse(&self) -> bool {
        self.shifts[0].after > self.shifts[0].before
    }
}

/// One factor in one population.
struct Test {
    population: Population,
    factor: Factor,
    figure: usize,
    direction: f64,
    p_value: f64,
}

/// The tests of one series in one app, before it is known which are discoveries.
pub struct Search<'a> {
    catalog: &'a Catalog,
    /// What the series measures.
    pub measure: Measure,
    alike: Alike,
    rows: Vec<&'a Row>,
    /// Those that are compared, oldest first.
    versions: Vec<u32>,
    tests: Vec<Test>,
}

impl<'a> Search<'a> {
    /// Tests `rows`, in which `versions` are compared, each with the one before it.
    pub fn new(
        catalog: &'a Catalog,
        measure: Measure,
        alike: Alike,
        rows: Vec<&'a Row>,
        versions: Vec<u32>,
    ) -> Self {
        let mut search = Self { catalog, measure, alike, rows, versions, tests: Vec::new() };
        let populations = Population::all(catalog, &search.rows, &LEVELS).into_par_iter();
        let large = populations.filter(|(_, rows)| is_enough(catalog, rows));
        search.tests = large.flat_map_iter(|(whose, rows)| search.screen(&whose, rows)).collect();
        search
    }

    fn sample(&self, rows: Vec<&'a Row>) -> Sample<'_> {
        Sample::new(self.catalog, self.measure, &self.alike, rows, Figure::tested(self.measure))
    }

    /// Releases and firmwares are each tested alone, where they have the most power. Time is what
    /// is left when both are held constant.
    fn screen(&self, population: &Population, rows: Vec<&'a Row>) -> Vec<Test> {
        let sample = self.sample(rows);
        let mut tests = Vec::new();
        let mut add = |factor: Factor, held, chances: usize| {
            for (figure, estimate) in factor.tests(&sample, held).into_iter().enumerate() {
                tests.extend(estimate.map(|estimate| Test {
                    population: population.clone(),
                    factor,
                    figure,
                    direction: estimate.difference().signum(),
                    p_value: (estimate.p_value() * chances as f64).min(1.0),
                }));
            }
        };
        let releases = releases(&sample, &self.versions);
        for factor in releases.iter().copied().chain(trend(&releases)) {
            add(factor, Held::default(), 1);
        }
        firmware_updates(&sample).into_iter().for_each(|factor| add(factor, Held::default(), 1));
        let both = Held { version: true, firmware: true, ..Held::default() };
        // The best of many periods is that many chances to be wrong.
        let periods: BTreeSet<_> = periods(&sample, both).into_iter().flatten().collect();
        periods.into_iter().for_each(|(factor, chances)| add(factor, both, chances));
        tests
    }

    /// The p-values of its tests.
    pub fn p_values(&self) -> impl Iterator<Item = f64> {
        self.tests.iter().map(|test| test.p_value)
    }

    /// The fleet, the models and the chipsets that ran `version`, but in which it could not be
    /// compared with an earlier one.
    pub fn not_judged(&self, version: u32) -> Vec<Population> {
        let is_of_it =
            |test: &&Test| matches!(test.factor, Factor::Release { after, .. } if after == version);
        let judged: Vec<_> = self.tests.iter().filter(is_of_it).map(|t| &t.population).collect();
        let has_it = |row: &&Row| row.value(self.catalog, Label::VERSION) == version;
        let mut names = Vec::new();
        for (population, rows) in Population::all(self.catalog, &self.rows, &LEVELS[..4]) {
            if !judged.contains(&&population) && rows.iter().any(has_it) {
                names.extend(population.0.is_empty().then(Population::default));
                names.push(population.narrowest(self.catalog, &rows, &self.rows));
            }
        }
        names.dedup();
        names
    }

    /// Whether this series may have got worse along with `change`, in its population or in all.
    pub fn casts_doubt_on(&self, change: &Change) -> bool {
        [change.population.hardware(), Population::default()].iter().any(|population| {
            let sample = self.sample(population.select(self.catalog, &self.rows));
            let estimate = sample.test(&change.factor.matched(&sample, change.held), 0);
            estimate.is_some_and(|each| each.difference() > 0.0 && each.p_value() < DOUBT_P)
        })
    }

    /// The changes, given the greatest p-value that is a discovery. Wide populations go first, so
    /// that a narrow one is told only for what they leave unexplained.
    pub fn changes(&self, discovery_limit: f64) -> Vec<Change> {
        let mut found: Vec<_> =
            self.tests.iter().filter(|test| test.p_value <= discovery_limit).collect();
        // An incident distorts every comparison that spans it, and a trend includes its releases.
        let turn = |test: &Test| match test.factor {
            Factor::Incident { .. } => (test.population.depth(), 0),
            Factor::Trend { .. } => (test.population.depth(), 1),
            _ => (test.population.depth(), 2),
        };
        found.sort_by(|a, b| turn(a).cmp(&turn(b)).then(a.p_value.total_cmp(&b.p_value)));
        let (mut told, mut tried) = (Vec::new(), Vec::new());
        for test in found {
            let question = (&test.population, test.factor, test.direction);
            if !tried.contains(&question) {
                tried.push(question);
                self.explain(test, &test.population, &mut told);
            }
        }
        told
    }

    /// Whether two factors are the same release or the same firmware, as far as can be told: a small
    /// population may have too few sessions of the versions in between.
    fn is_same_event(&self, one: Factor, other: Factor) -> bool {
        let span = |factor| match factor {
            Factor::Release { before, after } | Factor::Trend { before, after } => {
                let place = |version| self.versions.iter().position(|each| *each == version);
                place(before).zip(place(after))
            }
            _ => None,
        };
        match (one, other, span(one).zip(span(other))) {
            (.., Some((one, other))) => one.0 < other.1 && other.0 < one.1,
            (Factor::Firmware { after, .. }, Factor::Firmware { after: other, .. }, _) => {
                after == other
            }
            _ => one == other,
        }
    }

    /// The rows of `population` for which this change is not `told` yet, and what other changes
    /// are told of them.
    fn untold(
        &self,
        population: &Population,
        factor: Factor,
        direction: f64,
        told: &[Change],
    ) -> (Vec<&'a Row>, Held) {
        let (mut rows, mut known) = (population.select(self.catalog, &self.rows), Held::default());
        for change in told {
            let includes = |row: &&Row| change.population.includes(self.catalog, row);
            let mut events = [change.factor].into_iter().chain(change.tied_with);
            if change.is_worse() == (direction > 0.0)
                && events.any(|e| self.is_same_event(e, factor))
            {
                rows.retain(|row| !includes(row));
            } else if rows.iter().any(includes) {
                known = known.and(change.factor.held());
            }
        }
        (rows, known)
    }

    /// Adds to `told` what accounts for the discovery of `test` in `population`.
    fn explain(&self, test: &Test, population: &Population, told: &mut Vec<Change>) {
        let Test { factor, figure, direction, .. } = *test;
        let (rows, known) = self.untold(population, factor, direction, told);
        let sample = self.sample(rows);
        let case = Case { sample: &sample, figure, direction, known };
        let is_time = factor.is_time();
        let held = Held { version: is_time, firmware: is_time, ..known };
        let is_gone = !told.is_empty() && case.score(factor, held) < OWN_EFFECT;
        let is_trend = matches!(factor, Factor::Trend { .. });
        if is_gone || is_trend && !(direction > 0.0 && case.is_gradual(&self.versions)) {
            return;
        }
        // The cause is clearest where the change is not diluted.
        if let Some((label, values)) =
            (Narrowing { sample: &sample, factor, held, direction }).parts()
        {
            for value in values {
                self.explain(test, &population.and(label, value), told);
            }
            return;
        }
        for verdict in case.solve(factor, &self.versions) {
            self.tell(verdict, test, population, told);
        }
    }

    /// Adds the change that `verdict` makes in `population`, or in the parts that have it.
    fn tell(&self, verdict: Verdict, test: &Test, population: &Population, told: &mut Vec<Change>) {
        let (Verdict { factor, held, tied_with }, direction) = (verdict, test.direction);
        let sample = self.sample(self.untold(population, factor, direction, told).0);
        let matched = factor.matched(&sample, held);
        let mut shifts = sample.shifts(&matched, LeastEffect::of(self.measure));
        shifts.retain(|shift| shift.is_found(direction, SUSPECT_P));
        if shifts.is_empty() {
            return;
        }
        if let Some((label, values)) =
            (Narrowing { sample: &sample, factor, held, direction }).parts()
        {
            for value in values {
                self.tell(verdict, test, &population.and(label, value), told);
            }
            return;
        }
        let is_after = |row: &&Row| factor.is_after(self.catalog, row) == Some(true);
        let population = population.narrowest(self.catalog, &matched.sides[1], &self.rows);
        let mut after = population.select(self.catalog, &sample.rows);
        after.retain(is_after);
        let case = Case { sample: &sample, figure: test.figure, direction, known: held };
        told.push(Change {
            measure: self.measure,
            population,
            factor,
            cause: match factor {
                _ if factor.is_time() => Cause::Unknown,
                _ if tied_with.is_some() || matched.time == TimeMatch::Unmatched => {
                    Cause::Confounded
                }
                Factor::Firmware { .. } => Cause::Firmware,
                _ => Cause::App,
            },
            tied_with,
            held,
            time: matched.time,
            is_drift: matches!(factor, Factor::Step(day) if case.is_drift(day)),
            shifts,
            sessions: (matched.sides.each_ref())
                .map(|side| count_sessions(self.catalog, side.iter().copied())),
            affected_ms: represented_ms(after.iter().copied()),
            first_day: after.iter().map(|row| row.day()).min().unwrap_or_default(),
            models: after.iter().map(|row| row.value(self.catalog, Label::MODEL)).collect(),
        });
    }
}
