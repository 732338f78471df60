//! ClickHouse's `RowBinary` format, for the few types in use. The `clickhouse` crate needs a newer server than Debian's.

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

impl Encode for &str {
    fn encode(&self, bytes: &mut Vec<u8>) {
        write_varint(bytes, self.len() as u64);
        bytes.extend(self.as_bytes());
    }
}

impl Decode for String {
    fn decode(bytes: &mut &[u8]) -> Result<Self> {
        let length = read_varint(bytes).context(CUT_SHORT)?;
        Ok(std::str::from_utf8(bytes.split_off(..length as usize).context(CUT_SHORT)?)?.into())
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(bytes: &mut &[u8]) -> Result<Self> {
        (0..read_varint(bytes).context(CUT_SHORT)?).map(|_| T::decode(bytes)).collect()
    }
}

/// Appends an `Array` column.
pub fn encode_array<T: Encode>(items: impl Iterator<Item = T> + Clone, bytes: &mut Vec<u8>) {
    write_varint(bytes, items.clone().count() as u64);
    items.for_each(|item| item.encode(bytes));
}
