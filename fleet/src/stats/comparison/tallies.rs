//! What each row has of each figure.

use super::figure::{Figure, LOG_MS};
use crate::model::histogram::{BUCKETS, Histogram};
use crate::stats::table::{Reading, Row};

/// A percentile is tested near its value, for which so many sessions are plenty.
const POOLED_SESSIONS: usize = 500;
/// With a fixed number, the processor counts a bucket for all figures at once.
const MOST_FIGURES: usize = 8;

/// Every figure is tested as a rate: the sum of some parts over the sum of their wholes.
pub(super) struct Tallies {
    /// For each figure and then each row, the part and the whole.
    by_figure: Vec<Vec<[f32; 2]>>,
}

/// Adds up the histograms of `rows`, each times its factor, as shares of the sum.
pub(super) fn weighted_histogram<'a>(rows: impl Iterator<Item = (&'a Row, f64)>) -> Histogram {
    /// Fine enough that rounding to whole numbers moves no percentile.
    const SCALE: f64 = 1e12;
    let mut sums = vec![0.0; BUCKETS];
    for (row, factor) in rows {
        for (bucket, count) in row.reading.buckets() {
            sums[usize::from(bucket)] += factor * f64::from(count);
        }
    }
    let total: f64 = sums.iter().sum();
    let filled = (0..).zip(sums).filter(|(_, sum)| *sum > 0.0);
    filled.map(|(bucket, sum)| (bucket, (sum / total * SCALE).round() as u64)).collect()
}

fn pooled(rows: &[&Row]) -> Histogram {
    let sessions = rows.chunk_by(|a, b| a.session == b.session).count();
    let one_in = (sessions / POOLED_SESSIONS).max(1) as u64;
    let some = rows.iter().filter(|row| (row.session >> 24).is_multiple_of(one_in));
    weighted_histogram(some.map(|row| (*row, row.weight.into())))
}

/// The number of samples from each of the buckets `firsts` up, and the sum of the logarithms of
/// those from `first_wait` up. As floats, all of `firsts` are compared at once.
fn count_from(
    reading: &Reading,
    firsts: &[f32; MOST_FIGURES],
    first_wait: u16,
) -> ([f32; MOST_FIGURES], f32) {
    if let Reading::Part(part) = reading {
        return ([*part; MOST_FIGURES], 0.0);
    }
    let (mut counts, mut logs, log_ms) = ([0.0; MOST_FIGURES], 0.0, &*LOG_MS);
    for (bucket, count) in reading.buckets() {
        let count = count as f32;
        for (sum, first) in counts.iter_mut().zip(firsts) {
            *sum += if f32::from(bucket) >= *first { count } else { 0.0 };
        }
        if bucket >= first_wait {
            logs += count * log_ms[usize::from(bucket)];
        }
    }
    (counts, logs)
}

impl Tallies {
    /// Reads each row once for all `figures`.
    pub fn new(rows: &[&Row], figures: &[Figure]) -> Self {
        let pooled = pooled(rows);
        let first = |at| figures.get(at).map_or(0, |each: &Figure| each.first_bucket(&pooled));
        let firsts = std::array::from_fn(|at| first(at).into());
        let first_wait = Figure::TypicalWait.first_bucket(&pooled);
        let mut by_figure: Vec<_> =
            figures.iter().map(|_| Vec::with_capacity(rows.len())).collect();
        for row in rows {
            let (counts, logs) = count_from(&row.reading, &firsts, first_wait);
            for (at, (figure, tallies)) in figures.iter().zip(&mut by_figure).enumerate() {
                tallies.push(match figure {
                    Figure::TypicalWait => [logs, counts[at]],
                    _ => [counts[at], row.whole],
                });
            }
        }
        Self { by_figure }
    }

    /// The part and the whole of one figure in one row, by their positions, each times `weight`.
    pub fn get(&self, figure: usize, row: u32, weight: f32) -> (f64, f64) {
        let [part, whole] = self.by_figure[figure][row as usize];
        (f64::from(part * weight), f64::from(whole * weight))
    }
}
