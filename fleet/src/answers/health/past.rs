//! Compares a population with its own past, to tell "always slow" from "became slow".

use super::loader::{Sampled, loader};
use crate::answers::table::alike_dimensions;
use crate::model::query::Filter;
use crate::model::signal::Signal;
use crate::model::time::DAY_MS;
use crate::stats::changes::{Factor, best_period};
use crate::stats::comparison::{Alike, Figure, Held, Sample, Shift};
use crate::stats::significance::LeastEffect;
use crate::stats::table::{Measure, Row};
use crate::store::Store;
use anyhow::Result;

/// How far the past reaches before a filter's `since`.
const PAST_MS: i64 = 28 * DAY_MS;
/// The dimensions in which the same sets had other values in the past.
const CHANGING: [&str; 8] =
    ["version", "build", "firmware", "browser", "tier", "session", "day", "hour"];
/// The chance of telling a step where there is none.
const FALSE_ALARM_RATE: f64 = 0.01;
const MEASURES: [Measure; 2] = [Measure::Latency(Signal::Lag), Measure::Latency(Signal::Cpu)];

/// What became of one signal.
#[derive(Debug)]
pub enum History {
    /// There are too few days or sessions.
    Unknown,
    /// No lasting change was seen from this day on, in days since 1970.
    SteadySince(u32),
    /// It changed, and has not changed back.
    Changed(Step),
}

/// A lasting change.
#[derive(Debug)]
pub struct Step {
    /// Its first day, in days since 1970.
    pub day: u32,
    /// The first figure that changed.
    pub shift: Shift,
}

impl History {
    /// The change, if there is one.
    pub fn step(&self) -> Option<&Step> {
        if let Self::Changed(step) = self { Some(step) } else { None }
    }
}

impl Step {
    /// Whether it is for the worse.
    pub fn is_slower(&self) -> bool {
        self.shift.after > self.shift.before
    }
}

/// The day that best divides `sample` in two, with the number of periods that it was chosen from,
/// and what to hold constant.
fn best_step(sample: &Sample) -> Option<(u32, usize, Held)> {
    let best = |held| best_period(sample, held, 0..sample.figures.len());
    match best(Held::default())? {
        (Factor::Step(day), chances) => Some((day, chances, Held::default())),
        // A bad spell that is over may stand out more than a lasting change.
        (incident, _) => match best(incident.held())? {
            (Factor::Step(day), chances) => Some((day, chances, incident.held())),
            _ => None,
        },
    }
}

fn history(sample: &Sample) -> History {
    let lasting = |(day, chances, held): (u32, usize, Held)| {
        let factor = Factor::Step(day);
        factor.tests(sample, held).into_iter().flatten().next()?;
        let limit = FALSE_ALARM_RATE / (chances * sample.figures.len()) as f64;
        let shifts = sample.shifts(&factor.matched(sample, held), LeastEffect::of(sample.measure));
        let is_found = |shift: &Shift| shift.is_found(1.0, limit) || shift.is_found(-1.0, limit);
        shifts.into_iter().find(is_found).map(|shift| Step { day, shift })
    };
    if let Some(step) = best_step(sample).and_then(lasting) {
        return History::Changed(step);
    }
    // Steady means that its two halves could be compared, and not only that nothing was found.
    let mut days: Vec<_> = sample.rows.iter().map(|row| row.day()).collect();
    days.sort_unstable();
    let Some(middle) = days.get(days.len() / 2) else { return History::Unknown };
    let tests = Factor::Step(*middle).tests(sample, Held::default());
    if tests.iter().any(Option::is_some) { History::SteadySince(days[0]) } else { History::Unknown }
}

/// The histories of `lag` and of `cpu`, in what `filter` accepts and on the same sets before that.
pub fn compare(store: &dyn Store, filter: &Filter) -> Result<Sampled<[History; 2]>> {
    let contexts = alike_dimensions(&[], &store.label_names()?)?;
    let mut loaded = loader(&MEASURES, &contexts).read_side(store, filter, true)?;
    let mut past = filter.clone();
    past.since_ms = filter.since_ms.map(|since_ms| since_ms.saturating_sub(PAST_MS));
    past.conditions.retain(|condition| !CHANGING.contains(&condition.dimension.0.as_str()));
    if past.since_ms.is_some() || past.conditions.len() < filter.conditions.len() {
        loaded = loaded.read_side(store, &past, false)?;
    }
    let table = loaded.finish();
    let catalog = &table.catalog;
    let figures = [
        vec![Figure::BusyShare, Figure::HangRate, Figure::Percentile(0.9)],
        vec![Figure::Percentile(0.5)],
    ];
    let value = [0, 1].map(|index| {
        let (measure, all) = (MEASURES[index], &table.series[index].rows);
        let is_chosen = |row: &&Row| catalog.device(row.device).is_candidate;
        let first_hour = all.iter().filter(is_chosen).map(|row| row.hour).min().unwrap_or(0);
        let rows = all.iter().filter(|row| is_chosen(row) || row.hour < first_hour).collect();
        let alike = Alike::new(catalog, measure, &contexts);
        history(&Sample::new(catalog, measure, &alike, rows, figures[index].clone()))
    });
    Ok(Sampled { value, one_in: table.one_in })
}
