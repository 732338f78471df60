//! A window's histograms in sparse form: only the buckets that have samples.
//!
//! A full HdrHistogram takes 10 KB, and a window can have 175 of them. So the library only says where buckets begin and
//! end. Its own percentiles would walk through thousands of empty ones, in 64-bit sums that the ES5 engine emulates.

use crate::contexts::Slot;
use crate::time::Micros;
use crate::{Host, encode};
use hdrhistogram::Histogram;
use loopscope_summary::{Distribution, LOWEST_MICROS, SIGNIFICANT_DIGITS, Signal, Signals};

/// The window closes early at this many buckets, which bounds both memory and the size of a summary.
const FULL_BUCKETS: usize = 4096;
/// It also closes at this count in one bucket. The margin to 2^16 is more than one wake-up can add.
const FULL_COUNT: u16 = 60_000;
/// Samples are put into buckets this many at a time. With cold caches the first takes far longer than the rest.
const BATCH_SAMPLES: usize = 32;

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
        self.series() < other.series()
            || self.series() == other.series() && self.lowest.0 < other.lowest.0
    }
}

pub(crate) struct Counts {
    /// Sorted by series and value.
    buckets: Vec<Bucket>,
    unsorted: Vec<Sample>,
    /// Never recorded into. Buckets do not depend on the highest value, so it has the least range that is allowed.
    layout: Histogram<u8>,
    pub is_full: bool,
}

impl Counts {
    pub fn new() -> Self {
        let lowest = u64::from(LOWEST_MICROS);
        let Ok(layout) = Histogram::new_with_bounds(lowest, 2 * lowest, SIGNIFICANT_DIGITS) else {
            unreachable!("the bounds are valid constants")
        };
        Self { buckets: Vec::new(), unsorted: Vec::new(), layout, is_full: false }
    }

    pub fn record(&mut self, sample: Sample) {
        self.unsorted.push(sample);
        if self.unsorted.len() == BATCH_SAMPLES {
            self.sort();
        }
    }

    fn sort(&mut self) {
        while let Some(sample) = self.unsorted.pop() {
            self.add_to_bucket(sample);
        }
    }

    fn add_to_bucket(&mut self, Sample { slot, signal, value }: Sample) {
        // No greater than `value`, so it fits.
        let lowest = Micros(self.layout.lowest_equivalent(value.0.into()) as u32);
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
        self.unsorted.clear();
        self.is_full = false;
    }

    pub fn signals_of<H: Host>(&mut self, host: &H, slot: Slot) -> Signals<H::Text> {
        self.sort();
        let mut signals = Vec::new();
        for series in self.buckets.chunk_by(|a, b| a.series() == b.series()) {
            if series[0].slot == slot {
                signals.push((series[0].signal, self.distribution(host, series)));
            }
        }
        Signals(signals)
    }

    fn distribution<H: Host>(&self, host: &H, series: &[Bucket]) -> Distribution<H::Text> {
        // 2,560 buckets of under 2^16 samples stay under 2^32.
        let count: u32 = series.iter().map(|bucket| u32::from(bucket.count)).sum();
        let ms_at = |quantile: f64| {
            let (mut seen, mut lowest) = (0, 0);
            for bucket in series {
                if f64::from(seen) < quantile * f64::from(count) {
                    seen += u32::from(bucket.count);
                    lowest = bucket.lowest.0;
                }
            }
            // Values stay under 2^26.
            f64::from(self.layout.highest_equivalent(lowest.into()) as u32) / 1000.0
        };
        Distribution {
            count,
            p50: ms_at(0.5),
            p75: ms_at(0.75),
            p90: ms_at(0.9),
            p99: ms_at(0.99),
            max: ms_at(1.0),
            hdr: host.base64(&encode::compressed(series)),
        }
    }
}
