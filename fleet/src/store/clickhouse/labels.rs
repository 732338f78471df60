//! Reads a summary's labels, which are spread over many columns.

use super::binary::{take_length, take_str};
use super::sql::LABEL_COLUMNS;
use anyhow::Result;

/// For `SELECT`.
pub fn columns() -> String {
    format!("label_names, label_values, family, {}", LABEL_COLUMNS.join(", "))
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
