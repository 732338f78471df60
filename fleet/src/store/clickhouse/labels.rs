//! Reads a summary's labels, which are spread over many columns.

use super::binary::{take_bytes, take_length, take_str};
use super::sql::LABEL_COLUMNS;
use anyhow::Result;

/// For `SELECT`. They are most of a row, so only a summary's first has them.
pub fn columns() -> String {
    let once = |column, none| format!("if(slice = 0, {column}, {none})");
    let arrays = ["label_names", "label_values"].map(|name| once(name, "emptyArrayString()"));
    let texts = std::iter::once("family").chain(LABEL_COLUMNS).map(|name| once(name, "''"));
    arrays.into_iter().chain(texts).collect::<Vec<_>>().join(", ")
}

/// Takes a map, which is an array of names and one of values, and appends it to `pairs`.
pub fn take_map<'a>(row: &mut &'a [u8], pairs: &mut Vec<(&'a str, &'a str)>) -> Result<()> {
    let first = pairs.len();
    for _ in 0..take_length(row)? {
        pairs.push((take_str(row)?, ""));
    }
    take_length(row)?;
    for (_, value) in &mut pairs[first..] {
        *value = take_str(row)?;
    }
    Ok(())
}

/// Takes [`columns`] into `pairs`, and returns their bytes, which are equal for equal labels.
pub fn take<'a>(row: &mut &'a [u8], pairs: &mut Vec<(&'a str, &'a str)>) -> Result<&'a [u8]> {
    let whole = *row;
    pairs.clear();
    take_map(row, pairs)?;
    for name in std::iter::once("family").chain(LABEL_COLUMNS) {
        pairs.push((name, take_str(row)?));
    }
    pairs.retain(|(_, value)| !value.is_empty());
    Ok(&whole[..whole.len() - row.len()])
}

fn skip_texts(row: &mut &[u8], count: usize) -> Result<()> {
    for _ in 0..count {
        let length = take_length(row)?;
        take_bytes(row, length)?;
    }
    Ok(())
}

/// As [`take_map`], without reading it.
pub fn skip_map(row: &mut &[u8]) -> Result<()> {
    for _array in ["names", "values"] {
        let count = take_length(row)?;
        skip_texts(row, count)?;
    }
    Ok(())
}

/// As [`take`], without reading them.
pub fn skip(row: &mut &[u8]) -> Result<()> {
    skip_map(row)?;
    skip_texts(row, 1 + LABEL_COLUMNS.len())
}
