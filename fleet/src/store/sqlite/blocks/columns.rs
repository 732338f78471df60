//! A block's columns, and the form of each. A change to any needs a migration that empties
//! `blocks`, and so does a change to the age bands or the family rules.
//!
//! | Name | Holds |
//! |---|---|
//! | `windows` | A [`WindowRow`] for each summary |
//! | `slices` | A [`SliceRow`] for each slice of each |
//! | `label:NAME`, `derived:NAME` | A [`Dictionary`] of one dimension |
//! | `signal:NAME` | The slices that have the signal, each with its samples and its counts |
//! | `totals` | Sums of `lag`: see `totals.rs` |
//! | `evidence:PLUGIN` | The summaries that have the plugin's evidence, each with its length |

use super::totals::{self, Total};
use crate::model::group::LagTimes;
use crate::model::histogram::wire::{read_varint, write_varint};
use crate::model::query::Dimension;
use crate::model::signal::Signal;
use crate::store::sqlite::slices::{DAMAGED, Samples, append_sized, take_sized};
use anyhow::{Context, Result};
use loopscope_summary::Dropped;
use std::collections::BTreeMap;
use std::ops::Range;

/// Few enough that the rows which are in no block yet cost a query some milliseconds.
pub const BLOCK_ROWS: usize = 4096;

pub const WINDOWS: &str = "windows";
pub const SLICES: &str = "slices";
pub const TOTALS: &str = "totals";
/// The dimensions that are not labels.
pub const DERIVED: [&str; 4] = ["session", "day", "hour", "age"];
/// The context of the one slice that stands in for a summary that has none. No set has this id.
pub const NO_SLICES: i64 = 0;

pub fn dimension_column(name: &str) -> String {
    if DERIVED.contains(&name) { format!("derived:{name}") } else { label_column(name) }
}

pub fn label_column(name: &str) -> String {
    format!("label:{name}")
}

pub fn signal_column(signal: &Signal) -> String {
    format!("signal:{signal}")
}

pub fn evidence_column(plugin: &str) -> String {
    format!("evidence:{plugin}")
}

/// The figures of one summary. Most are as in a record.
pub struct WindowRow {
    pub rowid: i64,
    pub label_set: i64,
    pub session: u64,
    pub seq: i64,
    pub time_ms: i64,
    pub duration_ms: u64,
    pub sample_interval_ms: u32,
    pub sample_rate: f64,
    pub clock_step_micros: u32,
    pub is_sessionless: bool,
    pub is_unclean: bool,
    pub is_synthetic: bool,
    pub cohort: Option<u8>,
    pub age_ms: Option<u64>,
    pub errors: Option<u32>,
    pub dropped: Dropped,
    /// Its positions in the column `slices`. There is at least one.
    pub slices: Range<usize>,
}

#[inline]
fn take_word(bytes: &mut &[u8]) -> Option<u64> {
    let (word, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*word))
}

/// Reads what was written as 0 for none, or else the value plus 1.
#[inline]
fn take_optional(bytes: &mut &[u8]) -> Option<Option<u64>> {
    Some(read_varint(bytes)?.checked_sub(1))
}

impl WindowRow {
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        let words =
            [self.session, self.seq as u64, self.time_ms as u64, self.sample_rate.to_bits()];
        bytes.extend(words.map(u64::to_le_bytes).as_flattened());
        let has_dropped = self.dropped != Dropped::default();
        let flags = [self.is_sessionless, self.is_unclean, self.is_synthetic, has_dropped];
        bytes.push(flags.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(*flag)));
        let optional = |value: Option<u64>| value.map_or(0, |value| value + 1);
        for number in [
            self.rowid as u64,
            self.label_set as u64,
            self.duration_ms,
            self.sample_interval_ms.into(),
            self.clock_step_micros.into(),
            optional(self.cohort.map(u64::from)),
            optional(self.age_ms),
            optional(self.errors.map(u64::from)),
            self.slices.len() as u64,
        ] {
            write_varint(bytes, number);
        }
        if has_dropped {
            let Dropped { hidden, gap, summaries, gap_ms } = self.dropped;
            for count in [hidden, gap, summaries] {
                write_varint(bytes, count.into());
            }
            bytes.extend(gap_ms.to_le_bytes());
        }
    }

    fn take(bytes: &mut &[u8], first_slice: usize) -> Option<Self> {
        let (session, seq) = (take_word(bytes)?, take_word(bytes)? as i64);
        let (time_ms, sample_rate) = (take_word(bytes)? as i64, f64::from_bits(take_word(bytes)?));
        let flags = *bytes.split_off_first()?;
        let [is_sessionless, is_unclean, is_synthetic, has_dropped] =
            [0, 1, 2, 3].map(|bit| flags >> bit & 1 == 1);
        Some(Self {
            session,
            seq,
            time_ms,
            sample_rate,
            is_sessionless,
            is_unclean,
            is_synthetic,
            rowid: read_varint(bytes)? as i64,
            label_set: read_varint(bytes)? as i64,
            duration_ms: read_varint(bytes)?,
            sample_interval_ms: read_varint(bytes)? as u32,
            clock_step_micros: read_varint(bytes)? as u32,
            cohort: take_optional(bytes)?.map(|cohort| cohort as u8),
            age_ms: take_optional(bytes)?,
            errors: take_optional(bytes)?.map(|errors| errors as u32),
            slices: first_slice..first_slice.checked_add(read_varint(bytes)? as usize)?,
            dropped: match has_dropped {
                true => Dropped {
                    hidden: read_varint(bytes)? as u32,
                    gap: read_varint(bytes)? as u32,
                    summaries: read_varint(bytes)? as u32,
                    gap_ms: f64::from_bits(take_word(bytes)?),
                },
                false => Dropped::default(),
            },
        })
    }
}

/// What every query needs of one slice.
#[derive(Default)]
pub struct SliceRow {
    /// The id of a set of labels, or [`NO_SLICES`].
    pub context: i64,
    pub active_ms: u64,
    pub lag: LagTimes,
}

impl SliceRow {
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        let LagTimes { observed_ms, busy_ms, hang_ms, represented_ms } = self.lag;
        let context = self.context as u64;
        for number in [context, self.active_ms, observed_ms, busy_ms, hang_ms, represented_ms] {
            write_varint(bytes, number);
        }
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(Self {
            context: read_varint(bytes)? as i64,
            active_ms: read_varint(bytes)?,
            lag: LagTimes {
                observed_ms: read_varint(bytes)?,
                busy_ms: read_varint(bytes)?,
                hang_ms: read_varint(bytes)?,
                represented_ms: read_varint(bytes)?,
            },
        })
    }
}

/// One dimension's value in each summary: the distinct values, and then two bytes a summary.
pub struct Dictionary<'a> {
    /// The first is the empty one.
    pub values: Vec<&'a str>,
    codes: &'a [[u8; 2]],
}

impl<'a> Dictionary<'a> {
    /// `values` are without the empty one. `codes` can stop after the last summary that has one.
    pub fn encode(values: &[String], codes: &[u16]) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_varint(&mut bytes, values.len() as u64);
        values.iter().for_each(|value| append_sized(&mut bytes, value.as_bytes()));
        bytes.extend(codes.iter().flat_map(|code| code.to_le_bytes()));
        bytes
    }

    fn decode(mut bytes: &'a [u8]) -> Option<Self> {
        let mut values = vec![""];
        let count = if bytes.is_empty() { 0 } else { read_varint(&mut bytes)? };
        for _ in 0..count {
            values.push(std::str::from_utf8(take_sized(&mut bytes)?).ok()?);
        }
        let codes = bytes.as_chunks().0;
        let is_known = |code: &[u8; 2]| usize::from(u16::from_le_bytes(*code)) < values.len();
        codes.iter().all(is_known).then_some(Self { values, codes })
    }

    /// The position in `values` of the value of the summary at position `window`.
    pub fn code(&self, window: usize) -> usize {
        self.codes.get(window).map_or(0, |code| u16::from_le_bytes(*code).into())
    }

    pub fn value(&self, window: usize) -> &'a str {
        self.values[self.code(window)]
    }
}

impl Samples<'_> {
    pub fn append_to(&self, bytes: &mut Vec<u8>, slice: usize) {
        write_varint(bytes, slice as u64);
        write_varint(bytes, self.count);
        append_sized(bytes, self.counts);
    }
}

/// One signal in each slice of a block.
pub struct SampleColumn {
    bytes: Vec<u8>,
    /// For each slice, the number of samples and where their counts are in `bytes`.
    places: Vec<(u64, Range<u32>)>,
}

impl SampleColumn {
    fn decode(bytes: Vec<u8>, slice_count: usize) -> Option<Self> {
        let (mut places, mut rest) = (vec![(0, 0..0); slice_count], &bytes[..]);
        while !rest.is_empty() {
            let place = places.get_mut(read_varint(&mut rest)? as usize)?;
            let (count, length) = (read_varint(&mut rest)?, take_sized(&mut rest)?.len());
            let end = bytes.len() - rest.len();
            *place = (count, (end - length) as u32..end as u32);
        }
        Some(Self { bytes, places })
    }

    pub fn get(&self, slice: usize) -> Samples<'_> {
        let (count, place) = &self.places[slice];
        Samples { count: *count, counts: &self.bytes[place.start as usize..place.end as usize] }
    }
}

pub fn append_evidence_length(bytes: &mut Vec<u8>, window: usize, length: usize) {
    write_varint(bytes, window as u64);
    write_varint(bytes, length as u64);
}

/// Columns by name. One that is missing is empty.
pub type Columns = BTreeMap<String, Vec<u8>>;

/// A run of summaries, with the columns that were asked for.
pub struct Block {
    pub windows: Vec<WindowRow>,
    /// Empty unless they were asked for.
    pub slices: Vec<SliceRow>,
    /// Of the signals that were loaded.
    pub samples: BTreeMap<Signal, SampleColumn>,
    pub(super) columns: Columns,
    /// Its last row, if the store has it. Otherwise it was just built, and has all its columns.
    pub(super) stored_as: Option<i64>,
}

impl Block {
    pub fn decode(columns: Columns, stored_as: Option<i64>) -> Result<Self> {
        let (windows, slices, samples) = Default::default();
        let mut block = Self { windows, slices, samples, columns, stored_as };
        let (mut windows, mut slice_count) = (Vec::with_capacity(BLOCK_ROWS), 0);
        let mut bytes = block.column(WINDOWS);
        while !bytes.is_empty() {
            let window = WindowRow::take(&mut bytes, slice_count).context(DAMAGED)?;
            slice_count = window.slices.end;
            windows.push(window);
        }
        let mut slices = Vec::new();
        if let Some(mut bytes) = block.columns.get(SLICES).map(Vec::as_slice) {
            slices.reserve(slice_count.min(bytes.len()));
            for _ in 0..slice_count {
                slices.push(SliceRow::take(&mut bytes).context(DAMAGED)?);
            }
        }
        (block.windows, block.slices) = (windows, slices);
        Ok(block)
    }

    fn column(&self, name: &str) -> &[u8] {
        self.columns.get(name).map_or(&[], Vec::as_slice)
    }

    /// Of a dimension that holds for a whole summary.
    pub fn dictionary(&self, dimension: &Dimension) -> Result<Dictionary<'_>> {
        Dictionary::decode(self.column(&dimension_column(&dimension.0))).context(DAMAGED)
    }

    pub fn label(&self, name: &str) -> Result<Dictionary<'_>> {
        Dictionary::decode(self.column(&label_column(name))).context(DAMAGED)
    }

    pub(super) fn decode_samples(&mut self, signal: Signal) -> Result<()> {
        let bytes = self.columns.remove(&signal_column(&signal)).unwrap_or_default();
        let column = SampleColumn::decode(bytes, self.slices.len()).context(DAMAGED)?;
        self.samples.insert(signal, column);
        Ok(())
    }

    pub fn totals(&self) -> Result<Vec<Total<'_>>> {
        totals::decode(self.column(TOTALS)).context(DAMAGED)
    }

    /// The position of each summary that has evidence of `plugin`, with its length in bytes.
    pub fn evidence_lengths(&self, plugin: &str) -> Result<Vec<(usize, u64)>> {
        let mut bytes = self.column(&evidence_column(plugin));
        let mut lengths = Vec::new();
        while !bytes.is_empty() {
            let window = read_varint(&mut bytes).map(|window| window as usize);
            let window = window.filter(|window| *window < self.windows.len());
            lengths.push(window.zip(read_varint(&mut bytes)).context(DAMAGED)?);
        }
        Ok(lengths)
    }
}
