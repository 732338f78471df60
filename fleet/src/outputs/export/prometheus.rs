//! Totals as Prometheus scrapes them, under the names that it gives to the OTLP metrics.

use super::exponential::{Exponential, upper_edge_ms};
use super::figures::{Point, TIMES, describe};
use super::plan::{Plan, label_name};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, MetricEncoder, NoLabelSet};
use prometheus_client::metrics::MetricType;
use std::fmt::Result;
use std::sync::{Arc, Mutex, PoisonError};

/// In the text format each bucket is a series, so there are no more than four to a doubling.
const FINEST_SCALE: u8 = 2;
/// The first bucket ends at 2^-3 ms. Few TVs' clocks tell less apart.
const LEAST_POWER: i32 = -3;
/// The last ends at 2^16 ms, past the longest sample.
const GREATEST_POWER: i32 = 16;

/// The latest totals of an export.
#[derive(Debug)]
pub struct Totals {
    prefix: String,
    scale: u8,
    points: Mutex<Arc<[Point]>>,
}

impl Totals {
    /// None so far.
    pub fn new(plan: &Plan) -> Self {
        Self { prefix: label_name(&plan.prefix), scale: plan.scale, points: Mutex::default() }
    }

    /// Replaces them. The points of one signal are together.
    pub fn set(&self, points: Vec<Point>) {
        *self.points.lock().unwrap_or_else(PoisonError::into_inner) = points.into();
    }

    /// Every series has the same edges, also where it has no samples, or Prometheus could not add
    /// series up.
    fn buckets(&self, histogram: &Exponential) -> Vec<(f64, u64)> {
        let scale = self.scale.min(FINEST_SCALE);
        let (first, last) = ((LEAST_POWER << scale) - 1, (GREATEST_POWER << scale) - 1);
        // An edge is a label, so it must not depend on the last digit of a platform's `exp2`.
        let edges = (first..=last).map(|index| (upper_edge_ms(index, scale) * 1e6).round() / 1e6);
        let mut buckets: Vec<_> = edges.chain([f64::INFINITY]).map(|edge| (edge, 0u64)).collect();
        buckets[0].1 = histogram.zeros;
        for (index, weight) in &histogram.buckets {
            let (_, sum) = &mut buckets
                [((index >> (self.scale - scale)).clamp(first, last + 1) - first) as usize];
            *sum = sum.saturating_add(*weight);
        }
        buckets
    }
}

fn each(
    points: &[Point],
    mut family: MetricEncoder,
    write: impl Fn(&Point, MetricEncoder) -> Result,
) -> Result {
    points.iter().try_for_each(|point| {
        let labels: Vec<_> =
            point.labels.iter().map(|(name, value)| (label_name(name), value.as_str())).collect();
        write(point, family.encode_family(&labels)?)
    })
}

impl Collector for Totals {
    fn encode(&self, mut encoder: DescriptorEncoder) -> Result {
        let all = self.points.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let name_of = |name: &str| format!("{}_{}_milliseconds", self.prefix, label_name(name));
        for points in all.chunk_by(|a, b| a.signal == b.signal) {
            let (name, help) = (name_of(&points[0].signal), describe(&points[0].signal));
            each(
                points,
                encoder.encode_descriptor(&name, &help, None, MetricType::Histogram)?,
                |point, mut series| {
                    let histogram = &point.figures.histogram;
                    let buckets = self.buckets(histogram);
                    series.encode_histogram::<NoLabelSet>(
                        histogram.sum_ms(),
                        histogram.count(),
                        &buckets,
                        None,
                    )
                },
            )?;
            for (index, (name, help)) in
                TIMES.into_iter().enumerate().filter(|_| points[0].has_times())
            {
                let name = name_of(name);
                each(
                    points,
                    encoder.encode_descriptor(&name, help, None, MetricType::Counter)?,
                    |point, mut series| {
                        series.encode_counter::<NoLabelSet, _, u64>(
                            &point.figures.times_ms[index],
                            None,
                        )
                    },
                )?;
            }
        }
        Ok(())
    }
}
