//! The rows in which changes are sought.

use super::factor::Factor;
use super::population::Population;
use crate::stats::comparison::{Alike, Figure, Held, Sample};
use crate::stats::table::{Catalog, Label, Measure, Row};

/// A comparison gains little from more sessions of one version than this.
const MOST_SESSIONS: usize = 2500;
/// A part of the fleet is one of many, and gets less.
const MOST_SESSIONS_OF_A_PART: usize = 1250;
/// Likewise where most sessions have nothing to count.
const MOST_SESSIONS_FOR_SHARES: usize = 20_000;
/// A rise in crashes needs only this much evidence to cast doubt on an improvement.
const DOUBT_P: f64 = 0.05;
/// After so many days, one more day's data seldom changes a test much.
const SETTLED_DAYS: u32 = 7;

/// One series of one app.
pub struct Subject<'a> {
    /// The labels of its rows.
    pub catalog: &'a Catalog,
    /// What they measure.
    pub measure: Measure,
    /// What must be alike among them.
    pub alike: Alike,
    /// In the order of their series.
    pub rows: Vec<&'a Row>,
    /// Those that are compared, each with the one before it.
    pub versions: Vec<u32>,
}

impl<'a> Subject<'a> {
    /// `rows` without some whole sessions of each version that has more than enough. The versions
    /// that are not compared count as one.
    pub fn thin(&self, rows: Vec<&'a Row>) -> Vec<&'a Row> {
        let most = match self.measure {
            Measure::Latency(_) if rows.len() < self.rows.len() => MOST_SESSIONS_OF_A_PART,
            Measure::Latency(_) | Measure::Blocked => MOST_SESSIONS,
            _ => MOST_SESSIONS_FOR_SHARES,
        };
        if rows.len() <= most {
            return rows;
        }
        let place = |row: &Row| {
            let version = row.value(self.catalog, Label::VERSION);
            self.versions.iter().position(|each| *each == version).unwrap_or(self.versions.len())
        };
        let sessions = rows.chunk_by(|a, b| a.session == b.session);
        let sessions: Vec<_> = sessions.map(|own| (place(own[0]), own)).collect();
        let mut counts = vec![0; self.versions.len() + 1];
        sessions.iter().for_each(|(place, _)| counts[*place] += 1);
        // These bits of the hash decide neither the session's group nor the store's own sampling.
        let draw = |row: &Row| usize::from((row.session >> 8) as u16);
        let is_kept =
            |(place, own): &&(usize, &[&Row])| draw(own[0]) * counts[*place] < most << u16::BITS;
        sessions.iter().filter(is_kept).flat_map(|(_, own)| own.iter().copied()).collect()
    }

    /// Some of its rows, as they are, ready for comparisons.
    pub(super) fn sample(&self, rows: Vec<&'a Row>) -> Sample<'_> {
        Sample::new(self.catalog, self.measure, &self.alike, rows, Figure::tested(self.measure))
    }

    /// How much of the chance of a false alarm `factor` may take. Users ask again every day, and
    /// while it is new, each day's data is nearly a fresh chance to be wrong.
    pub(super) fn share_of_limit(&self, factor: Factor) -> f64 {
        let (mut first, mut first_after, mut last) = (u32::MAX, u32::MAX, 0);
        for row in &self.rows {
            (first, last) = (first.min(row.day()), last.max(row.day()));
            if row.day() < first_after && factor.is_after(self.catalog, row) == Some(true) {
                first_after = row.day();
            }
        }
        let days_since = |day: u32| f64::from((last + 1).saturating_sub(day).min(SETTLED_DAYS));
        (days_since(first_after) / days_since(first)).powi(2)
    }

    /// Whether it may have got worse with `factor`, in the hardware of `population` or in all.
    pub fn may_be_worse(&self, population: &Population, factor: Factor, held: Held) -> bool {
        [population.hardware(), Population::default()].iter().any(|population| {
            let sample = self.sample(self.thin(population.select(self.catalog, &self.rows)));
            let estimate = sample.test(&factor.matched(&sample, held), 0);
            estimate.is_some_and(|each| each.difference() > 0.0 && each.p_value() < DOUBT_P)
        })
    }
}
