//! Turns rows into a block.

use super::columns::{self, BLOCK_ROWS, Columns, Dictionary, SliceRow, WindowRow};
use super::totals::{self, TotalsBuilder};
use crate::model::dimensions::{Families, age_band};
use crate::model::group::LagTimes;
use crate::model::record::{Record, evidence_by_plugin, is_synthetic, session_hash};
use crate::model::signal::Signal;
use crate::model::time::{self, HOUR_MS};
use crate::store::sqlite::histograms::{SliceCounts, jackknife_group_of};
use crate::store::sqlite::label_sets::label_set;
use crate::store::sqlite::records;
use crate::store::sqlite::slices::{self, DAMAGED, Samples};
use anyhow::{Context, Result};
use rusqlite::{Connection, Row};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

/// Ends a block of unusually large summaries early.
const BLOCK_BYTES: usize = 8_000_000;

/// The columns of a run of rows.
pub struct Built {
    pub last_row: i64,
    pub times_ms: RangeInclusive<i64>,
    pub columns: Columns,
}

/// A block of the first rows among `rowids`, if there are any.
pub fn build(db: &Connection, rowids: &RangeInclusive<i64>) -> Result<Option<Built>> {
    let mut select = db.prepare_cached(
        "SELECT *, rowid FROM summaries WHERE rowid BETWEEN ?1 AND ?2 ORDER BY rowid",
    )?;
    let mut rows = select.query([rowids.start(), rowids.end()])?;
    let mut builder = Builder::default();
    let (mut last_row, mut first_ms, mut last_ms) = (None, i64::MAX, i64::MIN);
    while builder.window_count < BLOCK_ROWS
        && builder.rough_bytes < BLOCK_BYTES
        && let Some(row) = rows.next()?
    {
        let window = builder.add(db, row)?;
        last_row = Some(window.rowid);
        (first_ms, last_ms) = (first_ms.min(window.time_ms), last_ms.max(window.time_ms));
    }
    let times_ms = first_ms..=last_ms;
    last_row
        .map(|last_row| Ok(Built { last_row, times_ms, columns: builder.finish()? }))
        .transpose()
}

#[derive(Default)]
struct DictionaryBuilder {
    values: Vec<String>,
    known: HashMap<String, u16>,
    codes: Vec<u16>,
}

/// A dictionary's position, and a value's code in it.
type Cell = (usize, u16);

#[derive(Default)]
struct Dictionaries {
    positions: HashMap<String, usize>,
    all: Vec<DictionaryBuilder>,
}

impl Dictionaries {
    fn cell(&mut self, dimension: &str, value: &str) -> Cell {
        let position = self.positions.get(dimension).copied().unwrap_or_else(|| {
            self.positions.insert(dimension.into(), self.all.len());
            self.all.push(DictionaryBuilder::default());
            self.all.len() - 1
        });
        let DictionaryBuilder { values, known, .. } = &mut self.all[position];
        let code = known.get(value).copied().or(value.is_empty().then_some(0));
        let code = code.unwrap_or_else(|| {
            values.push(value.into());
            // There are no more values than rows.
            known.insert(value.into(), values.len() as u16);
            values.len() as u16
        });
        (position, code)
    }

    /// Of a window whose values were set.
    fn code(&self, dimension: &str, window: usize) -> u16 {
        let codes = self.positions.get(dimension).map(|position| &self.all[*position].codes);
        codes.and_then(|codes| codes.get(window)).copied().unwrap_or(0)
    }

    fn set(&mut self, window: usize, cells: &[Cell]) {
        for &(position, code) in cells {
            let codes = &mut self.all[position].codes;
            codes.resize(window, 0);
            codes.push(code);
        }
    }
}

#[derive(Default)]
struct Builder {
    window_count: usize,
    slice_count: usize,
    rough_bytes: usize,
    windows: Vec<u8>,
    slices: Vec<u8>,
    signals: BTreeMap<Signal, Vec<u8>>,
    evidence: BTreeMap<String, Vec<u8>>,
    totals: TotalsBuilder,
    dictionaries: Dictionaries,
    /// The cells of each set of labels, and whether it marks made-up data.
    label_sets: FxHashMap<i64, (Vec<Cell>, bool)>,
    hours: FxHashMap<i64, [Cell; 2]>,
    families: Families,
    buckets: Vec<(u16, u64)>,
}

impl Builder {
    fn add(&mut self, db: &Connection, row: &Row) -> Result<WindowRow> {
        let (record, label_set) = (records::outline(row)?, row.get(records::LABEL_SET)?);
        let first_slice = self.slice_count;
        let is_synthetic = self.add_labels(db, label_set)?;
        self.add_derived(&record);
        self.add_slices(&record, row.get_ref(records::SLICES)?.as_blob()?).context(DAMAGED)?;
        self.add_evidence(&record);
        let window = WindowRow {
            rowid: row.get(row.as_ref().column_count() - 1)?,
            label_set,
            session: session_hash(&record.session),
            seq: record.seq,
            time_ms: record.time_ms,
            duration_ms: record.duration_ms,
            sample_interval_ms: record.sample_interval_ms,
            sample_rate: record.sample_rate,
            clock_step_micros: record.clock_step_micros,
            is_sessionless: record.is_sessionless,
            is_unclean: record.is_unclean,
            is_synthetic,
            cohort: record.cohort,
            age_ms: record.age_ms,
            errors: record.errors,
            dropped: record.dropped,
            slices: first_slice..self.slice_count,
        };
        window.append_to(&mut self.windows);
        self.window_count += 1;
        Ok(window)
    }

    /// Returns whether they mark the summary as made up.
    fn add_labels(&mut self, db: &Connection, id: i64) -> Result<bool> {
        if !self.label_sets.contains_key(&id) {
            let mut labels = label_set(db, id)?;
            self.families.add_to(&mut labels);
            labels.retain(|name, _| !columns::DERIVED.contains(&name.as_str()));
            let before = self.dictionaries.all.len();
            let cells = labels.iter().map(|(name, value)| self.dictionaries.cell(name, value));
            self.label_sets.insert(id, (cells.collect(), is_synthetic(&labels)));
            self.rough_bytes += labels.values().map(String::len).sum::<usize>()
                + (self.dictionaries.all.len() - before) * BLOCK_ROWS * size_of::<u16>();
        }
        let (cells, is_synthetic) = &self.label_sets[&id];
        self.dictionaries.set(self.window_count, cells);
        Ok(*is_synthetic)
    }

    fn add_derived(&mut self, record: &Record) {
        let (dictionaries, time_ms) = (&mut self.dictionaries, record.time_ms);
        let [day, hour] = *self.hours.entry(time_ms.div_euclid(HOUR_MS)).or_insert_with(|| {
            [("day", time::day(time_ms)), ("hour", time::hour(time_ms))]
                .map(|(name, value)| dictionaries.cell(name, &value))
        });
        let session = if record.is_sessionless { "" } else { &record.session };
        let session = dictionaries.cell("session", session);
        let age = dictionaries.cell("age", age_band(record.age_ms));
        dictionaries.set(self.window_count, &[day, hour, session, age]);
    }

    fn add_evidence(&mut self, record: &Record) {
        let Some(json) = &record.evidence else { return };
        for (plugin, json) in evidence_by_plugin(json).unwrap_or_default() {
            self.rough_bytes += plugin.len() + size_of::<Vec<u8>>();
            let column = self.evidence.entry(plugin).or_default();
            columns::append_evidence_length(column, self.window_count, json.get().len());
        }
    }

    /// `None` if they are damaged.
    fn add_slices(&mut self, record: &Record, mut blob: &[u8]) -> Option<()> {
        self.rough_bytes += blob.len();
        let total = totals::DIMENSIONS.map(|name| self.dictionaries.code(name, self.window_count));
        self.totals.add_window(total, self.window_count);
        let session = session_hash(&record.session);
        let jackknife_group = jackknife_group_of(record.is_sessionless, record.cohort, session);
        if blob.is_empty() {
            self.add_slice(&SliceRow { context: columns::NO_SLICES, ..SliceRow::default() });
        }
        while !blob.is_empty() {
            let mut stored = slices::take(&mut blob)?;
            let mut lag = LagTimes::default();
            while !stored.signals.is_empty() {
                let (signal, counts) = slices::take_signal(&mut stored.signals)?;
                self.buckets.clear();
                slices::for_each_bucket(counts, |bucket, count| {
                    self.buckets.push((bucket, count))
                })?;
                let count = self.buckets.iter().map(|(_, count)| count).sum();
                let samples = Samples { count, counts };
                samples.append_to(self.signals.entry(signal).or_default(), self.slice_count);
                if signal == Signal::Lag {
                    let (weight, context) = (record.sample_interval_ms, stored.context);
                    lag = LagTimes::of(&self.buckets, weight.into(), record.sample_rate);
                    let slice = SliceCounts { samples, weight, jackknife_group, context };
                    self.totals.add_slice(total, &slice).ok()?;
                }
            }
            self.add_slice(&SliceRow { context: stored.context, active_ms: stored.active_ms, lag });
        }
        Some(())
    }

    fn add_slice(&mut self, slice: &SliceRow) {
        slice.append_to(&mut self.slices);
        self.slice_count += 1;
    }

    fn finish(self) -> Result<Columns> {
        let mut all = Columns::new();
        all.insert(columns::WINDOWS.into(), self.windows);
        all.insert(columns::SLICES.into(), self.slices);
        all.insert(columns::TOTALS.into(), self.totals.finish()?);
        for (name, position) in self.dictionaries.positions {
            let DictionaryBuilder { values, codes, .. } = &self.dictionaries.all[position];
            all.insert(columns::dimension_column(&name), Dictionary::encode(values, codes));
        }
        for (signal, bytes) in self.signals {
            all.insert(columns::signal_column(&signal), bytes);
        }
        for (plugin, bytes) in self.evidence {
            all.insert(columns::evidence_column(&plugin), bytes);
        }
        Ok(all)
    }
}
