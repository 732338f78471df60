//! The gate's answer, as plain data.

use crate::stats::comparison::{Figure, Shift, TimeMatch};
use crate::stats::gate::Outcome;
use crate::stats::table::Measure;
use serde::Serialize;

/// The gate's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Verdict {
    NoRegression,
    Regression,
    TooLittleData,
}

/// One side, in the figure that decided.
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
#[derive(Clone, Debug)]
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
    /// This share of the candidate's time has no counterpart.
    MuchNotCompared(f64),
    /// This share of it is in contexts that the base lacks, and is worse than the base's time in
    /// contexts that the candidate lacks.
    WorseWithoutContext(f64),
    /// The figure is worse, but one side ran only at weekends and the other only on weekdays.
    ConfoundedWithTime,
    /// The figure itself.
    Measured,
}

/// One figure that was compared.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Judged {
    pub measure: Measure,
    pub shift: Shift,
    pub outcome: Outcome,
}

/// How the two sides of one series were made alike.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The dimensions that were held alike.
    pub alike: Vec<String>,
    /// The share of the candidate's time that was compared without its context.
    pub without_context: f64,
    /// Whether that time is clearly worse, taken alone.
    pub is_worse_without_context: bool,
    /// The share that was not compared at all.
    pub left_out: f64,
    /// How their times were matched, unless they are a lab's.
    pub time: Option<TimeMatch>,
}

/// The answer.
#[derive(Debug)]
#[allow(missing_docs, reason = "docs/compare.md defines each field")]
pub struct Comparison {
    pub verdict: Verdict,
    pub reason: Reason,
    /// With `figure`, what decided.
    pub measure: Measure,
    pub figure: Figure,
    pub base: Side,
    pub candidate: Side,
    pub interval: Option<[f64; 2]>,
    pub figures: Vec<Judged>,
    pub coverage: Coverage,
    pub is_lab: bool,
    /// Whether it is field data in which sets that came back cannot be recognised.
    pub lacks_cohorts: bool,
    pub is_sampled: bool,
    pub synthetic: bool,
}
