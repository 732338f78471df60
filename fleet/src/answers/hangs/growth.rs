//! Lays the evidence out as one series for each signature, so that any two sides can be compared.

use super::id::Id;
use super::load::Hangs;
use super::past::Past;
use super::stacks::{Name, Stack, Version, label};
use crate::answers::table::row_of_attachment;
use crate::stats::comparison::{Alike, Figure, Matched, Sample, Shift};
use crate::stats::significance::{LEAST_GROUPS, LEAST_SESSIONS, LeastEffect};
use crate::stats::table::{Catalog, Measure, Reading, Row, Series, count_sessions};
use std::collections::BTreeMap;

/// Only the heaviest signatures are compared. Each further one would cost the others power.
const MOST_COMPARED: usize = 100;
/// A function that blocked fewer sessions than this, on both sides together, is too rare to test.
const LEAST_BLOCKED_SESSIONS: u64 = 10;

/// How long one function blocked each session that could have shown it.
pub struct Blocking {
    /// Which.
    pub name: Name,
    /// The newest version in which it occurs.
    pub version: String,
    /// Without the versions in which it could go by another name.
    pub series: Series,
}

/// How one signature differs between two sides.
#[derive(Clone, Copy)]
pub struct Growth {
    /// In blocked seconds an hour.
    pub shift: Shift,
    /// Whether both sides have the sessions for a verdict.
    pub has_enough_sessions: bool,
    /// Whether the function also blocked enough of them.
    pub is_tested: bool,
}

impl Growth {
    /// Of a shift that has passed its test.
    pub fn tested(shift: Shift) -> Self {
        Self { shift, has_enough_sessions: true, is_tested: true }
    }

    /// Negative if the function blocks less.
    pub fn gain(&self) -> f64 {
        self.shift.after - self.shift.before
    }

    /// Whether it matters, either way, and its p-value is within `limit`.
    pub fn is_found(&self, limit: f64) -> bool {
        self.is_tested && self.shift.is_found(self.gain().signum(), limit)
    }
}

impl Blocking {
    /// Compares the two sides that `sides` makes of `rows`, which are some of its own.
    pub fn compare(
        &self,
        catalog: &Catalog,
        rows: Vec<&Row>,
        sides: impl for<'a> Fn(&Sample<'a>) -> Matched<'a>,
    ) -> Option<Growth> {
        let measure = self.series.measure;
        // A few sessions are spread too thinly over the week to be matched by it, and get no test.
        let time_of_week = count_sessions(catalog, rows.iter().copied()) as f64 >= LEAST_SESSIONS;
        let alike = Alike { time_of_week, ..Alike::new(catalog, measure, &[]) };
        let sample = Sample::new(catalog, measure, &alike, rows, vec![Figure::Rate]);
        let matched = sides(&sample);
        let shift = sample.shifts(&matched, LeastEffect::of(measure)).pop()?;
        let sessions = |side: &Vec<&Row>| count_sessions(catalog, side.iter().copied()) as f64;
        let has_enough_sessions = matched.sides.iter().all(|side| sessions(side) >= LEAST_SESSIONS)
            && shift.test.groups.iter().all(|groups| *groups >= LEAST_GROUPS);
        let is_blocked = |row: &&Row| !matches!(row.reading, Reading::Part(0.0));
        let blocked = matched.sides.iter().flatten().copied().filter(is_blocked);
        let is_common = count_sessions(catalog, blocked) >= LEAST_BLOCKED_SESSIONS;
        Some(Growth { shift, has_enough_sessions, is_tested: has_enough_sessions && is_common })
    }
}

impl Hangs {
    /// The heaviest signatures of the chosen version and of those before it.
    pub fn blocking(&self, catalog: &mut Catalog) -> Vec<Blocking> {
        let versions: Vec<_> = self.earlier.iter().chain([&self.chosen]).map(Past::new).collect();
        let mut totals = BTreeMap::<Id, (u64, Option<(&Version, &Stack)>)>::new();
        for Past { version, .. } in &versions {
            for stack in &version.stacks {
                let total = totals.entry(stack.signature).or_default();
                *total = (total.0 + stack.blocked_ms, Some((version, stack)));
            }
        }
        let mut heaviest: Vec<_> = totals.into_values().collect();
        heaviest.sort_by_key(|(blocked_ms, _)| std::cmp::Reverse(*blocked_ms));
        let mut rows_of = |past: &Past| -> Vec<_> {
            past.version.windows.iter().map(|window| row_of_attachment(window, catalog)).collect()
        };
        let windows: Vec<_> = versions.iter().map(&mut rows_of).collect();
        let blocking = |(newest, example): (&Version, &Stack)| {
            let comparable =
                versions.iter().zip(&windows).filter(|(past, _)| past.would_show(example));
            let rows = comparable.flat_map(|(past, rows)| self.rows(past.version, rows, example));
            let series = Series::new(Measure::Blocked, rows.collect());
            Blocking { name: Name::of(example), version: newest.name.clone(), series }
        };
        heaviest
            .into_iter()
            .take(MOST_COMPARED)
            .filter_map(|(_, newest)| newest)
            .map(blocking)
            .collect()
    }

    /// The `windows` of `version`, with the time that the signature of `example` blocked each under
    /// the chosen version's mix of contexts.
    fn rows(&self, version: &Version, windows: &[Row], example: &Stack) -> Vec<Row> {
        let mut blocked_ms = vec![0.0; windows.len()];
        for stack in version.stacks.iter().filter(|stack| stack.signature == example.signature) {
            let model = label(&version.windows[stack.window], "model");
            let factor = self.mix.factor(model, &stack.context, [&version.name, &self.chosen.name]);
            blocked_ms[stack.window] += stack.blocked_ms as f64 * factor;
        }
        let row = |(row, ms): (&Row, f64)| Row { reading: Reading::Part(ms as f32), ..row.clone() };
        windows.iter().zip(blocked_ms).filter(|(row, _)| row.whole > 0.0).map(row).collect()
    }
}
