//! Regroups a histogram into bins of equal width on a log scale.
//!
//! A clock that steps by 1 ms reads only 0, 1, 2 and so on, and narrow bins would show each reading
//! as a peak. A reading says that the wait was within one step of it, nearer being likelier, so it
//! is spread over that triangle. A fleet mixes clocks, so each reading is spread only as far as the
//! clock that can have taken it.

use super::axis::{LatencyAxis, ZERO_MS};
use super::series::Series;
use crate::model::histogram::{bottom_micros, top_ms};

/// The step of today's Chromium, and what `lag` is rounded to.
const USUAL_STEP_MS: f64 = 0.1;

/// One series on an axis.
pub struct Bins {
    /// Each bin's share of all samples, from the axis's low end to its high end.
    pub shares: Vec<f64>,
    /// The share that lies left of the axis. In the first bin it would look like a mode.
    pub share_below: f64,
}

/// Few samples get wide bins, so that chance does not look like modes either.
pub fn per_decade(samples: u64) -> usize {
    if samples < 2000 { 10 } else { 20 }
}

impl Bins {
    pub fn new(series: &Series, axis: LatencyAxis, per_decade: usize) -> Self {
        let count = ((axis.high_ms / axis.low_ms).log10() * per_decade as f64).round() as usize;
        let total = series.histogram.total() as f64;
        let edges: Vec<_> = (0..=count)
            .map(|edge| axis.low_ms * 10f64.powf(edge as f64 / per_decade as f64))
            .collect();
        let mut bins = Self { shares: vec![0.0; count], share_below: 0.0 };
        let readings = series.histogram.as_slice();
        for (index, (bucket, weight)) in readings.iter().enumerate() {
            let (middle, reach) =
                (middle_ms(*bucket), reach_ms(readings, index, series.clock_step_ms));
            // No wait is negative: that side of the triangle is folded over.
            let under = |ms: f64| {
                triangle_under((ms - middle) / reach) - triangle_under((-ms - middle) / reach)
            };
            let share = *weight as f64 / total;
            bins.share_below += share * under(axis.low_ms);
            let first = edges.partition_point(|edge| *edge <= middle - reach).saturating_sub(1);
            let reached = bins.shares.iter_mut().zip(edges.windows(2)).skip(first);
            for (bin, edges) in reached.take_while(|(_, edges)| edges[0] < middle + reach) {
                *bin += share * (under(edges[1]) - under(edges[0]));
            }
        }
        bins
    }

    pub fn highest(&self) -> f64 {
        self.shares.iter().copied().fold(0.0, f64::max)
    }
}

fn middle_ms(bucket: u16) -> f64 {
    (f64::from(bottom_micros(bucket)) / 1000.0 + top_ms(bucket)) / 2.0
}

/// How far to either side the reading at `index` is spread. A clock reads only multiples of its
/// step, so a reading that fits neither the coarsest nor the usual one is from a finer one, whose
/// step its neighbours show. Zero stays zero, as it does in the percentiles.
fn reach_ms(readings: &[(u16, u64)], index: usize, coarsest_ms: f64) -> f64 {
    let bucket = readings[index].0;
    let (middle, width) = (middle_ms(bucket), top_ms(bucket + 1) - top_ms(bucket));
    let is_read_by = |step_ms: &f64| {
        let steps = (middle / step_ms).round();
        steps >= 1.0 && (middle - steps * step_ms).abs() <= width + 0.01 * middle
    };
    let clock = [coarsest_ms, USUAL_STEP_MS.min(coarsest_ms)].into_iter().find(is_read_by);
    let step_ms = if middle <= ZERO_MS {
        0.0
    } else if let Some(step_ms) = clock {
        step_ms
    } else {
        let neighbours = [index.wrapping_sub(1), index + 1].map(|index| readings.get(index));
        let gaps = neighbours.into_iter().flatten().map(|(other, _)| middle_ms(*other) - middle);
        gaps.map(f64::abs).fold(coarsest_ms, f64::min)
    };
    step_ms.max(width)
}

/// The share of a triangle over -1 to 1 that lies left of `at`.
fn triangle_under(at: f64) -> f64 {
    let at = at.clamp(-1.0, 1.0);
    0.5 + at - at * at.abs() / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::histogram::Histogram;

    fn peaks(histogram: &Histogram, clock_step_ms: f64) -> usize {
        let series =
            Series { label: String::new(), histogram, samples: histogram.total(), clock_step_ms };
        let bins = Bins::new(&series, LatencyAxis::around(std::slice::from_ref(&series), 1.0), 20);
        assert!(
            (bins.shares.iter().sum::<f64>() + bins.share_below - 1.0).abs() < 1e-9,
            "every sample is somewhere"
        );
        bins.shares
            .windows(3)
            .filter(|near| near[1] > 0.005 && near[1] > near[0] && near[1] >= near[2])
            .count()
    }

    #[test]
    fn one_hill_read_by_a_coarse_clock_is_drawn_as_one_hill() {
        let readings = Histogram::of_ms(
            (1..10_000).map(|index| (-2.5 * (f64::from(index) / 1e4).ln()).round()),
        );
        assert!(peaks(&readings, 0.0) > 4);
        assert_eq!(peaks(&readings, 1.0), 1);
    }

    #[test]
    fn a_coarse_clock_does_not_blur_the_readings_of_a_fine_one() {
        let fine = (0..8000).map(|index| 0.02 + 0.005 * f64::from(index % 5));
        let histogram = &Histogram::of_ms(fine.chain([0.0; 2000]));
        let series =
            Series { label: String::new(), histogram, samples: 10_000, clock_step_ms: 1.0 };
        let bins = Bins::new(&series, LatencyAxis::between(0.01, 10.0), 20);
        let under_100_micros: f64 = bins.shares[..20].iter().sum();
        assert!((under_100_micros - 0.8).abs() < 1e-9 && (bins.share_below - 0.2).abs() < 1e-9);
    }

    #[test]
    fn modes_that_are_several_steps_apart_stay_apart() {
        assert_eq!(peaks(&Histogram::of_ms([3.0, 12.0, 45.0]), 1.0), 3);
    }
}
