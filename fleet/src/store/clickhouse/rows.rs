//! Turns a record into rows of `slices`.

use super::binary::{Encode, encode_array};
use super::sql::LABEL_COLUMNS;
use crate::model::dimensions::age_band;
use crate::model::group::LagTimes;
use crate::model::histogram::wire::write_varint;
use crate::model::histogram::{Histogram, bucket_of};
use crate::model::record::{Record, RecordSlice, evidence_by_plugin, is_synthetic, session_hash};
use crate::model::signal::Signal;
use anyhow::Result;

/// A summary's `session` and `seq`, as 128 bits. Stores keep it, so it never changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub id: u64,
    pub session_hash: u64,
}

impl Identity {
    pub fn of(record: &Record) -> Self {
        // The complement, since a seed of 0 would give the session's hash again.
        let id =
            xxhash_rust::xxh3::xxh3_64_with_seed(record.session.as_bytes(), !(record.seq as u64));
        Self { id, session_hash: session_hash(&record.session) }
    }
}

pub fn append(
    record: &Record,
    identity: Identity,
    family: &str,
    bytes: &mut Vec<u8>,
) -> Result<()> {
    let hour = crate::model::time::hour(record.time_ms);
    let is_synthetic = is_synthetic(&record.labels);
    // A summary without slices still has its evidence.
    let placeholder = [RecordSlice::default()];
    let slices = if record.slices.is_empty() { &placeholder[..] } else { &record.slices };
    for (index, slice) in slices.iter().enumerate() {
        // What belongs to the whole window is in its first row only, so that it counts once.
        let (errors, evidence) =
            if index == 0 { (record.errors, split_evidence(record)) } else { Default::default() };
        // The copy that waited least on its way has the earliest and truest time.
        let precedence = i64::MAX.abs_diff(record.time_ms);
        (identity.session_hash, identity.id, u8::try_from(index)?, precedence, record.time_ms)
            .encode(bytes);
        (record.session.as_str(), record.seq, hour.as_str(), record.duration_ms).encode(bytes);
        let step = record.clock_step_micros;
        (record.sample_interval_ms, record.sample_rate, step, bucket_of(step)).encode(bytes);
        bytes.extend(
            [record.is_sessionless, record.is_unclean, is_synthetic, record.slices.is_empty()]
                .map(u8::from),
        );
        (errors, bucket_of(errors.unwrap_or(0))).encode(bytes);
        let dropped = &record.dropped;
        (dropped.hidden, dropped.gap, dropped.gap_ms, dropped.summaries).encode(bytes);

        let none = Histogram::default();
        let histogram = |wanted| {
            slice.signals.iter().find(|(signal, _)| *signal == wanted).map_or(&none, |own| &own.1)
        };
        let lag = LagTimes::of(
            histogram(Signal::Lag).as_slice(),
            record.sample_interval_ms.into(),
            record.sample_rate,
        );
        (slice.active_ms, lag.observed_ms, lag.busy_ms, lag.hang_ms, lag.represented_ms)
            .encode(bytes);

        append_map(evidence.iter().map(|(name, json)| (name.as_str(), *json)), bytes);
        append_map(slice.context.iter().map(as_text), bytes);
        append_map(record.labels.iter().map(as_text).filter(|(name, _)| !has_column(name)), bytes);
        for name in LABEL_COLUMNS {
            record.labels.get(name).map_or("", String::as_str).encode(bytes);
        }
        for signal in Signal::ALL {
            let (histogram, weight) =
                (histogram(signal), signal.sample_weight(record.sample_interval_ms));
            sample_count(histogram, weight)?.encode(bytes);
            append_buckets(histogram, bytes);
            append_weights(histogram, weight, bytes);
        }
        (record.cohort, record.age_ms, age_band(record.age_ms), family).encode(bytes);
        append_timings(slice, bytes)?;
    }
    Ok(())
}

fn has_column(label: &str) -> bool {
    label == "family" || LABEL_COLUMNS.contains(&label)
}

fn sample_count(histogram: &Histogram, weight: u64) -> Result<u32> {
    // The limits of a summary keep this under 2^32, and so each of the weights too.
    u32::try_from(histogram.total().saturating_mul(weight))?;
    Ok(histogram.total() as u32)
}

fn append_buckets(histogram: &Histogram, bytes: &mut Vec<u8>) {
    encode_array(histogram.as_slice().iter().map(|(bucket, _)| *bucket), bytes);
}

fn append_weights(histogram: &Histogram, weight: u64, bytes: &mut Vec<u8>) {
    encode_array(histogram.as_slice().iter().map(|(_, count)| (count * weight) as u32), bytes);
}

/// Four arrays, with an element for each timing.
fn append_timings(slice: &RecordSlice, bytes: &mut Vec<u8>) -> Result<()> {
    let timings: Vec<_> = slice.signals.iter().filter(|(signal, _)| signal.is_timing()).collect();
    encode_array(timings.iter().map(|(signal, _)| signal.name()), bytes);
    let counts = timings.iter().map(|(_, histogram)| sample_count(histogram, 1));
    encode_array(counts.collect::<Result<Vec<_>>>()?.into_iter(), bytes);
    write_varint(bytes, timings.len() as u64);
    timings.iter().for_each(|(_, histogram)| append_buckets(histogram, bytes));
    write_varint(bytes, timings.len() as u64);
    timings.iter().for_each(|(_, histogram)| append_weights(histogram, 1, bytes));
    Ok(())
}

fn as_text<'a>((name, value): (&'a String, &'a String)) -> (&'a str, &'a str) {
    (name, value)
}

/// Old servers have no `Map`, so it is an array of names and one of values.
fn append_map<'a>(entries: impl Iterator<Item = (&'a str, &'a str)> + Clone, bytes: &mut Vec<u8>) {
    encode_array(entries.clone().map(|(name, _)| name), bytes);
    encode_array(entries.map(|(_, value)| value), bytes);
}

/// By plugin. Evidence that is not an object is kept whole, under no name.
fn split_evidence(record: &Record) -> Vec<(String, &str)> {
    let Some(json) = &record.evidence else { return Vec::new() };
    match evidence_by_plugin(json) {
        Some(plugins) => plugins.into_iter().map(|(name, json)| (name, json.get())).collect(),
        None => vec![(String::new(), json)],
    }
}
