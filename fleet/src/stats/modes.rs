//! Finds the peaks of a distribution on a log scale, and the context that explains each.

use crate::model::histogram::{Histogram, bucket_of, top_ms};
use crate::model::query::CONTEXT;
use loopscope_summary::Labels;
use serde::Serialize;
use std::collections::BTreeMap;
use std::ops::Range;

/// The grid of the density, in natural log units.
const GRID: f64 = 0.02;
/// The narrowest smoothing: peaks under about 25% apart are one.
const LEAST_BANDWIDTH: f64 = 0.08;
/// Smoothing by this share of a clock step flattens the comb that the clock makes.
const STEP_BLUR: f64 = 0.8;
/// Two peaks are separate if the density between them falls to this share of the lower.
const VALLEY_DEPTH: f64 = 0.8;
/// And if that fall is this many standard errors of counting.
const VALLEY_ERRORS: f64 = 3.5;
const LEAST_SHARE: f64 = 0.003;
/// A context explains a mode if it holds this much of it, and this much more than of all samples.
const EXPLAINED_SHARE: f64 = 0.6;
const EXPLAINED_GAIN: f64 = 0.1;

/// A peak with the samples around it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mode {
    /// Where the density is highest.
    pub peak_ms: f64,
    /// Its share of all samples.
    pub share: f64,
    /// The context that most of it comes from, if one stands out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explained_by: Option<Explanation>,
}

/// One or two context labels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The labels, without their `context.` prefix.
    pub context: Labels,
    /// Their share of the mode.
    pub share: f64,
}

/// A smoothed density over ln(ms + offset). The offset keeps readings of 0, 1 and 2 clock steps
/// from lying far apart.
struct Density {
    offset_ms: f64,
    start: f64,
    /// Each cell's share of the samples.
    cells: Vec<f64>,
    /// The samples under the kernel, for each unit of a cell's share.
    samples_per_share: f64,
}

impl Density {
    fn new(histogram: &Histogram, samples: u64, clock_step_ms: f64) -> Self {
        let offset_ms = (2.0 * clock_step_ms).max(0.05);
        let bandwidth = (0.5 * (samples as f64).powf(-0.2)).max(LEAST_BANDWIDTH);
        let start = offset_ms.ln() - 2.0;
        let mut cells =
            vec![0.0; (((histogram.ms_at(1.0) + offset_ms).ln() + 2.0 - start) / GRID) as usize];
        let total = histogram.total() as f64;
        let mut masses = BTreeMap::<usize, f64>::new();
        for (bucket, weight) in histogram.buckets() {
            *masses
                .entry((((top_ms(bucket) + offset_ms).ln() - start) / GRID).round() as usize)
                .or_default() += weight as f64 / total;
        }
        for (centre, mass) in masses {
            let width = bandwidth
                .hypot(STEP_BLUR * clock_step_ms / (start + centre as f64 * GRID).exp())
                / GRID;
            let (reach, height) =
                ((4.0 * width) as usize, mass / (width * std::f64::consts::TAU.sqrt()));
            for (cell, density) in cells
                .iter_mut()
                .enumerate()
                .take(centre + reach + 1)
                .skip(centre.saturating_sub(reach))
            {
                *density += height * (-0.5 * ((cell as f64 - centre as f64) / width).powi(2)).exp();
            }
        }
        let samples_per_share =
            samples as f64 * 2.0 * std::f64::consts::PI.sqrt() * bandwidth / GRID;
        Self { offset_ms, start, cells, samples_per_share }
    }

    fn ms_at(&self, cell: usize) -> f64 {
        ((self.start + cell as f64 * GRID).exp() - self.offset_ms).max(0.0)
    }

    fn valley(&self, left: usize, right: usize) -> usize {
        (left..=right).min_by(|a, b| self.cells[*a].total_cmp(&self.cells[*b])).unwrap_or(left)
    }

    /// How clearly two neighbouring peaks are apart: 1 is just enough.
    fn separation(&self, left: usize, right: usize) -> f64 {
        let lower = self.cells[left].min(self.cells[right]);
        let valley = self.cells[self.valley(left, right)];
        let errors = (lower - valley) * (self.samples_per_share / (lower + valley)).sqrt();
        ((1.0 - valley / lower) / (1.0 - VALLEY_DEPTH)).min(errors / VALLEY_ERRORS)
    }

    fn peaks(&self) -> Vec<usize> {
        let cells = &self.cells;
        let mut peaks: Vec<_> = (1..cells.len() - 1)
            .filter(|&at| cells[at] > cells[at - 1] && cells[at] >= cells[at + 1])
            .collect();
        loop {
            let separations =
                peaks.windows(2).map(|pair| self.separation(pair[0], pair[1])).enumerate();
            let Some((at, _)) =
                separations.filter(|(_, each)| *each < 1.0).min_by(|a, b| a.1.total_cmp(&b.1))
            else {
                return peaks;
            };
            peaks.remove(if cells[peaks[at]] < cells[peaks[at + 1]] { at } else { at + 1 });
        }
    }
}

/// The modes of `histogram`, which has `samples` samples, from fast to slow.
pub fn find(
    histogram: &Histogram,
    samples: u64,
    clock_step_ms: f64,
    by_context: &[(Labels, Histogram)],
) -> Vec<Mode> {
    if histogram.is_empty() {
        return Vec::new();
    }
    let density = Density::new(histogram, samples, clock_step_ms);
    let peaks = density.peaks();
    let valleys = peaks
        .windows(2)
        .map(|pair| bucket_of((density.ms_at(density.valley(pair[0], pair[1])) * 1000.0) as u32));
    let edges: Vec<u16> = [0].into_iter().chain(valleys).chain([u16::MAX]).collect();
    let modes = peaks.iter().zip(edges.windows(2)).map(|(peak, edges)| {
        let weight_of = |histogram: &Histogram| {
            (histogram.weight_from(edges[0]) - histogram.weight_from(edges[1])) as f64
        };
        let peak_ms = among_samples(density.ms_at(*peak), histogram, edges[0]..edges[1]);
        Mode {
            peak_ms: (peak_ms * 1000.0).round() / 1000.0,
            share: weight_of(histogram) / histogram.total() as f64,
            explained_by: explain(by_context, weight_of),
        }
    });
    modes.filter(|mode| mode.share >= LEAST_SHARE).collect()
}

/// Smoothing for a clock that is far coarser than the samples moves a peak to where none of them
/// is. This brings it back to the middle 80% of those in `buckets`.
fn among_samples(peak_ms: f64, histogram: &Histogram, buckets: Range<u16>) -> f64 {
    let own: Histogram =
        histogram.buckets().filter(|(bucket, _)| buckets.contains(bucket)).collect();
    peak_ms.max(own.ms_at(0.1)).min(own.ms_at(0.9))
}

fn explain(
    by_context: &[(Labels, Histogram)],
    weight_in_mode: impl Fn(&Histogram) -> f64,
) -> Option<Explanation> {
    /// Two labels must explain this much more than one.
    const SECOND_LABEL_COST: f64 = 0.05;
    let mut candidates = BTreeMap::<_, (f64, f64)>::new();
    let (mut mode_weight, mut all_weight) = (0.0, 0.0);
    for (context, histogram) in by_context {
        let (in_mode, in_all) = (weight_in_mode(histogram), histogram.total() as f64);
        mode_weight += in_mode;
        all_weight += in_all;
        for (index, first) in context.iter().enumerate() {
            for second in context.iter().skip(index) {
                let sums = candidates.entry([first, second]).or_default();
                *sums = (sums.0 + in_mode, sums.1 + in_all);
            }
        }
    }
    let scored = candidates.into_iter().filter_map(|(labels, (in_mode, in_all))| {
        let share = in_mode / mode_weight;
        let gain = share - in_all / all_weight;
        let cost = if labels[0] == labels[1] { 0.0 } else { SECOND_LABEL_COST };
        (share >= EXPLAINED_SHARE && gain >= EXPLAINED_GAIN).then_some((gain - cost, labels, share))
    });
    let (_, labels, share) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let context = labels
        .map(|(key, value)| (key.strip_prefix(CONTEXT).unwrap_or(key).into(), value.clone()))
        .into();
    Some(Explanation { context, share })
}
