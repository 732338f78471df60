//! Tests a population against a limit on a figure.

use super::comparison::Figure;
use super::interval::{quantile_interval, share_error, share_interval};
use super::significance::{LEAST_GROUPS, LEAST_SESSIONS};
use super::table::{Catalog, Row, clock_step_ms, count_sessions};
use crate::model::histogram::{BUCKETS, Histogram, bottom_micros, bucket_of};
use statrs::distribution::ContinuousCDF;
use std::collections::BTreeMap;

/// How a population stands against a budget. Values are in the figure's unit.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// Its figure.
    pub value: f64,
    /// The 95% interval of that.
    pub interval: [f64; 2],
    /// The chance of so much over the limit if the budget is kept.
    pub p_value: f64,
    /// How many sessions it has.
    pub sessions: u64,
}

/// The weights of each of the jackknife's groups that has any.
pub fn by_group(rows: &[&Row]) -> Vec<Histogram> {
    let mut groups = BTreeMap::new();
    for row in rows {
        let sums = groups.entry(row.group).or_insert_with(|| vec![0; BUCKETS]);
        row.weights().for_each(|(bucket, weight)| sums[usize::from(bucket)] += weight);
    }
    let filled = |sums: Vec<u64>| (0..).zip(sums).filter(|(_, weight)| *weight > 0).collect();
    groups.into_values().map(filled).collect()
}

/// Tests whether `figure` is over `limit` in `rows`. `None` with too few sessions or sets.
pub fn test(catalog: &Catalog, rows: &[&Row], figure: Figure, limit: f64) -> Option<Standing> {
    let sessions = count_sessions(catalog, rows.iter().copied());
    let groups = (sessions as f64 >= LEAST_SESSIONS).then(|| by_group(rows))?;
    let groups: Vec<_> = (groups.len() >= LEAST_GROUPS).then(|| groups.iter().collect())?;
    let whole = Histogram::merged(groups.iter().copied());
    let step_ms = clock_step_ms(catalog, rows.iter().copied());
    // A reading can be a tick of the clock too long.
    let (first, allowed) = match figure {
        Figure::Percentile(share) => {
            (bucket_of(((limit + step_ms) * 1000.0) as u32) + 1, 1.0 - share)
        }
        _ => (figure.first_bucket(&whole), limit / figure.scale()),
    };
    let counted = whole.weight_from(first) as f64 / whole.total() as f64;
    let (error, scores) = share_error(&groups, first);
    let interval = match figure {
        Figure::Percentile(share) => quantile_interval(&whole, &groups, share, step_ms)?,
        _ => {
            // What none of so many sessions had may still happen in about three of them.
            let if_constant = [-3.0, 3.0].map(|more| counted + more / sessions as f64);
            let shares = share_interval(&groups, bottom_micros(first) - 1).unwrap_or(if_constant);
            shares.map(|share| share.clamp(0.0, 1.0) * figure.scale())
        }
    };
    let p_value = scores.sf((counted - allowed) / error.max(1e-9));
    Some(Standing { value: figure.of(&whole), interval, p_value, sessions })
}
