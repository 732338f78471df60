//! 95% intervals for percentiles and shares of time.
//!
//! The samples of a session are alike, and so are the sessions of a set, so whole groups of sets
//! are left out in turn (a jackknife). That is done for the share of samples above a percentile,
//! which is smooth, and not for the percentile, which jumps on a coarse clock and between modes.
//! The share's interval is then read back through the distribution (Woodruff's method).

use crate::model::histogram::{Histogram, bottom_micros, bucket_of};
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

/// How many equal terms a sum of these numbers' squares is worth (Satterthwaite's approximation).
fn effective_count(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let [second, fourth] = [2, 4].map(|n| terms.clone().map(|term| term.powi(n)).sum::<f64>());
    second * second / fourth
}

/// The standard error of the share of the weight from `first` up, and the distribution of its
/// score.
pub fn share_error(parts: &[&Histogram], first: u16) -> (f64, StudentsT) {
    let weights: Vec<_> =
        parts.iter().map(|part| (part.weight_from(first) as f64, part.total() as f64)).collect();
    let (above, total) =
        weights.iter().fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    let replicates: Vec<_> =
        weights.iter().map(|part| (above - part.0) / (total - part.1)).collect();
    // Where a few groups make most of the variance, it is only as sure as so few groups are. In a
    // far tail they are those that stand out. Sets that are used most may also happen to agree.
    let by_spread = 2.0 * effective_count(replicates.iter().map(|share| share - above / total));
    let by_weight = effective_count(weights.iter().map(|(_, own)| own / (total - own))) - 1.0;
    let degrees = by_spread.min(by_weight);
    (jackknife_error(&replicates), student(degrees))
}

/// Half the width of the interval of the share of the weight from `first` up.
fn share_margin(parts: &[&Histogram], first: u16) -> f64 {
    let (error, scores) = share_error(parts, first);
    error * scores.inverse_cdf(0.975)
}

/// The shares within `margin` of `share`, on the scale of log odds, because a share near 0 or 1 has
/// a lopsided error.
fn share_range(share: f64, margin: f64) -> [f64; 2] {
    let log_odds = (share / (1.0 - share)).ln();
    let reach = margin / (share * (1.0 - share));
    [log_odds - reach, log_odds + reach].map(|bound| 1.0 / (1.0 + (-bound).exp()))
}

/// The interval of the share of the weight that is over `limit_micros` in the groups `parts`.
/// `None` with fewer than two groups, or a share of 0 or 1: neither shows how groups differ.
pub fn share_interval(parts: &[&Histogram], limit_micros: u32) -> Option<[f64; 2]> {
    let first = bucket_of(limit_micros + 1);
    let above: u64 = parts.iter().map(|part| part.weight_from(first)).sum();
    let total: u64 = parts.iter().map(|part| part.total()).sum();
    let can_vary = parts.len() >= 2 && (1..total).contains(&above);
    can_vary.then(|| share_range(above as f64 / total as f64, share_margin(parts, first)))
}

/// The interval, in milliseconds, of the quantile at `share` of `whole`, which is the sum of the
/// groups `parts`. `None` with fewer than two groups.
pub fn quantile_interval(
    whole: &Histogram,
    parts: &[&Histogram],
    share: f64,
    clock_step_ms: f64,
) -> Option<[f64; 2]> {
    let bucket = whole.bucket_at(share).filter(|_| parts.len() >= 2)?;
    // Where many samples tie at the percentile, only one of its two edges may show the variation.
    let margins = [bucket, bucket + 1].map(|first| share_margin(parts, first));
    quantile_bounds(whole, share, margins[0].max(margins[1]), clock_step_ms)
}

/// The quantiles of `whole` at `share` less and plus `margin`, in milliseconds, each a clock step
/// further out.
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
