//! A test that knows the answer: where the change is, in which figure and in which direction. It
//! shows how much evidence a fleet holds, since no search can be expected to do better.

use super::Outcome;
use super::fleet::NEW;
use loopscope::model::histogram::bucket_of;
use loopscope::model::record::{Record, RecordSlice};
use loopscope::model::signal::Signal;
use rustc_hash::FxHashMap;

/// Of a one-sided test at 5%.
const LEAST_SCORE: f64 = 1.645;
/// A sample over this met a stall.
const STALL_MICROS: u32 = 3000;

/// Whether the new version's sessions have a greater value than the others of their `stratum`.
fn test<'a, K: std::hash::Hash + Eq>(
    records: &'a [Record],
    stratum: impl Fn(&'a Record) -> K,
    value: impl Fn(&[Record]) -> Option<f64>,
) -> Outcome {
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
    let score = difference / (weight * squares / freedom).sqrt();
    Outcome {
        question: "(a test that knows the answer finds it)".into(),
        is_right: score >= LEAST_SCORE,
        answer: format!("{score:.1} standard errors"),
    }
}

/// Tests the length of the stalls in the slices that `is_affected` picks, within each cohort.
pub fn longer_stalls(
    records: &[Record],
    is_affected: impl Fn(&Record, &RecordSlice) -> bool,
) -> Outcome {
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
    test(records, |record| (&record.labels["model"], record.cohort), mean_bucket)
}

/// Tests the share of sessions that end uncleanly.
pub fn more_crashes(records: &[Record]) -> Outcome {
    test(records, |_| (), |session| Some(session.iter().any(|record| record.is_unclean).into()))
}
