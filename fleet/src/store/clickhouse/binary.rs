//! ClickHouse's `RowBinary` format, for the few types in use. The `clickhouse` crate needs a newer
//! server than Debian's.

use crate::model::histogram::wire::{read_varint, write_varint};
use anyhow::{Context, Result};

const CUT_SHORT: &str = "ClickHouse's answer ends inside a row";

/// A value that can be sent.
pub trait Encode {
    fn encode(&self, bytes: &mut Vec<u8>);
}

/// A value that can be taken off the front of an answer.
pub trait Decode: Sized {
    fn decode(bytes: &mut &[u8]) -> Result<Self>;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Encode for $number {
            fn encode(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }

        impl Decode for $number {
            fn decode(bytes: &mut &[u8]) -> Result<Self> {
                let (own, rest) = bytes.split_first_chunk().context(CUT_SHORT)?;
                *bytes = rest;
                Ok(Self::from_le_bytes(*own))
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, i32, i64, f64);

/// A tuple is that many columns.
macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Encode),*> Encode for ($($part,)*) {
            fn encode(&self, bytes: &mut Vec<u8>) {
                $(self.$index.encode(bytes);)*
            }
        }

        impl<$($part: Decode),*> Decode for ($($part,)*) {
            fn decode(bytes: &mut &[u8]) -> Result<Self> {
                Ok(($($part::decode(bytes)?,)*))
            }
        }
    )*};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));

impl Encode for &[u8] {
    fn encode(&self, bytes: &mut Vec<u8>) {
        write_varint(bytes, self.len() as u64);
        bytes.extend(*self);
    }
}

impl Encode for &str {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.as_bytes().encode(bytes);
    }
}

/// Two columns: a flag, and a value that counts if the flag is set.
impl<T: Encode + Default + Copy> Encode for Option<T> {
    fn encode(&self, bytes: &mut Vec<u8>) {
        (u8::from(self.is_some()), self.unwrap_or_default()).encode(bytes);
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(bytes: &mut &[u8]) -> Result<Self> {
        let (is_set, value): (u8, T) = Decode::decode(bytes)?;
        Ok((is_set > 0).then_some(value))
    }
}

/// Takes the length of a string or an array.
pub fn take_length(bytes: &mut &[u8]) -> Result<usize> {
    Ok(read_varint(bytes).context(CUT_SHORT)? as usize)
}

pub fn take_bytes<'a>(bytes: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    bytes.split_off(..length).context(CUT_SHORT)
}

pub fn take_str<'a>(bytes: &mut &'a [u8]) -> Result<&'a str> {
    let length = take_length(bytes)?;
    Ok(std::str::from_utf8(take_bytes(bytes, length)?)?)
}

/// Takes an array of numbers that have `N` bytes each.
pub fn take_numbers<'a, const N: usize>(bytes: &mut &'a [u8]) -> Result<&'a [[u8; N]]> {
    let length = take_length(bytes)?.saturating_mul(N);
    Ok(take_bytes(bytes, length)?.as_chunks().0)
}

impl Decode for String {
    fn decode(bytes: &mut &[u8]) -> Result<Self> {
        take_str(bytes).map(String::from)
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(bytes: &mut &[u8]) -> Result<Self> {
        (0..take_length(bytes)?).map(|_| T::decode(bytes)).collect()
    }
}

/// Appends an `Array` column.
pub fn encode_array<T: Encode>(items: impl Iterator<Item = T> + Clone, bytes: &mut Vec<u8>) {
    write_varint(bytes, items.clone().count() as u64);
    items.for_each(|item| item.encode(bytes));
}
