//! Turns a table's rows into records whose identities depend on what the rows mean, not on how they
//! are spelled.
//!
//! A row with a session and a time of day is one event, and is known wherever it turns up again.
//! Other rows can be equal by chance, so they are known only as part of their whole table. Stores
//! keep these hashes: never change them.

use super::columns::unit_of;
use super::moment::{self, Ambiguous, Order};
use super::number::{self, Mark, Unit};
use super::options::Options;
use super::record::{Samples, mix};
use super::role::Role;
use super::table::{Column, Table};
use crate::ingest::import::output::Output;
use crate::ingest::import::progress::Place;
use crate::ingest::import::rows::Header;
use crate::ingest::{add_label, limits::MAX_KEY_CHARS};
use crate::model::text::excerpt;
use crate::model::time::HOUR_MS;
use anyhow::{Context, Result, bail, ensure};
use loopscope_summary::Labels;
use std::collections::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

struct Sample {
    row: usize,
    micros: u32,
    /// How many times it occurred.
    count: u64,
    time_ms: Option<i64>,
}

struct Reader<'a> {
    table: &'a Table,
    options: &'a Options,
    latency: &'a Column,
    mark: Mark,
    unit: Unit,
    count_mark: Mark,
    orders: Vec<Order>,
}

pub fn store(
    table: &Table,
    header: &Header,
    file: usize,
    options: &Options,
    now_ms: i64,
    output: &mut Output,
) -> Result<()> {
    let reader = Reader::new(table, header, options)?;
    let place = |row: usize| Place { file, line: table.lines[row] };
    let mut samples = Vec::with_capacity(table.lines.len());
    let mut has_refusals = table.has_refusals;
    for row in 0..table.lines.len() {
        match reader.sample(row) {
            Ok(Sample { count: 0, .. }) => output.skip(),
            Ok(sample) => samples.push(sample),
            Err(error) if error.is::<Ambiguous>() => bail!("line {}: {error}", table.lines[row]),
            Err(error) => {
                has_refusals = true;
                output.refuse(place(row), error);
            }
        }
        if row.is_multiple_of(4096) {
            output.progress.show();
        }
    }
    ensure!(has_refusals || !samples.is_empty(), "line {}: every count is 0", header.line);
    let clock_step_micros =
        if samples.iter().all(|sample| sample.micros.is_multiple_of(1000)) { 1000 } else { 0 };
    let has_time_of_day =
        samples.iter().any(|sample| sample.time_ms.is_some_and(|ms| ms % 60_000 != 0));
    let is_event = |sample: &Sample| has_time_of_day && !reader.session(sample.row).is_empty();
    if has_refusals && !samples.iter().all(is_event) {
        let advice = "put corrected rows in a file of their own: this one, once changed, would \
            count a second time";
        output.progress.note(file, advice);
    }

    // A sum, so that sorting the rows changes nothing.
    let mut digest = 0u64;
    let mut occurrences = HashMap::<u64, u64>::new();
    let mut groups = HashMap::<u64, (&Sample, Vec<&Sample>)>::new();
    let mut send = |first: &Sample, rows: &[&Sample], identity: u64| {
        let samples = Samples {
            labels: reader.checked_labels(first.row)?,
            session: reader.session(first.row),
            time_ms: first.time_ms.unwrap_or(now_ms),
            clock_step_micros,
            identity,
        };
        let counts = rows.iter().map(|sample| (sample.micros, sample.count));
        samples.store(counts, rows.len() as u64, output)
    };
    for sample in &samples {
        let content = mix(reader.hash(sample.row, !is_event(sample)), sample.micros.into());
        let content = mix(content, sample.time_ms.map_or(0, |ms| ms / 1000) as u64);
        let content = if sample.count == 1 { content } else { mix(content, sample.count) };
        if is_event(sample) {
            let occurrence = occurrences.entry(content).or_default();
            *occurrence += 1;
            send(sample, &[sample], mix(content, *occurrence))?;
        } else {
            digest = digest.wrapping_add(content);
            // No dimension is finer than the hour.
            let key =
                mix(reader.group(sample.row), sample.time_ms.map_or(0, |ms| ms / HOUR_MS) as u64);
            let (first, rows) = groups.entry(key).or_insert((sample, Vec::new()));
            if sample.time_ms < first.time_ms {
                *first = sample;
            }
            rows.push(sample);
        }
    }
    // Groups that differ only in spelling have one hash, so they are numbered.
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(first, _)| first.row);
    for (first, rows) in groups {
        let key =
            mix(reader.spelled_hash(first.row), first.time_ms.map_or(0, |ms| ms / HOUR_MS) as u64);
        let occurrence = occurrences.entry(key).or_default();
        *occurrence += 1;
        send(first, &rows, mix(mix(digest, key), *occurrence))?;
    }
    Ok(())
}

/// Spreadsheets change the case of `true`, the mark in `1402.5` and the end of `2.0` when they
/// save.
fn hash_cell(name: &str, value: &str) -> u64 {
    let value = value.to_lowercase().replace(',', ".");
    let value = value
        .parse::<f64>()
        .ok()
        .filter(|_| value.len() < 16)
        .map_or(value, |number| number.to_string());
    xxh3_64_with_seed(value.as_bytes(), xxh3_64_with_seed(name.as_bytes(), 0))
}

impl<'a> Reader<'a> {
    fn new(table: &'a Table, header: &Header, options: &'a Options) -> Result<Self> {
        let latency = table.column(&Role::Latency).context("there is no column of latencies")?;
        let values = latency.values.iter().map(|(text, line)| (&**text, *line));
        let mark = options
            .decimal
            .map_or_else(|| number::find_mark(values, header.suggests_decimal_comma), Ok)?;
        let unit = options.unit.or(table.unit).or(unit_of(&latency.name)).unwrap_or(Unit::Ms);
        let times = table.column(&Role::Time).into_iter().flat_map(|column| &column.values);
        let orders = match options.date_order {
            Some(order) => vec![order],
            None => moment::find_orders(times.map(|(text, _)| &**text)),
        };
        let counts = table.column(&Role::Count).into_iter().flat_map(|column| &column.values);
        let count_mark = match options.decimal {
            Some(mark) => mark,
            None => number::find_mark_of_counts(counts.map(|(text, line)| (&**text, *line)))?
                .unwrap_or(mark),
        };
        Ok(Self { table, options, latency, mark, unit, count_mark, orders })
    }

    fn cell(&self, role: &Role, row: usize) -> Option<&'a str> {
        self.table.column(role).map(|column| column.text(row))
    }

    fn session(&self, row: usize) -> &'a str {
        self.cell(&Role::Session, row).unwrap_or_default()
    }

    fn sample(&self, row: usize) -> Result<Sample> {
        let unit = match self.cell(&Role::Unit, row).filter(|name| !name.is_empty()) {
            Some(name) => Unit::named(name)
                .with_context(|| format!("\"{}\" is not ns, us, ms or s", excerpt(name)))?,
            None => self.unit,
        };
        let micros = number::parse_micros(self.latency.text(row), self.mark, unit)?;
        let count = self.cell(&Role::Count, row);
        let count = count.map_or(Ok(1), |text| number::parse_count(text, self.count_mark))?;
        let time_ms = self.cell(&Role::Time, row).map(|date| {
            let text = format!("{date} {}", self.cell(&Role::Clock, row).unwrap_or_default());
            moment::parse(text.trim(), &self.orders, self.options.utc_offset.unwrap_or(0))
        });
        let is_short = self.session(row).chars().count() <= MAX_KEY_CHARS;
        ensure!(is_short, "the session is past the limit of {MAX_KEY_CHARS} characters");
        // Only a long value can fail, and copying every row's labels to find out would be slow.
        if self.labels(row).any(|(_, value)| value.len() > crate::ingest::limits::MAX_VALUE_CHARS) {
            self.checked_labels(row)?;
        }
        Ok(Sample { row, micros, count, time_ms: time_ms.transpose()? })
    }

    /// The row's own labels, and those of `--label` that it lacks.
    fn labels(&self, row: usize) -> impl Iterator<Item = (&'a str, &'a str)> {
        let own = self.table.columns.iter().filter_map(move |column| match &column.role {
            Role::Label(name) if !column.text(row).is_empty() => {
                Some((name.as_str(), column.text(row)))
            }
            _ => None,
        });
        let given = self.options.labels.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        own.clone()
            .chain(given.filter(move |(name, _)| own.clone().all(|(other, _)| other != *name)))
    }

    fn checked_labels(&self, row: usize) -> Result<Labels> {
        let mut labels = Labels::new();
        self.labels(row)
            .try_for_each(|(name, value)| add_label(&mut labels, name.into(), value.into()))?;
        Ok(labels)
    }

    /// Equal for rows with exactly the same session and labels.
    fn group(&self, row: usize) -> u64 {
        let texts =
            self.labels(row).flat_map(|(name, value)| [name, value]).chain([self.session(row)]);
        texts.fold(0, |hash, text| xxh3_64_with_seed(text.as_bytes(), hash))
    }

    /// Of the session and labels, in any spelling and any order of columns.
    fn spelled_hash(&self, row: usize) -> u64 {
        let cells = self.labels(row).chain([("session", self.session(row))]);
        cells.map(|(name, value)| hash_cell(name, value)).fold(0, u64::wrapping_add)
    }

    /// Which columns become tags and contexts depends on the rest of the file, so they are no part
    /// of an event.
    fn hash(&self, row: usize, is_part_of_table: bool) -> u64 {
        if is_part_of_table {
            let ids = self.table.columns.iter().filter(|column| column.role == Role::Identifier);
            return ids
                .map(|column| hash_cell("", column.text(row)))
                .fold(self.spelled_hash(row), u64::wrapping_add);
        }
        let built_in = self.labels(row).filter(|(name, _)| !name.contains('.'));
        built_in
            .map(|(name, value)| hash_cell(name, value))
            .fold(hash_cell("", self.session(row)), u64::wrapping_add)
    }
}
