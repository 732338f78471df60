//! The `slices` column: a summary's histograms in a form that is quick to scan. All numbers are LEB128.
//!
//! ```text
//! slice  = context's label set, active ms, length in bytes, signal*
//! signal = number in `Signal::ALL`, length in bytes, (distance from the previous bucket, count)*
//! ```

use crate::model::histogram::BUCKETS;
use crate::model::histogram::wire::{read_varint, write_varint};
use crate::model::record::RecordSlice;
use crate::model::signal::Signal;

pub fn append(blob: &mut Vec<u8>, context: i64, slice: &RecordSlice) {
    let (mut signals, mut counts) = (Vec::with_capacity(1024), Vec::with_capacity(1024));
    for (signal, histogram) in &slice.signals {
        let mut previous = 0;
        for (bucket, count) in histogram.buckets() {
            write_varint(&mut counts, u64::from(bucket - previous));
            write_varint(&mut counts, count);
            previous = bucket;
        }
        write_varint(
            &mut signals,
            Signal::ALL.iter().position(|each| each == signal).unwrap_or(Signal::ALL.len()) as u64,
        );
        append_sized(&mut signals, &mut counts);
    }
    write_varint(blob, context as u64);
    write_varint(blob, slice.active_ms);
    append_sized(blob, &mut signals);
}

fn append_sized(blob: &mut Vec<u8>, part: &mut Vec<u8>) {
    write_varint(blob, part.len() as u64);
    blob.append(part);
}

fn take_sized<'a>(blob: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = read_varint(blob)? as usize;
    blob.split_off(..length)
}

pub struct StoredSlice<'a> {
    pub context: i64,
    pub active_ms: u64,
    signals: &'a [u8],
}

/// Takes the next slice off the front of `blob`. `None` if it is damaged.
pub fn take<'a>(blob: &mut &'a [u8]) -> Option<StoredSlice<'a>> {
    let context = read_varint(blob)? as i64;
    let active_ms = read_varint(blob)?;
    Some(StoredSlice { context, active_ms, signals: take_sized(blob)? })
}

impl StoredSlice<'_> {
    /// Replaces `buckets` with those of `signal`. `None` if the slice is damaged.
    pub fn read(&self, signal: Signal, buckets: &mut Vec<(u16, u64)>) -> Option<()> {
        buckets.clear();
        let mut signals = self.signals;
        while !signals.is_empty() {
            let (number, mut counts) = (read_varint(&mut signals)?, take_sized(&mut signals)?);
            if Signal::ALL.get(number as usize) == Some(&signal) {
                let mut bucket = 0u64;
                while !counts.is_empty() {
                    bucket = bucket
                        .checked_add(read_varint(&mut counts)?)
                        .filter(|bucket| *bucket < BUCKETS as u64)?;
                    buckets.push((bucket as u16, read_varint(&mut counts)?));
                }
                break;
            }
        }
        Some(())
    }
}
