//! Turns the discoveries among some tests into changes that do not repeat each other.

use super::diagnosis::{Case, Cause, GRADUAL_SCORE, OWN_EFFECT, Verdict};
use super::factor::Factor;
use super::narrowing::Narrowing;
use super::population::Population;
use super::screening::{Test, held_in_screening};
use super::subject::Subject;
use crate::stats::comparison::{Held, Sample, Shift, TimeMatch};
use crate::stats::significance::LeastEffect;
use crate::stats::table::{Label, Measure, Row, count_sessions, represented_ms};
use std::collections::{BTreeMap, BTreeSet};

/// A change that keeps this score with everything held constant may be measured with less held.
const CONSISTENT_SCORE: f64 = 2.0;
/// A figure of a discovered change is told if it has this much evidence alone.
const TOLD_P: f64 = 0.01;
/// By chance alone, the best of a fleet's parts can score this much more than the fleet.
const SCORE_BY_CHANCE: f64 = 1.0;
/// A fleet with less than this share of a part's score shows only that part's change, diluted.
const DILUTED_SHARE: f64 = 0.6;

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
    /// Each figure that changed, in the order in which they are tested. Never empty.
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

impl<'a> Subject<'a> {
    /// The changes that `tests` show with this chance of a false alarm (Bonferroni, by weight),
    /// given what another series has shown to matter. The surest goes first, and the others are
    /// told only for what it leaves unexplained.
    pub fn changes(&self, tests: &[Test], false_alarm_rate: f64, known: Held) -> Vec<Change> {
        let limit = false_alarm_rate / tests.iter().map(|test| test.weight).sum::<f64>();
        let mut limits = BTreeMap::new();
        for Test { factor, .. } in tests.iter().filter(|test| test.p_value <= limit * test.weight) {
            limits.entry(factor).or_insert_with(|| limit * self.share_of_limit(*factor));
        }
        let is_found = |test: &Test| {
            limits.get(&test.factor).is_some_and(|limit| test.p_value <= limit * test.weight)
        };
        let mut found: Vec<_> = tests.iter().filter(|test| is_found(test)).collect();
        // An incident distorts every comparison that spans it, and a trend includes its releases.
        let turn = |test: &Test| match test.factor {
            Factor::Incident { .. } => 0,
            Factor::Trend { .. } => 1,
            _ => 2,
        };
        found.sort_by(|a, b| turn(a).cmp(&turn(b)).then(a.p_value.total_cmp(&b.p_value)));
        let (mut told, mut tried, mut too_wide) = (Vec::new(), Vec::new(), Vec::new());
        for test in &found {
            let known = if test.factor.is_time() { Held::default() } else { known };
            let direction = test.score.signum();
            // Where a change is clearest is partly chance, so its extent is sought from the widest
            // population that shows it too.
            let shows_it = |population: &Population| {
                let own = tests
                    .iter()
                    .filter(|other| (&other.population, other.factor) == (population, test.factor));
                // One family can carry its chipset, whose rest is too small to show that.
                let is_wide = population.0.iter().all(|(label, _)| *label == Label::PLATFORM);
                own.filter(|other| other.score * direction > 0.0).any(|other| {
                    let (score, best) = (other.score.abs(), test.score.abs());
                    is_wide && is_found(other) && score >= DILUTED_SHARE * best
                        || score >= best - SCORE_BY_CHANCE
                })
            };
            // The models of a family differ in size or region. They are taken to share a change,
            // unless they show otherwise.
            let is_family = |wider: &Population| matches!(wider.0[..], [(Label::FAMILY, _)]);
            let mut starts = test.population.wider(self.catalog, &self.rows);
            starts.retain(|wider| is_family(wider) || shows_it(wider));
            for population in starts.into_iter().chain([test.population.clone()]) {
                let question = (population.clone(), test.factor, direction);
                // The test's other figures would ask the same.
                let origin = (question.clone(), &test.population);
                if tried.contains(&question) || too_wide.contains(&origin) {
                    continue;
                }
                let is_wider = population != test.population && !is_family(&population);
                if is_wider && self.is_only_in_part(test, &population, known) {
                    too_wide.push(origin);
                } else {
                    tried.push(question);
                    self.explain(test, &population, known, &mut told);
                }
            }
        }
        told
    }

    /// Whether the rest of `wider` seems to lack what `test` found in a part of it. Each is sampled
    /// by itself, since a sample of the whole can hold too little of the part to show that.
    fn is_only_in_part(&self, test: &Test, wider: &Population, known: Held) -> bool {
        let rows = wider.select(self.catalog, &self.rows).into_iter();
        let (part, rest) = rows.partition(|row| test.population.includes(self.catalog, row));
        let (part, rest) = (self.thin(part), self.thin(rest));
        let (factor, direction) = (test.factor, test.score.signum());
        let (sample, held) = (self.sample(Vec::new()), held_in_screening(factor).and(known));
        Narrowing { sample: &sample, factor, held, direction }.is_confined_to(part, rest)
    }

    /// Whether two factors are the same release or the same firmware, as far as can be told: a
    /// small population may have too few sessions of the versions in between.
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
    fn explain(&self, test: &Test, population: &Population, given: Held, told: &mut Vec<Change>) {
        let (factor, direction) = (test.factor, test.score.signum());
        let (rows, of_told) = self.untold(population, factor, direction, told);
        let (sample, known) = (self.sample(self.thin(rows)), given.and(of_told));
        let held = held_in_screening(factor).and(known);
        let Some((figure, score)) = clearest_figure(&sample, factor, held, direction) else {
            return;
        };
        let case = Case { sample: &sample, figure, direction, known };
        let has_rivals = !told.is_empty() || known != Held::default();
        let is_gone = has_rivals && score < OWN_EFFECT;
        let is_trend = matches!(factor, Factor::Trend { .. });
        // One slow release shows as a trend in every part, and each is a chance to look gradual.
        let gradual_score = if population.depth() == 0 { GRADUAL_SCORE } else { OWN_EFFECT };
        if is_gone
            || is_trend && !(direction > 0.0 && case.is_gradual(&self.versions, gradual_score))
        {
            return;
        }
        // The cause is clearest where the change is not diluted.
        if let Some((label, values)) =
            (Narrowing { sample: &sample, factor, held, direction }).parts()
        {
            for value in values {
                self.explain(test, &population.and(label, value), given, told);
            }
            return;
        }
        for verdict in case.solve(factor, &self.versions) {
            self.tell(verdict, direction, population, told);
        }
    }

    /// Adds the change that `verdict` makes in `population`, or in the parts that have it.
    fn tell(
        &self,
        verdict: Verdict,
        direction: f64,
        population: &Population,
        told: &mut Vec<Change>,
    ) {
        let Verdict { factor, held, others, tied_with } = verdict;
        let (rows, _) = self.untold(population, factor, direction, told);
        let sample = self.sample(self.thin(rows.clone()));
        let Some((figure, score)) = clearest_figure(&sample, factor, held, direction) else {
            return;
        };
        let measure = |held| {
            let matched = factor.matched(&sample, held);
            let mut shifts = sample.shifts(&matched, LeastEffect::of(self.measure));
            shifts.retain(|shift| shift.is_found(direction, TOLD_P));
            (held, matched, shifts)
        };
        // Holding constant what moved at the same time, but had no effect, costs much precision. A
        // time has had to beat the roll-outs around it, so it stands unless they clearly undo it.
        let is_consistent = || {
            let case = Case { sample: &sample, figure, direction, known: others };
            score >= CONSISTENT_SCORE || factor.is_time() && !case.is_removed_by(factor, held)
        };
        let (held, matched, shifts) = match measure(held) {
            (.., shifts) if shifts.is_empty() && is_consistent() => measure(others),
            measured => measured,
        };
        if shifts.is_empty() {
            return;
        }
        if let Some((label, values)) =
            (Narrowing { sample: &sample, factor, held, direction }).parts()
        {
            for value in values {
                self.tell(verdict, direction, &population.and(label, value), told);
            }
            return;
        }
        let population = population.narrowest(self.catalog, &matched.sides[1], &self.rows);
        let [before, after] = [false, true].map(|is_after| {
            let mut side = population.select(self.catalog, &rows);
            side.retain(|row| factor.is_after(self.catalog, row) == Some(is_after));
            side
        });
        let case = Case { sample: &sample, figure, direction, known: held };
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
            sessions: [&before, &after]
                .map(|side| count_sessions(self.catalog, side.iter().copied())),
            affected_ms: represented_ms(after.iter().copied()),
            first_day: after.iter().map(|row| row.day()).min().unwrap_or_default(),
            models: after.iter().map(|row| row.value(self.catalog, Label::MODEL)).collect(),
        });
    }
}

/// The position of the figure that shows best that `factor` works in `direction`, and its score.
fn clearest_figure(
    sample: &Sample,
    factor: Factor,
    held: Held,
    direction: f64,
) -> Option<(usize, f64)> {
    let matched = factor.matched(sample, held);
    let score = |figure| Some((figure, sample.test(&matched, figure)?.score() * direction));
    (0..sample.figures.len()).filter_map(score).max_by(|a, b| a.1.total_cmp(&b.1))
}
