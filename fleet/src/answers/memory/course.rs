//! The memory in use as sessions grow older: of one session, or the typical floor of many.

use super::evidence::{Gauge, Source};
use super::sessions::{self, BYTES_PER_MB, Session};
use crate::model::query::{Dimension, Filter};
use crate::stats::order;
use crate::store::Store;
use anyhow::Result;
use std::collections::BTreeMap;

/// The sessions' age is cut into so many steps.
const STEPS: f64 = 12.0;
/// A step that fewer sessions reached is not drawn, unless there are no more than that in all.
const LEAST_SESSIONS: usize = 3;

/// Megabytes by age.
pub struct Course {
    /// The version, or for one session the source of the readings.
    pub name: String,
    /// How many sessions it comes from.
    pub sessions: usize,
    /// Milliseconds of measuring, and megabytes.
    pub points: Vec<(f64, f64)>,
}

/// Every reading of the one session that `filter` accepts, from each source that it has.
pub fn of_session(store: &dyn Store, filter: &Filter) -> Result<Vec<Course>> {
    let loaded = sessions::load(store, filter, &[])?;
    let course = |source: Source| {
        let all = loaded.sessions.values().flatten();
        let points = all.flat_map(|session| session.points(Gauge::Used(source)));
        let points: Vec<_> = points.map(|at| (at.ms, at.value / BYTES_PER_MB)).collect();
        (!points.is_empty()).then(|| Course { name: source.name().into(), sessions: 1, points })
    };
    Ok(Source::ALL.into_iter().filter_map(course).collect())
}

/// How far the floor of the median session has risen since its start, in the version before
/// `version` and then in that one. Only readings of one `source` and `browser` can be compared.
pub fn rise_in_versions(
    store: &dyn Store,
    filter: &Filter,
    version: &str,
    (source, browser): (Source, &str),
) -> Result<Vec<Course>> {
    let loaded = sessions::load(store, filter, &[Dimension::named("version")])?;
    let mut versions: Vec<_> = loaded
        .sessions
        .iter()
        .filter(|((key, own), _)| own == browser && order::compare(&key[0], version).is_le())
        .map(|((key, _), sessions)| (&key[0], sessions))
        .collect();
    versions.sort_by(|a, b| order::compare(a.0, b.0));
    let shown = &versions[versions.len().saturating_sub(2)..];

    let gauge = Gauge::Used(source);
    let of_last = shown.last().into_iter().flat_map(|(_, sessions)| sessions.iter());
    let mut ages: Vec<_> = of_last.filter_map(|each| Some(each.points(gauge).last()?.ms)).collect();
    ages.sort_by(|a, b| b.total_cmp(a));
    let least_sessions = (ages.len() / 20).max(LEAST_SESSIONS).min(ages.len());
    let Some(oldest_ms) = ages.get(least_sessions.wrapping_sub(1)) else { return Ok(Vec::new()) };
    let step_ms = oldest_ms.max(1.0) / STEPS;

    let course = |(name, sessions): &(&String, &Vec<Session>)| {
        let floors = sessions.iter().map(|session| rise_by_step(session, gauge, step_ms));
        let floors: Vec<_> = floors.filter(|floors| !floors.is_empty()).collect();
        let median = |step: u32| {
            let mut rises: Vec<f64> =
                floors.iter().filter_map(|own| own.get(&step)).copied().collect();
            rises.sort_by(f64::total_cmp);
            let is_enough = rises.len() >= LEAST_SESSIONS.min(floors.len());
            let middle = rises.get(rises.len() / 2).filter(|_| is_enough)?;
            Some(((f64::from(step) + 0.5) * step_ms, *middle))
        };
        let points = (0..STEPS as u32).filter_map(median).collect();
        Course { name: name.to_string(), sessions: floors.len(), points }
    };
    Ok(shown.iter().map(course).filter(|course| !course.points.is_empty()).collect())
}

/// The lowest reading of each step, less that of the first, in megabytes.
fn rise_by_step(session: &Session, gauge: Gauge, step_ms: f64) -> BTreeMap<u32, f64> {
    let mut floors = BTreeMap::<u32, f64>::new();
    for point in session.points(gauge) {
        let floor = floors.entry((point.ms / step_ms) as u32).or_insert(point.value);
        *floor = floor.min(point.value);
    }
    let first = floors.values().next().copied().unwrap_or_default();
    floors.into_iter().map(|(step, floor)| (step, (floor - first) / BYTES_PER_MB)).collect()
}
