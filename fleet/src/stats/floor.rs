//! The floor that garbage collection returns to, and how it moves within one session.

use super::interval::student;
use statrs::distribution::ContinuousCDF;

/// The readings are cut into this many runs, and the lowest of each stands for the floor.
const BLOCKS: usize = 8;
/// This share of the time is left out at the start, while caches fill and code is compiled.
const WARM_UP_SHARE: f64 = 0.25;
/// The fewest visits whose lowest readings show a line and its scatter, once the first is left out
/// as warm-up.
pub const LEAST_VISITS: usize = 4;
const LEAST_HOURS: f64 = 10.0 / 3600.0;
/// Fewer readings may all be from the launch, as when the engine's figure is frozen.
const LEAST_LEVEL_READINGS: usize = 3;
/// A rise with fewer falls may be garbage that no collection has visited yet, unless it is very
/// large or very long.
const LEAST_FALLS: usize = 2;
const MOST_UNCOLLECTED_MB: f64 = 32.0;
const MOST_UNCOLLECTED_HOURS: f64 = 0.5;

/// The memory in use at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// How long the session had been measuring.
    pub hours: f64,
    /// Millions of bytes.
    pub mb: f64,
}

/// How the floor moved over one stretch of a session. Rates are in MB an hour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trend {
    /// The length of the stretch after its warm-up.
    pub hours: f64,
    /// The slope of the floor.
    pub rate: f64,
    /// Its standard error, from the scatter of the floor about a straight line.
    pub error: f64,
    /// The degrees of freedom of that error.
    pub degrees: f64,
    /// The slope over the later half, which tells a leak from a cache that levels off.
    pub late_rate: f64,
    /// The most that was freed between two readings: the height of the sawtooth.
    pub tooth_mb: f64,
}

impl Trend {
    /// How far the floor rose.
    pub fn rise_mb(&self) -> f64 {
        self.rate * self.hours
    }

    /// The chance of so steep a slope from a level floor, judged from this stretch alone.
    pub fn p_value(&self) -> f64 {
        one_sided_p(self.rate, self.error, self.degrees)
    }

    /// The 95% interval of the rate, likewise.
    pub fn interval(&self) -> [f64; 2] {
        interval(self.rate, self.error, self.degrees)
    }
}

pub(super) fn one_sided_p(estimate: f64, error: f64, degrees: f64) -> f64 {
    let t = estimate / error;
    if t.is_nan() { 1.0 } else { student(degrees).sf(t.clamp(-1e6, 1e6)) }
}

pub(super) fn interval(estimate: f64, error: f64, degrees: f64) -> [f64; 2] {
    let margin = error * student(degrees).inverse_cdf(0.975);
    [estimate - margin, estimate + margin]
}

/// The typical height of the floor after warm-up, in MB. `readings` are in order of time.
pub fn level(readings: &[Reading]) -> Option<f64> {
    if readings.len() < LEAST_LEVEL_READINGS {
        return None;
    }
    let settled = after_warm_up(readings);
    let mut lows = lows(settled, (settled.len() / 4).clamp(1, BLOCKS));
    lows.sort_by(|a, b| a.mb.total_cmp(&b.mb));
    lows.get(lows.len() / 2).map(|low| low.mb)
}

/// `None` if `readings`, in order of time, cannot show a floor. With `is_collected`, each was taken
/// after a collection.
pub fn trend(readings: &[Reading], is_collected: bool) -> Option<Trend> {
    let settled = after_warm_up(readings);
    let hours = settled.last()?.hours - settled.first()?.hours;
    line_through(&lows(settled, BLOCKS), hours, readings, is_collected)
}

/// As [`trend`], from one visit to a screen to the next. What a visit takes and gives back does not
/// show in it.
pub fn trend_over_visits(visits: &[Vec<Reading>], is_collected: bool) -> Option<Trend> {
    let of_visits: Vec<_> = visits.iter().filter_map(|visit| lowest(visit)).collect();
    let settled = &of_visits[(of_visits.len() as f64 * WARM_UP_SHARE).ceil() as usize..];
    let hours = settled.last()?.hours - settled.first()?.hours;
    line_through(&lows(settled, BLOCKS), hours, &visits.concat(), is_collected)
}

/// The trend of `lows`, if the `readings` that they were taken from are enough to call them a
/// floor.
fn line_through(
    lows: &[Reading],
    hours: f64,
    readings: &[Reading],
    is_collected: bool,
) -> Option<Trend> {
    let settled = after_warm_up(readings);
    if hours < LEAST_HOURS
        || lows.len() < LEAST_VISITS - 1
        || settled.len() < BLOCKS * if is_collected { 1 } else { 2 }
    {
        return None;
    }
    let ((rate, error), (late_rate, _)) = (fit(lows)?, fit(&lows[lows.len() / 2..])?);
    let falls = |readings: &[Reading]| -> Vec<f64> {
        readings.windows(2).map(|pair| pair[0].mb - pair[1].mb).filter(|fall| *fall > 0.0).collect()
    };
    let is_floor = is_collected
        || falls(settled).len() >= LEAST_FALLS
        || rate * hours >= MOST_UNCOLLECTED_MB
        || hours >= MOST_UNCOLLECTED_HOURS;
    let tooth_mb = falls(readings).into_iter().fold(0.0, f64::max);
    is_floor.then_some(Trend {
        hours,
        rate,
        error,
        degrees: (lows.len() - 2) as f64,
        late_rate,
        tooth_mb,
    })
}

fn after_warm_up(readings: &[Reading]) -> &[Reading] {
    let (Some(first), Some(last)) = (readings.first(), readings.last()) else { return readings };
    let end = first.hours + WARM_UP_SHARE * (last.hours - first.hours);
    &readings[readings.partition_point(|reading| reading.hours < end)..]
}

/// The lowest reading of each of `blocks` runs, once each.
///
/// The runs are exactly equal, and overlap a little to be so: a longer one would have a lower
/// lowest reading, and tilt the line.
fn lows(readings: &[Reading], blocks: usize) -> Vec<Reading> {
    let length = readings.len().div_ceil(blocks);
    let last_start = (readings.len() - length) as f64;
    let start =
        |block: usize| (last_start * block as f64 / (blocks - 1).max(1) as f64).round() as usize;
    let mut lows: Vec<_> =
        (0..blocks).filter_map(|block| lowest(&readings[start(block)..][..length])).collect();
    lows.dedup();
    lows
}

/// The reading that is nearest the floor.
pub fn lowest(readings: &[Reading]) -> Option<Reading> {
    readings.iter().copied().min_by(|a, b| a.mb.total_cmp(&b.mb))
}

/// The least-squares slope and its standard error. A median of slopes would read a slow sawtooth as
/// a rise, since most of its steps go up.
fn fit(points: &[Reading]) -> Option<(f64, f64)> {
    let count = points.len() as f64;
    let sum = |term: &dyn Fn(&Reading) -> f64| points.iter().map(term).sum::<f64>();
    let (hours, mb) = (sum(&|point| point.hours) / count, sum(&|point| point.mb) / count);
    let spread = sum(&|point| (point.hours - hours).powi(2));
    let slope = sum(&|point| (point.hours - hours) * (point.mb - mb)) / spread;
    let scatter = sum(&|point| (point.mb - mb - slope * (point.hours - hours)).powi(2));
    let error = (scatter / (count - 2.0).max(1.0) / spread).sqrt();
    (slope.is_finite() && error.is_finite()).then_some((slope, error))
}
