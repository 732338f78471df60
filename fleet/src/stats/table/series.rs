//! The rows of one kind of measurement.

use super::catalog::{Catalog, Label, MISSING};
use crate::model::histogram::wire::{read_varint, write_varint};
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

/// What was measured in a row.
#[derive(Clone, Debug)]
pub enum Reading {
    /// So much of [`Row::whole`].
    Part(f32),
    /// A histogram, packed because a large fleet has millions of them. Each bucket has twice its
    /// distance from the last, plus 1 if its count follows. Most counts are 1, and are left out.
    Buckets(Box<[u8]>),
}

impl Reading {
    /// Packs ascending `buckets`, with `scratch` as working space.
    pub fn pack(buckets: &[(u16, u64)], scratch: &mut Vec<u8>) -> Self {
        scratch.clear();
        let mut previous = 0;
        for &(bucket, count) in buckets {
            write_varint(scratch, 2 * u64::from(bucket - previous) + u64::from(count != 1));
            if count != 1 {
                write_varint(scratch, count);
            }
            previous = bucket;
        }
        Self::Buckets(scratch[..].into())
    }

    /// Each bucket with its count, in ascending order.
    pub fn buckets(&self) -> impl Iterator<Item = (u16, u64)> {
        let mut bytes = if let Self::Buckets(bytes) = self { &bytes[..] } else { &[] };
        let mut bucket = 0;
        std::iter::from_fn(move || {
            let step = read_varint(&mut bytes)?;
            bucket += (step / 2) as u16;
            Some((bucket, if step % 2 == 1 { read_varint(&mut bytes)? } else { 1 }))
        })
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
        let counts = halves.into_iter().flatten().chain(self.reading.buckets());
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
    ///
    /// In a test, a session weighs as the square root of its length. Sessions differ so much in
    /// length that a few marathons would otherwise decide it.
    pub fn new(measure: Measure, mut rows: Vec<Row>) -> Self {
        rows.par_sort_unstable_by_key(|row| (row.session, row.hour, row.age));
        rows.dedup_by(|next, row| row.absorb(next));
        rows.shrink_to_fit();
        for session in rows.chunk_by_mut(|a, b| a.session == b.session) {
            let length: f64 = session.iter().map(|row| f64::from(row.whole)).sum();
            session.iter_mut().for_each(|row| row.test_weight = length.sqrt().recip() as f32);
        }
        Self { measure, rows }
    }

    /// Puts the sessions of each family and version next to each other. Reading a large fleet's
    /// populations is then several times quicker.
    pub fn grouped(mut self, catalog: &Catalog) -> Self {
        let labels = [Label::FAMILY, Label::VERSION, Label::MODEL];
        let place =
            |own: &[Row]| (own[0].session, labels.map(|label| own[0].value(catalog, label)));
        let places: FxHashMap<_, _> =
            self.rows.chunk_by(|a, b| a.session == b.session).map(place).collect();
        self.rows.par_sort_by_cached_key(|row| places[&row.session]);
        self
    }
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
