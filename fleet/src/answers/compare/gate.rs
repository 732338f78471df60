//! Compares each series of a gate, and draws one verdict from all of them.

use super::answer::{Comparison, Coverage, Judged, Reason, Side, Verdict};
use super::request::{Gate, LAG, Request, side_of};
use crate::answers::table::Table;
use crate::stats::comparison::{Alike, Figure, Held, Sample, Shift, TimeMatch};
use crate::stats::gate::{self, Outcome, Rules};
use crate::stats::significance::{LeastEffect, weight_of};
use crate::stats::table::{Catalog, Label, Measure, Row, Series, count_sessions};
use crate::store::Store;
use anyhow::Result;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A percentile needs this many samples above it on each side.
const LEAST_TAIL_SAMPLES: f64 = 10.0;
/// A gate does not pass if this share of the candidate's time has no counterpart.
const MOST_UNCOMPARED_SHARE: f64 = 1.0 / 3.0;
/// Less time than this without a counterpart is not judged alone.
const LEAST_SHARE_WITHOUT_CONTEXT: f64 = 0.02;
const P90: Figure = Figure::Percentile(0.9);

/// The sessions and the samples of each side.
type Sizes = [(u64, u64); 2];

/// What one series gave.
struct Compared {
    measure: Measure,
    sizes: Sizes,
    figures: Vec<Judged>,
    coverage: Coverage,
}

impl Request {
    /// Compares the two sides in `store`.
    pub fn run(&self, store: &dyn Store, now_ms: i64) -> Result<Comparison> {
        Ok(self.load(store, now_ms)?.decide())
    }
}

fn sizes(catalog: &Catalog, series: &Series) -> Sizes {
    [false, true].map(|is_candidate| {
        let rows = side_of(catalog, series, is_candidate);
        let samples = |row: &&Row| row.whole as u64 * u64::from(catalog.device(row.device).one_in);
        (count_sessions(catalog, rows.iter().copied()), rows.iter().map(samples).sum())
    })
}

/// Whether most of the candidate's rows have a version that the base has too.
fn shares_versions(catalog: &Catalog, series: &Series) -> bool {
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    for row in &series.rows {
        let side = usize::from(catalog.device(row.device).is_candidate);
        counts.entry(row.value(catalog, Label::VERSION)).or_default()[side] += 1;
    }
    let (shared, own): (Vec<[usize; 2]>, Vec<_>) = counts.values().partition(|each| each[0] > 0);
    let of_candidate = |counts: Vec<[usize; 2]>| counts.iter().map(|each| each[1]).sum::<usize>();
    of_candidate(shared) > of_candidate(own)
}

impl Gate<'_> {
    /// Why `figure` cannot be judged on sides of these sizes.
    fn shortage(&self, sizes: Sizes, figure: Figure) -> Option<Reason> {
        let Request { base, candidate, min_runs, .. } = self.request;
        let needed = match figure {
            // A launch has one sample in each run, and its median is still worth judging.
            Figure::Percentile(0.5) if self.asked.is_none() => 0,
            Figure::Percentile(share) => (LEAST_TAIL_SAMPLES / (1.0 - share)).round() as u64,
            _ => 0,
        };
        [base, candidate].into_iter().zip(sizes).find_map(|(side, (runs, samples))| {
            let side = side.clone();
            if runs < *min_runs {
                return Some(Reason::TooFewRuns { side, runs, needed: *min_runs });
            }
            (samples < needed).then_some(Reason::TooFewSamples { side, samples, needed })
        })
    }

    /// All that is usually alike, and the firmware and version too, but nothing that comes with
    /// what selects the sides.
    fn alike(&self, series: &Series) -> Alike {
        let catalog = &self.table.catalog;
        let selects = |names: &[&str]| self.selected.iter().any(|own| names.contains(&&**own));
        let mut alike = Alike::new(catalog, series.measure, &self.alike);
        if selects(&["model", "family", "chipset", "platform", "brand"]) {
            let hardware = [Label::PLATFORM, Label::CHIPSET, Label::FAMILY];
            alike.labels.retain(|label| !hardware.contains(label));
        } else if !selects(&["firmware", "browser"]) {
            alike.labels.extend([Label::FIRMWARE, Label::BROWSER]);
        }
        alike.labels.extend(shares_versions(catalog, series).then_some(Label::VERSION));
        alike.labels.retain(|label| !selects(&[catalog.name(*label)]));
        alike.age = !selects(&["age"]);
        alike.time_of_week = !self.is_lab && !selects(&["day", "hour"]);
        alike
    }

    fn figures(&self, series: &Series) -> Vec<Figure> {
        let mut figures =
            self.asked.map_or_else(|| Figure::tested(series.measure), |one| vec![one]);
        let sizes = sizes(&self.table.catalog, series);
        figures.retain(|figure| self.shortage(sizes, *figure).is_none());
        figures
    }

    /// One for each series, in their order.
    fn compare_all(&self) -> Vec<Compared> {
        let Table { catalog, series, .. } = &self.table;
        let alike: Vec<_> = series.iter().map(|series| self.alike(series)).collect();
        let sample = |(series, alike)| {
            let (figures, Series { measure, rows }) = (self.figures(series), series);
            let has_figures = !figures.is_empty();
            has_figures
                .then(|| Sample::new(catalog, *measure, alike, rows.iter().collect(), figures))
        };
        let samples: Vec<_> = series.par_iter().zip(&alike).map(sample).collect();
        let weight = samples.iter().flatten().map(|sample| weight_of(sample.measure)).sum();
        // Bad days show most clearly in lag and in errors, but would mislead every figure.
        let shows_bad_days = |sample: &&Sample| [LAG, Measure::Errors].contains(&sample.measure);
        let telling: Vec<_> = samples.iter().flatten().filter(shows_bad_days).collect();
        let known = telling.into_par_iter().find_map_first(gate::incident).unwrap_or_default();
        let compare = |(series, sample): (&Series, &Option<Sample>)| {
            let compared = sample.as_ref().map(|sample| self.compare(sample, weight, known));
            let (figures, coverage) = compared.unwrap_or_default();
            Compared { measure: series.measure, sizes: sizes(catalog, series), figures, coverage }
        };
        series.par_iter().zip(&samples).map(compare).collect()
    }

    fn compare(&self, sample: &Sample, total_weight: f64, known: Held) -> (Vec<Judged>, Coverage) {
        let Sample { catalog, measure, alike, .. } = *sample;
        let least = LeastEffect {
            share: self.request.threshold / 100.0,
            ms: self.request.threshold_ms.unwrap_or(LeastEffect::of(measure).ms),
        };
        let rules =
            Rules { is_lab: self.is_lab, total_weight, is_one_figure: self.asked.is_some(), least };
        let (matched, held, mut shifts) = gate::compare(sample, rules, known);
        // A screen that only one side visits takes some samples away, but the runs still count.
        let runs =
            matched.sides.each_ref().map(|side| count_sessions(catalog, side.iter().copied()));
        shifts.retain(|_| runs.iter().all(|runs| 2 * runs >= self.request.min_runs));
        let judge = |shift: Shift| {
            let is_main = self.asked.is_some() || (measure, shift.figure) == (LAG, P90);
            Judged { measure, shift, outcome: rules.judge(sample, &matched, shift, is_main) }
        };
        // The rest of the time dilutes a screen that was renamed, or has ids in its name.
        let is_worse_without_context = matched.without_context >= LEAST_SHARE_WITHOUT_CONTEXT && {
            let part = sample.with_rows(matched.rows_without_context());
            let (matched, _, shifts) = gate::compare(&part, rules, held);
            shifts.iter().any(|shift| rules.judge(&part, &matched, *shift, false) == Outcome::Worse)
        };
        let labels = matched.labels.iter().map(|label| catalog.name(*label));
        let has_days = alike.day || held.day || held.incident.is_some();
        let further = [matched.has_age.then_some("age"), has_days.then_some("day")];
        let coverage = Coverage {
            alike: labels.chain(further.into_iter().flatten()).map(String::from).collect(),
            without_context: matched.without_context,
            is_worse_without_context,
            left_out: matched.left_out,
            time: alike.time_of_week.then_some(matched.time),
        };
        (shifts.into_iter().map(judge).collect(), coverage)
    }

    /// The verdict, with the series and the figure that decide it. The first series is the main
    /// one.
    fn verdict<'c>(&self, all: &'c [Compared]) -> (Verdict, Reason, &'c Compared, Figure) {
        let (main, main_figure) = (&all[0], self.asked.unwrap_or(P90));
        let first_that_is = |outcome| {
            all.iter().find_map(|series| {
                let judged = series.figures.iter().find(|each| each.outcome == outcome)?;
                Some((series, judged.shift.figure))
            })
        };
        let uncompared = (main.coverage.without_context + main.coverage.left_out).min(1.0);
        // With no context in common, a difference may be that between two screens.
        let has_nothing_in_common = uncompared > 0.99;
        let too_little = |reason| (Verdict::TooLittleData, reason, main, main_figure);
        match first_that_is(Outcome::Worse) {
            Some(_) if has_nothing_in_common => too_little(Reason::MuchNotCompared(uncompared)),
            Some((series, figure)) if series.coverage.time == Some(TimeMatch::Unmatched) => {
                (Verdict::TooLittleData, Reason::ConfoundedWithTime, series, figure)
            }
            Some((series, figure)) => (Verdict::Regression, Reason::Measured, series, figure),
            None => {
                match (self.shortage(main.sizes, main_figure), first_that_is(Outcome::Unsure)) {
                    (Some(shortage), _) => too_little(shortage),
                    _ if main.figures.is_empty() => too_little(Reason::TooLittleInCommon),
                    _ if uncompared > MOST_UNCOMPARED_SHARE => {
                        too_little(Reason::MuchNotCompared(uncompared))
                    }
                    _ if main.coverage.is_worse_without_context => {
                        too_little(Reason::WorseWithoutContext(main.coverage.without_context))
                    }
                    (_, Some((series, figure))) => {
                        (Verdict::TooLittleData, Reason::Measured, series, figure)
                    }
                    (None, None) => (Verdict::NoRegression, Reason::Measured, main, main_figure),
                }
            }
        }
    }

    fn decide(self) -> Comparison {
        let Table { catalog, series, .. } = &self.table;
        let all = self.compare_all();
        let (verdict, reason, deciding, figure) = self.verdict(&all);
        let shift =
            deciding.figures.iter().map(|each| each.shift).find(|each| each.figure == figure);
        let side = |selector: &str, (sessions, count), value| Side {
            selector: selector.into(),
            sessions,
            count,
            value,
        };
        let lacks_cohort = |row: &Row| !catalog.device(row.device).has_cohort;
        Comparison {
            verdict,
            reason,
            measure: deciding.measure,
            figure,
            base: side(&self.request.base, deciding.sizes[0], shift.map(|each| each.before)),
            candidate: side(
                &self.request.candidate,
                deciding.sizes[1],
                shift.map(|each| each.after),
            ),
            interval: shift.map(|shift| shift.interval),
            figures: all.iter().flat_map(|series| series.figures.clone()).collect(),
            coverage: all[0].coverage.clone(),
            is_lab: self.is_lab,
            lacks_cohorts: !self.is_lab && series[0].rows.iter().any(lacks_cohort),
            is_sampled: self.table.one_in > 1,
            synthetic: self.table.is_synthetic,
        }
    }
}
