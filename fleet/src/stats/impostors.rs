//! Finds a model or chipset whose sessions fall into two separate populations, and the label that tells them apart.

use super::significance::LEAST_SESSIONS;
use crate::model::group::SessionScalar;
use crate::model::histogram::top_ms;
use statrs::distribution::{Binomial, DiscreteCDF};
use std::collections::BTreeMap;

/// A shorter session's typical latency is mostly chance.
const LEAST_SAMPLES: f64 = 10.0;
/// The populations must be twice apart: 128 buckets.
const LEAST_GAP_BUCKETS: f64 = 128.0;
/// Ashman's D. Cutting one bell in two gives 2.7, and cutting a flat spread 3.5.
const LEAST_SEPARATION: f64 = 4.0;
/// Impostors are set aside before the other tests run, so they must be clear enough for a family of 2,000 tests.
const CLEAR_P: f64 = 1e-5;
/// A label separates if it finds this share of one population, and that population is this share of what it finds.
const LEAST_AGREEMENT: f64 = 0.85;

/// Sessions that share their labels and a context.
pub struct Crowd<'a> {
    /// The value of each dimension that might separate them.
    pub labels: &'a [String],
    /// The context's values.
    pub context: &'a [String],
    /// Their figures in this context.
    pub sessions: &'a [SessionScalar],
}

/// One population of sessions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cluster {
    /// How many.
    pub sessions: usize,
    /// The typical latency of its middle session.
    pub typical_ms: f64,
    /// The range of 95% of its sessions.
    pub range_ms: [f64; 2],
}

/// The values of one dimension that mark one of the populations.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// The dimension's place in the crowds' labels.
    pub dimension: usize,
    /// The values of the fast and of the slow population.
    pub values: [Vec<String>; 2],
}

/// Two populations.
#[derive(Clone, Debug)]
pub struct Split {
    /// The fast one and the slow one.
    pub clusters: [Cluster; 2],
    /// The chance of so empty a valley between them in a single population.
    pub p_value: f64,
    /// The dimensions that tell them apart, in the order of the labels.
    pub markers: Vec<Marker>,
}

/// Each session's mean bucket, as if all spent their time in the same contexts, in ascending order.
fn speeds<'a>(crowds: &[Crowd<'a>]) -> Vec<(f64, &'a [String])> {
    let mut contexts = BTreeMap::<_, (f64, f64)>::new();
    let mut overall = (0.0, 0.0);
    for crowd in crowds {
        let sums = contexts.entry(crowd.context).or_default();
        for scalar in crowd.sessions {
            for sums in [&mut *sums, &mut overall] {
                *sums = (sums.0 + scalar.bucket_sum as f64, sums.1 + scalar.samples as f64);
            }
        }
    }
    let mut sessions = BTreeMap::new();
    for crowd in crowds {
        let (sum, samples) = contexts[crowd.context];
        let excess = sum / samples - overall.0 / overall.1;
        for scalar in crowd.sessions {
            let session = sessions.entry(scalar.session).or_insert((0.0, 0.0, crowd.labels));
            session.0 += scalar.bucket_sum as f64 - excess * scalar.samples as f64;
            session.1 += scalar.samples as f64;
        }
    }
    let long_enough = sessions.into_values().filter(|session| session.1 >= LEAST_SAMPLES);
    let mut speeds: Vec<_> =
        long_enough.map(|(sum, samples, labels)| (sum / samples, labels)).collect();
    speeds.sort_by(|a, b| a.0.total_cmp(&b.0));
    speeds
}

fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64)
}

/// The cut of sorted `values` that leaves the least variance on its two sides (Otsu).
fn best_cut(values: &[f64]) -> usize {
    let (count, total) = (values.len() as f64, values.iter().sum::<f64>());
    let mut below = 0.0;
    let explained = (1..values.len()).map(|cut| {
        below += values[cut - 1];
        let size = cut as f64;
        (cut, size * (count - size) * (below / size - (total - below) / (count - size)).powi(2))
    });
    explained.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(cut, _)| cut)
}

/// The two populations among `crowds`, if there are two.
pub fn split(crowds: &[Crowd]) -> Option<Split> {
    let sessions = speeds(crowds);
    let values: Vec<_> = sessions.iter().map(|(speed, _)| *speed).collect();
    if (values.len() as f64) < LEAST_SESSIONS {
        return None;
    }
    let cut = best_cut(&values);
    let sides = [&values[..cut], &values[cut..]];
    let [fast, slow] = sides.map(mean_and_variance);
    let gap = slow.0 - fast.0;
    if gap < LEAST_GAP_BUCKETS || gap < LEAST_SEPARATION * ((fast.1 + slow.1) / 2.0).sqrt() {
        return None;
    }
    // With one peak, the middle is at least as crowded as the emptier of the two ends.
    let near = |centre: f64| {
        values.iter().filter(|value| (**value - centre).abs() <= gap / 4.0).count() as u64
    };
    let (valley, end) = (near(fast.0 + gap / 2.0), near(fast.0).min(near(slow.0)));
    let p_value = Binomial::new(0.5, valley + end).ok()?.cdf(valley);
    let cluster = |side: &[f64]| {
        let [low, typical_ms, high] = [0.025, 0.5, 0.975].map(|share| {
            top_ms(side[(side.len() as f64 * share) as usize].clamp(0.0, 2500.0) as u16)
        });
        Cluster { sessions: side.len(), typical_ms, range_ms: [low, high] }
    };
    (p_value <= CLEAR_P).then(|| Split {
        clusters: sides.map(cluster),
        p_value,
        markers: (0..sessions[0].1.len())
            .filter_map(|dimension| marker(&sessions, cut, dimension))
            .collect(),
    })
}

fn marker(sessions: &[(f64, &[String])], cut: usize, dimension: usize) -> Option<Marker> {
    /// More values than this are names of sessions, not of a population.
    const MOST_VALUES: usize = 8;
    let mut counts = BTreeMap::<&str, [usize; 2]>::new();
    for (rank, (_, labels)) in sessions.iter().enumerate() {
        counts.entry(&labels[dimension]).or_default()[usize::from(rank >= cut)] += 1;
    }
    let mut values = [Vec::new(), Vec::new()];
    // By the side that the value points to, then by the side that the session is on.
    let mut found = [[0.0; 2]; 2];
    for (value, [fast, slow]) in counts {
        let side = usize::from(slow > fast);
        values[side].push(value.to_owned());
        found[side] = [found[side][0] + fast as f64, found[side][1] + slow as f64];
    }
    let agrees = |side: usize| {
        let right = found[side][side];
        right >= LEAST_AGREEMENT * (right + found[side][1 - side].max(found[1 - side][side]))
    };
    (agrees(0) && agrees(1) && values.iter().any(|side| side.len() <= MOST_VALUES))
        .then_some(Marker { dimension, values })
}
