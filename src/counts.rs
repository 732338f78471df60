//! A window's histograms in sparse form: only the buckets that have samples.
//!
//! A full HdrHistogram takes 10 KB, and a window can have 175 of them. One full histogram is kept: it decides each
//! sample's bucket, and takes each series in turn when the summary is built.

use crate::contexts::Slot;
use crate::time::Micros;
use crate::{Host, encode};
use hdrhistogram::Histogram;
use loopscope_summary::{Distribution, HIGHEST_MICROS, LOWEST_MICROS, SIGNIFICANT_DIGITS, Signal, Signals};

/// The window closes early at this many buckets, which bounds both memory and the size of a summary.
const FULL_BUCKETS: usize = 4096;
/// It also closes at this count in one bucket. The margin to 2^16 is more than one wake-up can add.
const FULL_COUNT: u16 = 60_000;

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub slot: Slot,
    pub signal: Signal,
    pub value: Micros,
}

pub(crate) struct Bucket {
    slot: Slot,
    signal: Signal,
    pub lowest: Micros,
    pub count: u16,
}

impl Bucket {
    fn series(&self) -> u32 {
        u32::from(self.slot.0) << 8 | self.signal as u32
    }

    fn precedes(&self, other: &Self) -> bool {
        self.series() < other.series() || self.series() == other.series() && self.lowest.0 < other.lowest.0
    }
}

pub(crate) struct Counts {
    /// Sorted by series and value.
    buckets: Vec<Bucket>,
    histogram: Histogram<u32>,
    pub is_full: bool,
}

impl Counts {
    pub fn new() -> Self {
        let Ok(histogram) = Histogram::new_with_bounds(LOWEST_MICROS.into(), HIGHEST_MICROS.into(), SIGNIFICANT_DIGITS)
        else {
            unreachable!("the bounds are valid constants")
        };
        Self { buckets: Vec::new(), histogram, is_full: false }
    }

    pub fn record(&mut self, Sample { slot, signal, value }: Sample) {
        // No greater than `value`, so it fits.
        let lowest = Micros(self.histogram.lowest_equivalent(value.0.into()) as u32);
        let new = Bucket { slot, signal, lowest, count: 1 };
        let index = self.buckets.partition_point(|bucket| bucket.precedes(&new));
        match self.buckets.get_mut(index) {
            Some(bucket) if !new.precedes(bucket) => {
                bucket.count = bucket.count.saturating_add(1);
                self.is_full |= bucket.count >= FULL_COUNT;
            }
            _ => {
                self.buckets.insert(index, new);
                self.is_full |= self.buckets.len() >= FULL_BUCKETS;
            }
        }
    }

    pub fn clear(&mut self) {
        self.buckets.clear();
        self.is_full = false;
    }

    pub fn signals_of<H: Host>(&mut self, host: &H, slot: Slot) -> Signals<H::Text> {
        let mut signals = Vec::new();
        for series in self.buckets.chunk_by(|a, b| a.series() == b.series()) {
            if series[0].slot == slot {
                signals.push((series[0].signal, distribution(host, series, &mut self.histogram)));
            }
        }
        Signals(signals)
    }
}

fn distribution<H: Host>(host: &H, series: &[Bucket], histogram: &mut Histogram<u32>) -> Distribution<H::Text> {
    histogram.reset();
    for bucket in series {
        histogram.saturating_record_n(bucket.lowest.0.into(), bucket.count.into());
    }
    // Values stay under 2^26, and 2,560 buckets of under 2^16 samples stay under 2^32.
    let ms_at = |quantile| f64::from(histogram.value_at_quantile(quantile) as u32) / 1000.0;
    Distribution {
        count: histogram.len() as u32,
        p50: ms_at(0.5),
        p75: ms_at(0.75),
        p90: ms_at(0.9),
        p99: ms_at(0.99),
        max: ms_at(1.0),
        hdr: host.base64(&encode::compressed(series)),
    }
}
