//! A window's histograms in sparse form: only the buckets that have samples.
//!
//! A dense HdrHistogram takes 10 KB, and a window can have 200 of them. So the library only says
//! where buckets begin and end. `src/README.md` has the cost of letting it do more.

use crate::contexts::Slot;
use crate::time::Micros;
use crate::window::Distribution;
use crate::{Host, encode};
use hdrhistogram::Histogram;
use loopscope_summary::{LOWEST_MICROS, SIGNIFICANT_DIGITS, Signal};

/// The window closes early at this many buckets, which bounds memory.
const MAX_BUCKETS: usize = 4096;
/// It also closes at this many histograms, which bounds the size of a summary. The signals alone
/// make 175 at the most.
const MAX_HISTOGRAMS: u32 = 200;
/// It also closes at this count in one bucket. The margin to 2^16 is more than a wake-up can add.
const MAX_COUNT: u16 = 60_000;
/// Samples are put into buckets this many at a time. With cold caches the first takes far longer
/// than the rest.
const BATCH_SAMPLES: usize = 32;
const QUANTILES: [f64; 5] = [0.5, 0.75, 0.9, 0.99, 1.0];

/// A signal, by its discriminant, or a timing, by a greater number that the host chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Series(pub u8);

impl From<Signal> for Series {
    fn from(signal: Signal) -> Self {
        Self(signal as u8)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub slot: Slot,
    pub series: Series,
    pub value: Micros,
}

pub(crate) struct Bucket {
    slot: Slot,
    series: Series,
    pub lowest: Micros,
    pub count: u16,
}

impl Bucket {
    /// The same for all buckets of one context and series.
    fn histogram(&self) -> u16 {
        u16::from_be_bytes([self.slot.0, self.series.0])
    }

    fn precedes(&self, other: &Self) -> bool {
        if self.histogram() == other.histogram() {
            self.lowest.0 < other.lowest.0
        } else {
            self.histogram() < other.histogram()
        }
    }
}

pub(crate) struct Counts {
    /// Sorted by histogram and value.
    buckets: Vec<Bucket>,
    unsorted: Vec<Sample>,
    histograms: u32,
    /// Buckets do not depend on the highest value, so this has the least range that is allowed.
    layout: Histogram<u8>,
    pub is_full: bool,
}

impl Counts {
    pub fn new() -> Self {
        let lowest = u64::from(LOWEST_MICROS);
        let Ok(layout) = Histogram::new_with_bounds(lowest, 2 * lowest, SIGNIFICANT_DIGITS) else {
            unreachable!("the bounds are valid constants")
        };
        Self { buckets: Vec::new(), unsorted: Vec::new(), histograms: 0, layout, is_full: false }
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

    fn add_to_bucket(&mut self, Sample { slot, series, value }: Sample) {
        // No greater than `value`, so it fits.
        let lowest = Micros(self.layout.lowest_equivalent(value.0.into()) as u32);
        let new = Bucket { slot, series, lowest, count: 1 };
        let index = self.buckets.partition_point(|bucket| bucket.precedes(&new));
        if let Some(bucket) = self.buckets.get_mut(index).filter(|bucket| !new.precedes(bucket)) {
            bucket.count = bucket.count.saturating_add(1);
            self.is_full |= bucket.count >= MAX_COUNT;
            return;
        }
        let is_sibling = |index| {
            self.buckets
                .get(index)
                .is_some_and(|other: &Bucket| other.histogram() == new.histogram())
        };
        if !is_sibling(index) && !is_sibling(index.wrapping_sub(1)) {
            self.histograms += 1;
        }
        self.buckets.insert(index, new);
        self.is_full |= self.buckets.len() >= MAX_BUCKETS || self.histograms >= MAX_HISTOGRAMS;
    }

    pub fn clear(&mut self) {
        self.buckets.clear();
        self.unsorted.clear();
        self.histograms = 0;
        self.is_full = false;
    }

    pub fn distributions<H: Host>(&mut self, host: &H, slot: Slot) -> Vec<Distribution<H::Text>> {
        self.sort();
        let mut distributions = Vec::new();
        for buckets in self.buckets.chunk_by(|a, b| a.histogram() == b.histogram()) {
            if buckets[0].slot == slot {
                // 2,560 buckets of under 2^16 samples stay under 2^32.
                let count = buckets.iter().map(|bucket| u32::from(bucket.count)).sum();
                let mut percentiles_ms = QUANTILES;
                for quantile in &mut percentiles_ms {
                    *quantile = self.ms_at_rank(buckets, *quantile * f64::from(count));
                }
                let hdr = host.base64(&encode::compressed(buckets));
                let series = buckets[0].series;
                distributions.push(Distribution { series, count, percentiles_ms, hdr });
            }
        }
        distributions
    }

    /// The top of the first bucket that brings the count of samples up to `rank`.
    fn ms_at_rank(&self, buckets: &[Bucket], rank: f64) -> f64 {
        let (mut seen, mut lowest) = (0, 0);
        for bucket in buckets {
            if f64::from(seen) < rank {
                seen += u32::from(bucket.count);
                lowest = bucket.lowest.0;
            }
        }
        // Values stay under 2^26.
        f64::from(self.layout.highest_equivalent(lowest.into()) as u32) / 1000.0
    }
}
