//! Joins the evidence of each session's summaries into series of readings, grouped as asked.

use super::evidence::{self, Gauge, Source};
use crate::model::attachment::Attachment;
use crate::model::query::{Dimension, Filter};
use crate::model::record::is_synthetic;
use crate::model::time::HOUR_MS;
use crate::stats::floor::{self, Reading};
use crate::stats::leaks;
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The dimension by which leaks are placed.
pub const SCREEN: &str = "context.screen";
pub const BYTES_PER_MB: f64 = 1e6;

pub struct Point {
    /// How long the session had been measuring.
    pub ms: f64,
    pub value: f64,
    screen: Rc<str>,
    /// Grows whenever the screen changes.
    visit: u32,
}

/// One session's readings in one group.
#[derive(Default)]
pub struct Session {
    /// Each in order of time.
    pub series: BTreeMap<Gauge, Vec<Point>>,
    pub heap_limit: Option<f64>,
    pub is_frozen: bool,
    /// The first of its windows, without the evidence.
    pub window: Attachment,
}

#[derive(Default)]
pub struct Groups {
    /// By the values of the dimensions, and the browser engine.
    pub sessions: BTreeMap<(Vec<String>, String), Vec<Session>>,
    pub one_in: u64,
    pub is_synthetic: bool,
}

pub fn load(store: &dyn Store, filter: &Filter, by: &[Dimension]) -> Result<Groups> {
    let attachments = store.attachments_by(filter, "memory", by)?;
    let mut groups = Groups { one_in: attachments.one_in, ..Groups::default() };
    for windows in attachments.items.chunk_by(|a, b| a.session == b.session) {
        groups.is_synthetic |= is_synthetic(&windows[0].labels);
        for (key, mut session) in split(windows, filter, by) {
            session
                .series
                .values_mut()
                .for_each(|points| points.sort_by(|a, b| a.ms.total_cmp(&b.ms)));
            groups.sessions.entry(key).or_default().push(session);
        }
    }
    Ok(groups)
}

/// Deals the readings of one session's `windows` out to their groups.
fn split(
    windows: &[Attachment],
    filter: &Filter,
    by: &[Dimension],
) -> BTreeMap<(Vec<String>, String), Session> {
    let mut parts = BTreeMap::<_, Session>::new();
    let mut visits = BTreeMap::<Gauge, (Rc<str>, u32)>::new();
    for window in windows {
        let Some(evidence) = evidence::read(&window.json) else { continue };
        let place = |context: &Labels| {
            let value = |name: &str| value_of(name, window, context);
            let mut conditions =
                filter.conditions.iter().filter(|condition| condition.dimension.is_context());
            let is_kept =
                conditions.all(|condition| condition.accepts(&value(&condition.dimension.0)));
            let key = (
                by.iter().map(|dimension| value(&dimension.0)).collect::<Vec<_>>(),
                value("browser"),
            );
            (Rc::<str>::from(value(SCREEN)), is_kept.then_some(key))
        };
        let places: Vec<_> = evidence.contexts.iter().map(place).collect();
        for run in evidence.samples.chunk_by(|a, b| (a.gauge, a.context) == (b.gauge, b.context)) {
            let (screen, key) = &places[run[0].context];
            // Visits are counted before filtering, since a screen that is left out still ends one.
            let (last_screen, visit) = visits.entry(run[0].gauge).or_default();
            if last_screen != screen {
                (*last_screen, *visit) = (screen.clone(), *visit + 1);
            }
            let Some(key) = key else { continue };
            let session = parts.entry(key.clone()).or_insert_with(|| Session {
                window: Attachment { json: String::new(), ..window.clone() },
                ..Session::default()
            });
            session.heap_limit = evidence.heap_limit.or(session.heap_limit);
            session.is_frozen |= evidence.is_frozen;
            let points = run.iter().map(|at| Point {
                ms: at.ms,
                value: at.value,
                screen: screen.clone(),
                visit: *visit,
            });
            session.series.entry(run[0].gauge).or_default().extend(points);
        }
    }
    parts
}

fn value_of(dimension: &str, window: &Attachment, context: &Labels) -> String {
    context.get(dimension).cloned().unwrap_or_else(|| window.value(dimension))
}

fn readings<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<Reading> {
    let reading = |point: &Point| Reading {
        hours: point.ms / HOUR_MS as f64,
        mb: point.value / BYTES_PER_MB,
    };
    points.into_iter().map(reading).collect()
}

/// The readings of each visit among one screen's `points`.
fn visits(points: &[&Point]) -> Vec<Vec<Reading>> {
    points
        .chunk_by(|a, b| a.visit == b.visit)
        .map(|visit| readings(visit.iter().copied()))
        .collect()
}

impl Session {
    pub fn points(&self, gauge: Gauge) -> &[Point] {
        self.series.get(&gauge).map_or(&[], Vec::as_slice)
    }

    pub fn floor_mb(&self, source: Source) -> Option<f64> {
        floor::level(&readings(self.points(Gauge::Used(source))))
    }

    /// The readings of each screen. A move to a heavier screen is no leak, so a floor is only
    /// followed within one.
    pub fn screens(&self, source: Source) -> BTreeMap<&str, Vec<&Point>> {
        let mut screens = BTreeMap::<_, Vec<_>>::new();
        for point in self.points(Gauge::Used(source)) {
            screens.entry(&*point.screen).or_default().push(point);
        }
        screens
    }

    /// How the floor rose over the session, on whichever screen the memory was lost.
    pub fn overall(&self, source: Source) -> leaks::Session {
        let mut judged = leaks::Session { cohort: self.window.cohort, ..leaks::Session::default() };
        self.screens(source)
            .values()
            .for_each(|points| judged.add_all_visits(&visits(points), source.is_collected()));
        judged
    }

    /// The time that `points` span within their visits, for all the sessions that this one stands
    /// for.
    pub fn represented_ms<'a>(&self, points: impl IntoIterator<Item = &'a Point>) -> f64 {
        let points: Vec<_> = points.into_iter().collect();
        let steps = points.windows(2).filter(|pair| pair[0].visit == pair[1].visit);
        let stands_for = self.window.one_in as f64 / self.window.sample_rate;
        steps.map(|pair| pair[1].ms - pair[0].ms).sum::<f64>() * stands_for
    }
}

/// How the floor rose while each of `screens` was showing, from their points in one session.
pub fn during_visits<'a>(
    screens: impl IntoIterator<Item = &'a Vec<&'a Point>>,
    source: Source,
) -> leaks::Session {
    let mut judged = leaks::Session::default();
    screens
        .into_iter()
        .for_each(|points| judged.add_each_visit(&visits(points), source.is_collected()));
    judged
}
