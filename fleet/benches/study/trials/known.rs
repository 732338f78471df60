//! A test that knows the answer: where the change is, in which figure and in which direction. It
//! shows how much evidence a fleet holds, since no search can be expected to do better.

use super::Outcome;
use super::fleet::NEW;
use loopscope::model::histogram::bucket_of;
use loopscope::model::record::{Record, RecordSlice};
use loopscope::model::signal::Signal;
use rustc_hash::FxHashMap;
use statrs::distribution::{ContinuousCDF, Normal};

/// The chance of a false alarm, in one direction.
const LEVEL: f64 = 0.05;
/// A sample over this met a stall.
const STALL_MICROS: u32 = 3000;

/// Whether the new version's sessions have a greater value than the others of their `stratum`, in
/// standard errors.
fn score<'a, K: std::hash::Hash + Eq>(
    records: &'a [Record],
    stratum: impl Fn(&'a Record) -> K,
    value: impl Fn(&[Record]) -> Option<f64>,
) -> f64 {
    let mut strata = FxHashMap::<K, [Vec<f64>; 2]>::default();
    for session in records.chunk_by(|a, b| a.session == b.session) {
        let side = usize::from(session[0].labels["version"] == NEW);
        strata.entry(stratum(&session[0])).or_default()[side].extend(value(session));
    }
    let mean = |values: &Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let (mut difference, mut weight, mut squares, mut freedom) = (0.0, 0.0, 0.0, 0.0);
    for sides in strata.values().filter(|sides| sides.iter().all(|side| !side.is_empty())) {
        let [before, after] = sides.each_ref().map(|side| side.len() as f64);
        let own_weight = before * after / (before + after);
        difference += own_weight * (mean(&sides[1]) - mean(&sides[0]));
        weight += own_weight;
        freedom += before + after - 2.0;
        for (side, mean) in sides.iter().map(|side| (side, mean(side))) {
            squares += side.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        }
    }
    difference / (weight * squares / freedom).sqrt()
}

/// Whether `score` is enough for a test that has to try so many `places`.
fn outcome(question: &str, score: f64, places: usize) -> Outcome {
    Outcome {
        question: question.into(),
        is_right: Normal::standard().sf(score) <= LEVEL / places as f64,
        answer: format!("{score:.1} standard errors"),
    }
}

/// What a test finds that knows all.
pub fn all(score: f64) -> Outcome {
    outcome("known", score, 1)
}

/// What a test finds that knows all but which of so many `families` changed.
pub fn all_but_the_family(score: f64, families: usize) -> Outcome {
    outcome("known but for the family", score, families)
}

/// The score of the length of the stalls in the slices that `is_affected` picks, within each cohort.
pub fn longer_stalls(
    records: &[Record],
    is_affected: impl Fn(&Record, &RecordSlice) -> bool,
) -> f64 {
    let mean_bucket = |session: &[Record]| {
        let slices = session.iter().flat_map(|record| &record.slices);
        let signals =
            slices.filter(|slice| is_affected(&session[0], slice)).flat_map(|s| &s.signals);
        let lag = signals.filter(|(signal, _)| *signal == Signal::Lag);
        let buckets = lag.flat_map(|(_, histogram)| histogram.buckets());
        let stalls = buckets.filter(|(bucket, _)| *bucket > bucket_of(STALL_MICROS));
        let (sum, count) = stalls.fold((0, 0), |all, (bucket, count)| {
            (all.0 + u64::from(bucket) * count, all.1 + count)
        });
        (count >= 5).then(|| sum as f64 / count as f64)
    };
    score(records, |record| (&record.labels["model"], record.cohort), mean_bucket)
}

/// The score of the share of sessions that end uncleanly.
pub fn more_crashes(records: &[Record]) -> f64 {
    score(records, |_| (), |session| Some(session.iter().any(|record| record.is_unclean).into()))
}
