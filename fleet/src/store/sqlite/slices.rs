//! The `slices` column of a summary's row. All numbers are LEB128, and `sized` is a length in
//! bytes followed by that many.
//!
//! ```text
//! slice  = context's label set, active ms, sized(signal*)
//! signal = position in `Signal::ALL`, sized(counts) | 8, sized(timing's name), sized(counts)
//! counts = (distance from the previous bucket, count)*
//! ```

use crate::model::histogram::BUCKETS;
use crate::model::histogram::wire::{read_varint, write_varint};
use crate::model::record::RecordSlice;
use crate::model::signal::Signal;

pub const DAMAGED: &str = "the store has a damaged row";
const TIMING: u64 = 8;

pub fn append(blob: &mut Vec<u8>, context: i64, slice: &RecordSlice) {
    let (mut signals, mut counts) = (Vec::with_capacity(1024), Vec::with_capacity(1024));
    for (signal, histogram) in &slice.signals {
        match Signal::ALL.iter().position(|built_in| built_in == signal) {
            Some(position) => write_varint(&mut signals, position as u64),
            None => {
                write_varint(&mut signals, TIMING);
                append_sized(&mut signals, signal.name().as_bytes());
            }
        }
        counts.clear();
        append_counts(&mut counts, histogram.buckets());
        append_sized(&mut signals, &counts);
    }
    write_varint(blob, context as u64);
    write_varint(blob, slice.active_ms);
    append_sized(blob, &signals);
}

/// `buckets` must ascend.
pub fn append_counts(bytes: &mut Vec<u8>, buckets: impl Iterator<Item = (u16, u64)>) {
    let mut previous = 0;
    for (bucket, count) in buckets {
        write_varint(bytes, u64::from(bucket - previous));
        write_varint(bytes, count);
        previous = bucket;
    }
}

/// Visits each bucket of `counts` with its count. `None` if they are damaged.
#[inline]
pub fn for_each_bucket(mut counts: &[u8], mut visit: impl FnMut(u16, u64)) -> Option<()> {
    let mut bucket = 0u64;
    loop {
        let (distance, count) = match *counts {
            [] => return Some(()),
            // Nearly all pairs are two bytes, and a scan reads hundreds of millions.
            [distance, count, ..] if (distance | count) < 0x80 => {
                counts = &counts[2..];
                (distance.into(), count.into())
            }
            _ => (read_varint(&mut counts)?, read_varint(&mut counts)?),
        };
        bucket = bucket.checked_add(distance).filter(|bucket| *bucket < BUCKETS as u64)?;
        visit(bucket as u16, count);
    }
}

pub fn append_sized(blob: &mut Vec<u8>, part: &[u8]) {
    write_varint(blob, part.len() as u64);
    blob.extend_from_slice(part);
}

pub fn take_sized<'a>(blob: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = read_varint(blob)? as usize;
    blob.split_off(..length)
}

/// One signal in one slice.
#[derive(Clone, Copy)]
pub struct Samples<'a> {
    pub count: u64,
    /// For [`for_each_bucket`].
    pub counts: &'a [u8],
}

pub struct StoredSlice<'a> {
    pub context: i64,
    pub active_ms: u64,
    /// For [`take_signal`].
    pub signals: &'a [u8],
}

/// Takes the next slice off the front of `blob`. `None` if it is damaged.
pub fn take<'a>(blob: &mut &'a [u8]) -> Option<StoredSlice<'a>> {
    let context = read_varint(blob)? as i64;
    let active_ms = read_varint(blob)?;
    Some(StoredSlice { context, active_ms, signals: take_sized(blob)? })
}

/// Takes the next signal and its counts off the front of `signals`. `None` if it is damaged.
pub fn take_signal<'a>(signals: &mut &'a [u8]) -> Option<(Signal, &'a [u8])> {
    let signal = match read_varint(signals)? {
        TIMING => Signal::from_name(std::str::from_utf8(take_sized(signals)?).ok()?)?,
        position => *Signal::ALL.get(position as usize)?,
    };
    Some((signal, take_sized(signals)?))
}
