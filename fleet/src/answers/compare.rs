//! The release gate: is the candidate slower than the base, like for like?

use crate::answers::insights::alike_dimensions;
use crate::model::histogram::Histogram;
use crate::model::query::{
    Condition, Dimension, Filter, Query, Selection, comparable_within, parse_percentile,
    parse_signal,
};
use crate::model::record::SESSION_GROUPS;
use crate::model::signal::Signal;
use crate::stats::clock_step_ms;
use crate::stats::contrast::{self, Place, Shift};
use crate::stats::significance::LeastEffect;
use crate::store::{Group, Store};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Always alike, unless a side is chosen by one of them.
const DEVICE: [&str; 5] = ["app", "model", "chipset", "platform", "firmware"];
/// A percentile needs this many samples above it on each side.
const LEAST_TAIL_SAMPLES: f64 = 10.0;

/// What to compare, as the user wrote it.
#[derive(Clone, Debug)]
pub struct Request {
    /// A version, or conditions such as build=abc or tags.arm=control, with commas between
    pub base: String,
    /// Likewise
    pub candidate: String,
    /// The signal to compare
    pub signal: String,
    /// The percentile to compare
    pub stat: String,
    /// The least slowdown that fails, in percent
    pub threshold: f64,
    /// And in milliseconds. Default: 5 for lag, else 0
    pub threshold_ms: Option<f64>,
    /// The least number of runs, or sessions, on each side
    pub min_runs: u64,
    /// What must be alike, beside the device. Default: every context label
    pub alike: Vec<String>,
    /// Which data.
    pub selection: Selection,
}

/// The gate's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Verdict {
    NoRegression,
    Regression,
    TooLittleData,
}

/// One side. Times are milliseconds.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "docs/compare.md defines each field")]
pub struct Side {
    pub selector: String,
    pub sessions: u64,
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
}

/// What the verdict rests on.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Reason {
    TooFewRuns {
        side: String,
        runs: u64,
        needed: u64,
    },
    TooFewSamples {
        side: String,
        samples: u64,
        needed: u64,
    },
    /// The sides share too few devices and contexts.
    TooLittleInCommon,
    Measured {
        before_ms: f64,
        after_ms: f64,
    },
}

/// The answer.
#[derive(Debug)]
#[allow(missing_docs, reason = "docs/compare.md defines each field")]
pub struct Comparison {
    pub verdict: Verdict,
    pub reason: Reason,
    pub signal: Signal,
    pub stat: String,
    pub base: Side,
    pub candidate: Side,
    pub interval: Option<[f64; 2]>,
    pub alike: Vec<String>,
    pub synthetic: bool,
}

fn selector(text: &str, known: &BTreeSet<String>) -> Result<Vec<Condition>> {
    if !text.contains('=') {
        return Ok(vec![Condition::equals(Dimension::named("version"), text.trim())]);
    }
    text.split(',').map(|condition| Condition::parse(condition, known)).collect()
}

/// One side's data.
struct Sample {
    whole: Group,
    groups: Vec<Group>,
}

impl Sample {
    /// A few lab runs could hash to the same session group, so then each run is made a group of its own.
    fn load(store: &dyn Store, mut query: Query) -> Result<Self> {
        let whole =
            store.groups(&Query { by: Vec::new(), ..query.clone() })?.pop().unwrap_or_default();
        ensure!(!whole.has_sessionless, "raw samples need a session column to be compared");
        let is_lab = whole.sessions <= SESSION_GROUPS as u64;
        query.by.extend(is_lab.then(|| Dimension::named("session")));
        let mut groups = store.groups(&query)?;
        groups.retain(|group| group.samples > 0);
        let mut runs = BTreeMap::new();
        for group in groups.iter_mut().filter(|_| is_lab) {
            let next = (runs.len() % SESSION_GROUPS) as u8;
            group.by_session_group[0].0 = *runs.entry(group.key.pop()).or_insert(next);
        }
        Ok(Self { whole, groups })
    }
}

impl Request {
    /// Compares the two sides in `store`.
    pub fn run(&self, store: &dyn Store, now_ms: i64) -> Result<Comparison> {
        let known = store.label_names()?;
        let (signal, share) = (parse_signal(&self.signal)?, parse_percentile(&self.stat)?);
        let least = LeastEffect {
            share: self.threshold / 100.0,
            ms: self.threshold_ms.unwrap_or(LeastEffect::of(signal).ms),
        };
        ensure!(least.share >= 0.0 && least.ms >= 0.0, "a threshold must be a number from 0 up");
        ensure!(
            self.base.trim() != self.candidate.trim(),
            "the base and the candidate are the same"
        );
        let filter = self.selection.resolve(&known, now_ms)?;
        let selectors = [selector(&self.base, &known)?, selector(&self.candidate, &known)?];
        let mut by: Vec<_> = DEVICE
            .map(Dimension::named)
            .into_iter()
            .chain(alike_dimensions(&self.alike, &known)?)
            .chain(comparable_within(signal))
            .collect();
        by.retain(|dimension| {
            selectors.iter().flatten().all(|condition| condition.dimension != *dimension)
        });
        if selectors
            .iter()
            .flatten()
            .any(|condition| DEVICE[1..4].contains(&condition.dimension.0.as_str()))
        {
            by.retain(|dimension| !DEVICE[1..].contains(&dimension.0.as_str()));
        }
        let [base, candidate] = selectors.map(|conditions| {
            let filter = Filter {
                conditions: [filter.conditions.clone(), conditions].concat(),
                ..filter.clone()
            };
            Sample::load(store, Query { filter, by: by.clone(), signal, with_contexts: false })
        });
        let sides = [base?, candidate?];

        // A label that only one side has would leave them nothing in common.
        let is_on_both = |column: &usize| {
            sides.iter().all(|side| side.groups.iter().any(|group| !group.key[*column].is_empty()))
        };
        let columns: Vec<_> = (0..by.len()).filter(is_on_both).collect();
        let (verdict, shift, reason) = self.judge(&sides, &columns, share, least);
        let side = |index: usize, selector: &str, value| Side {
            selector: selector.into(),
            sessions: sides[index].whole.sessions,
            count: sides[index].whole.samples,
            value,
        };
        Ok(Comparison {
            verdict,
            reason,
            signal,
            stat: self.stat.to_lowercase(),
            base: side(0, &self.base, shift.map(|shift| shift.before_ms)),
            candidate: side(1, &self.candidate, shift.map(|shift| shift.after_ms)),
            interval: shift.map(|shift| shift.interval_ms),
            alike: columns.iter().map(|column| by[*column].0.clone()).collect(),
            synthetic: sides.iter().any(|side| side.whole.has_synthetic),
        })
    }

    fn judge(
        &self,
        sides: &[Sample; 2],
        columns: &[usize],
        share: f64,
        least: LeastEffect,
    ) -> (Verdict, Option<Shift>, Reason) {
        let too_little = |reason| (Verdict::TooLittleData, None, reason);
        let least_samples = (LEAST_TAIL_SAMPLES / (1.0 - share)).round() as u64;
        for (name, Sample { whole, .. }) in [&self.base, &self.candidate].into_iter().zip(sides) {
            let side = name.clone();
            if whole.sessions < self.min_runs {
                return too_little(Reason::TooFewRuns {
                    side,
                    runs: whole.sessions,
                    needed: self.min_runs,
                });
            } else if whole.samples < least_samples {
                return too_little(Reason::TooFewSamples {
                    side,
                    samples: whole.samples,
                    needed: least_samples,
                });
            }
        }
        let mut strata = BTreeMap::new();
        let mut placed = Vec::new();
        for (side, is_after) in sides.iter().zip([false, true]) {
            for group in &side.groups {
                let next = strata.len() as u32;
                let stratum = *strata
                    .entry(columns.iter().map(|column| &group.key[*column]).collect::<Vec<_>>())
                    .or_insert(next);
                let sessions =
                    side.whole.sessions as f64 * group.samples as f64 / side.whole.samples as f64;
                placed.push((
                    Place { stratum: [stratum, 0, 0, 0], is_after },
                    sessions,
                    &group.by_session_group[..],
                ));
            }
        }
        let distributions =
            contrast::standardize(placed.iter().map(|(place, _, parts)| (*place, *parts)));
        let first = contrast::threshold(&Histogram::merged(&distributions), share);
        let tallies: Vec<Vec<_>> =
            placed.iter().map(|(_, _, parts)| contrast::tallies(parts, first).collect()).collect();
        let estimate = contrast::estimate(
            placed
                .iter()
                .zip(&tallies)
                .map(|((place, sessions, _), tallies)| (*place, *sessions, &tallies[..])),
        );
        // A screen that only one side visits takes some samples away, but the runs still count.
        let estimate = estimate.filter(|estimate| {
            estimate.sessions.iter().all(|sessions| *sessions >= self.min_runs as f64 / 2.0)
        });
        let step_ms =
            clock_step_ms(&Histogram::merged(sides.iter().map(|side| &side.whole.clock_steps)));
        let Some((estimate, shift)) = estimate.and_then(|estimate| {
            Some((estimate, Shift::new(&distributions, share, &estimate, step_ms)?))
        }) else {
            return too_little(Reason::TooLittleInCommon);
        };
        let (before_ms, after_ms) = (shift.before_ms, shift.after_ms);
        let verdict = match after_ms > before_ms && least.is_met(before_ms, after_ms, step_ms) {
            false => Verdict::NoRegression,
            true if estimate.difference > 0.0 && estimate.p_value() < 0.05 => Verdict::Regression,
            true => Verdict::TooLittleData,
        };
        (verdict, Some(shift), Reason::Measured { before_ms, after_ms })
    }
}
