//! 95% intervals for percentiles, over sessions.
//!
//! The samples of a session are correlated, so whole groups of sessions are left out in turn (a jackknife). That is
//! done for the share of samples above the percentile, which is smooth, and not for the percentile, which jumps on a
//! coarse clock and between modes. The share's interval is then read back through the distribution (Woodruff).

use crate::model::histogram::{Histogram, bottom_micros};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The jackknife's standard error, from the estimates that each leave one group out.
pub fn jackknife_error(replicates: &[f64]) -> f64 {
    let count = replicates.len() as f64;
    let mean = replicates.iter().sum::<f64>() / count;
    ((count - 1.0) / count
        * replicates.iter().map(|estimate| (estimate - mean).powi(2)).sum::<f64>())
    .sqrt()
}

/// Student's t with so many degrees of freedom, at least 1.
pub fn student(degrees: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, degrees.max(1.0)).expect("the parameters are positive")
}

/// The standard error of the share of the weight from `first` up, and the distribution of its score.
pub fn share_error(parts: &[&Histogram], first: u16) -> (f64, StudentsT) {
    let weights: Vec<_> =
        parts.iter().map(|part| (part.weight_from(first) as f64, part.total() as f64)).collect();
    let (above, total) =
        weights.iter().fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    let replicates: Vec<_> =
        weights.iter().map(|part| (above - part.0) / (total - part.1)).collect();
    // In a far tail a few groups make most of the variance, and it is only as sure as so few groups are.
    let [second, fourth] = [2, 4].map(|power| {
        replicates.iter().map(|share| (share - above / total).powi(power)).sum::<f64>()
    });
    let degrees = (2.0 * second * second / fourth).min(parts.len() as f64 - 1.0);
    (jackknife_error(&replicates), student(degrees))
}

/// The shares within `margin` of `share`, on the scale of log odds: a share near 0 or 1 has a lopsided error.
fn share_range(share: f64, margin: f64) -> [f64; 2] {
    let log_odds = (share / (1.0 - share)).ln();
    let reach = margin / (share * (1.0 - share));
    [log_odds - reach, log_odds + reach].map(|bound| 1.0 / (1.0 + (-bound).exp()))
}

/// The interval, in milliseconds, of the quantile at `share` of `whole`, which is the sum of the session groups `parts`.
/// `None` with fewer than two groups, which cannot show how sessions differ.
pub fn quantile_interval(
    whole: &Histogram,
    parts: &[&Histogram],
    share: f64,
    clock_step_ms: f64,
) -> Option<[f64; 2]> {
    let bucket = whole.bucket_at(share).filter(|_| parts.len() >= 2)?;
    // Where many samples tie at the percentile, only one of its two edges may show the variation.
    let margins = [bucket, bucket + 1]
        .map(|first| share_error(parts, first))
        .map(|(error, t)| error * t.inverse_cdf(0.975));
    quantile_bounds(whole, share, margins[0].max(margins[1]), clock_step_ms)
}

/// The quantiles of `whole` at `share` less and plus `margin`, in milliseconds, each a clock step further out.
pub fn quantile_bounds(
    whole: &Histogram,
    share: f64,
    margin: f64,
    clock_step_ms: f64,
) -> Option<[f64; 2]> {
    let [low, high] = share_range(share, margin);
    let low_ms = f64::from(bottom_micros(whole.bucket_at(low)?)) / 1000.0;
    Some(
        [(low_ms - clock_step_ms).max(0.0), whole.ms_at(high) + clock_step_ms]
            .map(|ms| (ms * 1000.0).round() / 1000.0),
    )
}
