//! Decides which of a signal's series exist, so that their number is bounded in each interval and
//! over months.
//!
//! Places are kept from one interval to the next: choosing the heaviest each time would pass every
//! rare model through the receiver in a day. But first come, first served would leave a new release
//! in the overflow for good. So a much heavier newcomer takes the place of the lightest series, and
//! only so many places change hands in a day.

use super::figures::{Figures, OVERFLOW, Point, overflow_of};
use super::plan::{Plan, Temporality};
use crate::model::signal::Signal;
use crate::model::time::{DAY_MS, HOUR_MS};
use loopscope_summary::Labels;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A series that has had no samples for so long ends.
const IDLE_MS: i64 = DAY_MS;
/// Long enough for the evening's series to hold their places through the night.
const HALF_LIFE_MS: i64 = 6 * HOUR_MS;
/// How much heavier a newcomer must be, so that chance does not swap series of equal weight.
const DISPLACING_FACTOR: f64 = 2.0;
/// `cpu` has one for each engine and browser, and devices can make those up.
const MAX_OVERFLOW_SERIES: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Series {
    labels: Labels,
    start_ms: i64,
    /// The end of the last interval in which it had samples.
    seen_ms: i64,
    /// Its greatest weight in one interval, fading with age.
    peak: f64,
    total: Figures,
}

impl Series {
    fn is_overflow(&self) -> bool {
        self.labels.contains_key(OVERFLOW)
    }
}

/// The series of one signal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Roster {
    series: Vec<Series>,
    /// The epoch day, and how many places were given up on it.
    turnover: (i64, usize),
}

/// What became of an interval.
#[derive(Default)]
pub struct Advance {
    /// To be sent, in this order.
    pub points: Vec<Point>,
    /// How many combinations of values went into the overflow.
    pub folded: usize,
    /// How many found no place even there.
    pub left_out: usize,
}

impl Roster {
    /// Takes in the interval that begins at `start_ms`.
    pub fn advance(
        &mut self,
        plan: &Plan,
        signal: Signal,
        start_ms: i64,
        read: BTreeMap<Labels, Figures>,
    ) -> Advance {
        let (end_ms, mut advance) = (start_ms + plan.interval_ms, Advance::default());
        let mut held = self.make_places(plan, start_ms, &read);
        let mut overflows = held.values().filter(|series| series.is_overflow()).count();
        let mut deltas = BTreeMap::<Labels, Figures>::new();
        for (mut labels, figures) in read {
            if !held.contains_key(&labels) {
                labels = overflow_of(signal, &labels);
                advance.folded += 1;
            }
            if !held.contains_key(&labels) {
                if overflows >= MAX_OVERFLOW_SERIES {
                    advance.left_out += 1;
                    continue;
                }
                overflows += 1;
                held.insert(labels.clone(), new_series(&labels, start_ms));
            }
            deltas.entry(labels).or_default().add(&figures);
        }
        for series in held.values_mut() {
            let delta = deltas.remove(&series.labels);
            if let Some(delta) = &delta {
                series.total.add(delta);
                (series.seen_ms, series.peak) =
                    (end_ms, series.peak.max(delta.histogram.count() as f64));
            }
            let point = |start_ms, end_ms, figures| Point {
                signal: signal.name().into(),
                labels: series.labels.clone(),
                start_ms,
                end_ms,
                figures,
            };
            if plan.temporality == Temporality::Delta {
                advance.points.extend(delta.map(|delta| point(start_ms, end_ms, delta)));
                continue;
            }
            // A rate is a difference of two points. Without a zero before it, the first interval
            // would never count. It comes a moment late, since an earlier export's last point can
            // lie on the interval's edge.
            advance.points.extend(
                (series.start_ms == start_ms)
                    .then(|| point(start_ms, start_ms + 1, Figures::default())),
            );
            advance.points.push(point(series.start_ms, end_ms, series.total.clone()));
        }
        self.series = held.into_values().collect();
        advance
    }

    /// The series that go on, and the newcomers that get a place.
    fn make_places(
        &mut self,
        plan: &Plan,
        start_ms: i64,
        read: &BTreeMap<Labels, Figures>,
    ) -> BTreeMap<Labels, Series> {
        let today = start_ms.div_euclid(DAY_MS);
        let mut given_up = if self.turnover.0 == today { self.turnover.1 } else { 0 };
        let mut may_give_up = || (given_up < plan.max_series).then(|| given_up += 1).is_some();
        let fading = (-plan.interval_ms as f64 / HALF_LIFE_MS as f64).exp2();
        let mut newcomers: BTreeMap<_, _> =
            read.iter().map(|(labels, figures)| (labels, figures.histogram.count())).collect();
        self.series.retain_mut(|series| {
            let weight = newcomers.remove(&series.labels);
            series.peak = (series.peak * fading).max(weight.unwrap_or(0) as f64);
            weight.is_some()
                || start_ms - series.seen_ms < IDLE_MS
                || !(series.is_overflow() || may_give_up())
        });
        let (mut others, mut holders): (Vec<_>, Vec<_>) =
            self.series.drain(..).partition(Series::is_overflow);
        holders.sort_by(|a, b| b.peak.total_cmp(&a.peak));
        // The limit can be lower than on the last run.
        holders.truncate(plan.max_series);
        let mut free = plan.max_series - holders.len();
        let mut newcomers: Vec<_> =
            newcomers.into_iter().filter(|(labels, _)| !labels.contains_key(OVERFLOW)).collect();
        newcomers.sort_by_key(|(_, weight)| Reverse(*weight));
        for (labels, weight) in newcomers {
            if free > 0 {
                free -= 1;
            } else if holders
                .pop_if(|last| weight as f64 > DISPLACING_FACTOR * last.peak && may_give_up())
                .is_none()
            {
                break;
            }
            others.push(new_series(labels, start_ms));
        }
        self.turnover = (today, given_up);
        holders.into_iter().chain(others).map(|series| (series.labels.clone(), series)).collect()
    }

    /// Each series' total up to `end_ms`, which is as far as it has advanced.
    pub fn totals(&self, signal: &str, end_ms: i64) -> impl Iterator<Item = Point> {
        self.series.iter().cloned().map(move |Series { labels, start_ms, total, .. }| Point {
            signal: signal.into(),
            labels,
            start_ms,
            end_ms,
            figures: total,
        })
    }
}

fn new_series(labels: &Labels, start_ms: i64) -> Series {
    Series {
        labels: labels.clone(),
        start_ms,
        seen_ms: start_ms,
        peak: 0.0,
        total: Figures::default(),
    }
}
