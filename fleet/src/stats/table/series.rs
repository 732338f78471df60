//! The rows of one kind of measurement.

use super::catalog::{Catalog, Label, MISSING};
use super::reading::Reading;
use crate::model::signal::Signal;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// See [`Row::weights`].
pub const PART_BUCKET: u16 = 1;

/// What a series measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A row has the samples of one context in one window.
    Latency(Signal),
    /// A row is a session, which ended uncleanly or did not.
    Unclean,
    /// A row is a session, which had a long silence or did not.
    Gaps,
    /// A row is a window, which had an uncaught error or did not.
    Errors,
    /// A row is the time that a session was watched, of which one function blocked a part.
    Blocked,
    /// A row is the hours that a session's memory was followed, and the MB by which its floor rose.
    Memory,
}

impl Measure {
    /// What insights and the gate call it, in `signal`.
    pub fn name(&self) -> &str {
        match self {
            Self::Latency(signal) => signal.name(),
            Self::Unclean => "unclean",
            Self::Gaps => "gaps",
            Self::Errors => "errors",
            Self::Blocked => "hangs",
            Self::Memory => "memory",
        }
    }
}

/// One observation.
#[derive(Clone, Debug)]
pub struct Row {
    /// The hash of its session.
    pub session: u64,
    /// Its number in the catalog.
    pub device: u32,
    /// Likewise.
    pub context: u32,
    /// The hours since 1970, UTC.
    pub hour: u32,
    /// The band of its session's age, if that is known.
    pub age: Option<u8>,
    /// Its group in the jackknife.
    pub group: u8,
    /// Its number of samples, or else what `reading` is a part of. Above 0.
    pub whole: f32,
    /// What a unit of `whole` weighs in a figure: the time that it stands for.
    pub weight: f32,
    /// What it weighs in a test. [`Series::new`] sets it.
    pub test_weight: f32,
    /// The viewing time that it stands for, in all sessions whether they measure or not.
    pub represented_ms: f32,
    /// What was measured.
    pub reading: Reading,
}

impl Row {
    /// The days since 1970, UTC.
    pub fn day(&self) -> u32 {
        self.hour / 24
    }

    /// The number of its value of `label`.
    pub fn value(&self, catalog: &Catalog, label: Label) -> u32 {
        catalog.value(label, self.device, self.context)
    }

    /// Adds `other` to it and returns true, if both are parts that no comparison could tell apart.
    fn absorb(&mut self, other: &Self) -> bool {
        let place = |row: &Self| (row.session, row.device, row.context, row.hour, row.age);
        let is_alike = place(self) == place(other);
        match (&mut self.reading, &other.reading) {
            (Reading::Part(part), Reading::Part(more)) if is_alike => *part += more,
            _ => return false,
        }
        self.whole += other.whole;
        self.represented_ms += other.represented_ms;
        true
    }

    /// Its weight in each bucket. A reading that is a part has two: [`PART_BUCKET`] and the rest.
    pub fn weights(&self) -> impl Iterator<Item = (u16, u64)> {
        let halves = match self.reading {
            Reading::Part(part) => {
                Some([(0, (self.whole - part) as u64), (PART_BUCKET, part as u64)])
            }
            Reading::Buckets(_) => None,
        };
        let samples = self.reading.buckets().map(|(bucket, count)| (bucket, count.into()));
        let counts = halves.into_iter().flatten().chain(samples);
        counts.map(|(bucket, count)| (bucket, count * self.weight as u64))
    }
}

/// The rows of one measure, with those of a session next to each other. A selection of them must
/// keep that order.
pub struct Series {
    /// What they measure.
    pub measure: Measure,
    /// A session's rows are in the order of time.
    pub rows: Vec<Row>,
}

impl Series {
    /// Takes `rows` in any order.
    pub fn new(measure: Measure, rows: Vec<Row>) -> Self {
        Self::of_sessions(measure, sessions_by(rows, |_| ()))
    }

    /// Likewise, and puts the sessions of each family and version next to each other. Reading a
    /// large fleet's populations is then several times quicker.
    pub fn grouped(measure: Measure, rows: Vec<Row>, catalog: &Catalog) -> Self {
        Self::of_sessions(measure, sessions_by(rows, |row| catalog.place(row.device)))
    }

    /// In a test, a session weighs as the square root of its length. Sessions differ so much in
    /// length that a few marathons would otherwise decide it.
    fn of_sessions(measure: Measure, mut rows: Vec<Row>) -> Self {
        rows.par_chunk_by_mut(|a, b| a.session == b.session).for_each(|session| {
            session.sort_by_key(|row| (row.hour, row.age));
            let length: f64 = session.iter().map(|row| f64::from(row.whole)).sum();
            session.iter_mut().for_each(|row| row.test_weight = length.sqrt().recip() as f32);
        });
        rows.dedup_by(|next, row| row.absorb(next));
        rows.shrink_to_fit();
        Self { measure, rows }
    }
}

/// `rows` with those of each session together, in the order of the `place` of its first.
fn sessions_by<P: Ord + Copy + Send>(mut rows: Vec<Row>, place: impl Fn(&Row) -> P) -> Vec<Row> {
    // Rows come in runs of one session, which are several times fewer to sort.
    let (mut runs, mut places, mut end) = (Vec::new(), FxHashMap::default(), 0);
    for run in rows.chunk_by(|a, b| a.session == b.session) {
        let place = *places.entry(run[0].session).or_insert_with(|| place(&run[0]));
        runs.push((place, run[0].session, end, end + run.len() as u32));
        end += run.len() as u32;
    }
    drop(places);
    runs.par_sort_unstable();
    let mut targets = vec![0u32; rows.len()];
    for (position, target) in runs.into_iter().flat_map(|(.., start, end)| start..end).zip(0..) {
        targets[position as usize] = target;
    }
    // In place, since the rows are a good part of all memory. Each swap settles one row. Sweeping
    // is quicker than following each cycle, since it moves a run's rows together.
    while !targets.is_sorted() {
        for position in 0..rows.len() {
            let target = targets[position] as usize;
            if target != position {
                rows.swap(position, target);
                targets.swap(position, target);
            }
        }
    }
    rows
}

/// How many sessions `rows` stand for.
pub fn count_sessions<'a>(catalog: &Catalog, rows: impl IntoIterator<Item = &'a Row>) -> u64 {
    let mut previous = None;
    let firsts = rows.into_iter().filter(|row| previous.replace(row.session) != Some(row.session));
    firsts.map(|row| u64::from(catalog.device(row.device).one_in)).sum()
}

/// The viewing time that `rows` stand for.
pub fn represented_ms<'a>(rows: impl IntoIterator<Item = &'a Row>) -> u64 {
    rows.into_iter().map(|row| row.represented_ms as u64).sum()
}

/// The clock step to allow for: the mean over the samples of `rows`.
pub fn clock_step_ms<'a>(catalog: &Catalog, rows: impl IntoIterator<Item = &'a Row>) -> f64 {
    let (mut micros, mut samples) = (0.0, 0.0);
    for row in rows {
        micros += f64::from(catalog.device(row.device).clock_step_micros) * f64::from(row.whole);
        samples += f64::from(row.whole);
    }
    micros / samples.max(1.0) / 1000.0
}

/// The rows of each value of `label`, with those that lack it under [`MISSING`].
pub fn divide_all<'a>(
    catalog: &Catalog,
    rows: &[&'a Row],
    label: Label,
) -> BTreeMap<u32, Vec<&'a Row>> {
    let mut parts = FxHashMap::<_, Vec<_>>::default();
    let is_same = |a: &&Row, b: &&Row| match label {
        Label::Device(_) => a.device == b.device,
        Label::Context(_) => a.context == b.context,
    };
    for same in rows.chunk_by(is_same) {
        parts.entry(same[0].value(catalog, label)).or_default().extend(same);
    }
    parts.into_iter().collect()
}

/// Likewise, without those that lack it.
pub fn divide<'a>(
    catalog: &Catalog,
    rows: &[&'a Row],
    label: Label,
) -> BTreeMap<u32, Vec<&'a Row>> {
    let mut parts = divide_all(catalog, rows, label);
    parts.remove(&MISSING);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::table::{Device, NO_CONTEXT};

    #[test]
    fn sessions_that_interleave_and_change_device_are_each_together_and_in_order() {
        let (mut random, mut catalog) = (fastrand::Rng::with_seed(1), Catalog::new([]));
        let label_count = catalog.device_labels().count();
        let devices = ["a", "b", "c"]
            .map(|value| catalog.add_device(Device::default(), &vec![value; label_count]));
        let row = |hour| Row {
            session: random.u64(..200),
            device: devices[random.usize(..devices.len())],
            context: NO_CONTEXT,
            hour,
            age: None,
            group: 0,
            whole: 1.0,
            weight: 1.0,
            test_weight: 1.0,
            represented_ms: 0.0,
            reading: Reading::Part(0.0),
        };
        let rows: Vec<_> = (0..2000).rev().map(row).collect();
        let mut expected = BTreeMap::<_, Vec<_>>::new();
        for row in rows.iter().rev() {
            expected.entry(row.session).or_default().push((row.hour, row.device));
        }

        let series = Series::grouped(Measure::Errors, rows, &catalog);
        let sessions = series.rows.chunk_by(|a, b| a.session == b.session);
        let places = |own: &[Row]| own.iter().map(|row| (row.hour, row.device)).collect();
        let mut found: Vec<(_, Vec<_>)> =
            sessions.map(|own| (own[0].session, places(own))).collect();
        found.sort();
        assert_eq!(found, Vec::from_iter(expected));
    }
}
