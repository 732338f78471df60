//! Reads times as people and spreadsheets write them, by spelling each the ISO way for `jiff` to
//! check.

use crate::model::text::excerpt;
use crate::model::time::DAY_MS;
use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use regex::Regex;
use std::sync::LazyLock;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// Spreadsheets count days from 1899-12-30.
const SERIAL_OF_1970: f64 = 25_569.0;

static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)^ (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?
        (?<a>[0-9]{1,4}|[a-z]{3,9}) (?:st|nd|rd|th)? (?<mark>[-/.\s]+)
        (?<b>[0-9]{1,2}|[a-z]{3,9}) (?:st|nd|rd|th)? [-/.,\s]+ (?<c>[0-9]{1,4})
        (?: (?:t|,?\s+(?:at\s+)?) (?<hour>[0-9]{1,2}) : (?<minute>[0-9]{2})
            (?: : (?<second>[0-9]{2}(?:[.,][0-9]{1,9})?) )? \s* (?<half>[ap]m)? )?
        \s* (?<utc>z|utc|gmt)? \s* (?<offset>[-+][0-9:]{1,5})? (?:\s*\(.*\)|\[.*\])? $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The order of day and month in a date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
}

/// The order that a column's dates show, if any does.
pub fn find_order<'a>(values: impl Iterator<Item = &'a str>) -> Option<Order> {
    let mut lead = 0i64;
    // ISO dates, the usual case, say nothing and need no closer look.
    for parts in
        values.filter(|text| text.as_bytes().get(4) != Some(&b'-') || text[..4].contains('-'))
    {
        let Some(parts) = MOMENT.captures(parts) else { continue };
        match (parts["a"].parse::<u32>(), parts["b"].parse::<u32>()) {
            (Ok(13..=31), Ok(1..=12)) => lead += 1,
            (Ok(1..=12), Ok(13..=31)) => lead -= 1,
            // Nobody writes the month first with points.
            (Ok(1..=12), Ok(_)) if parts["mark"].starts_with('.') => lead += 1,
            _ => {}
        }
    }
    (lead != 0).then_some(if lead > 0 { Order::Dmy } else { Order::Mdy })
}

/// A date that reads both ways. It stops a whole file, since the others would be a biased part of
/// it.
#[derive(Debug)]
pub struct Ambiguous(String);

impl std::fmt::Display for Ambiguous {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "\"{}\" could have the day or the month first", self.0)
    }
}

/// A time that needs no options, in epoch milliseconds.
pub fn parse_time(text: &str) -> Result<i64> {
    parse(text, find_order(std::iter::once(text)), 0)
}

/// `offset_ms` is that of a time which names none.
pub fn parse(text: &str, order: Option<Order>, offset_ms: i64) -> Result<i64> {
    let unreadable = || format!("\"{}\" is not a time such as 2026-03-01T18:00:00Z", excerpt(text));
    let time_ms = match text.parse::<Timestamp>() {
        Ok(time) => Some(time.as_millisecond()),
        Err(_) => match MOMENT.captures(text) {
            Some(parts) => from_parts(&parts, order, offset_ms)?,
            None => from_number(text, offset_ms),
        },
    };
    // Up to the year 2200, as for summaries.
    time_ms.filter(|ms| (0..7_258_118_400_000).contains(ms)).with_context(unreadable)
}

fn from_parts(
    parts: &regex::Captures,
    order: Option<Order>,
    offset_ms: i64,
) -> Result<Option<i64>> {
    let part = |name| parts.name(name).map_or("", |found| found.as_str());
    let is_name = |text: &str| text.starts_with(char::is_alphabetic);
    let (a, b, c) = (part("a"), part("b"), part("c"));
    let (year, month, day) = match order {
        _ if is_name(a) => (c, a, b),
        _ if a.len() == 4 => (a, b, c),
        _ if is_name(b) || a == b => (c, b, a),
        Some(Order::Dmy) => (c, b, a),
        Some(Order::Mdy) => (c, a, b),
        None => bail!(Ambiguous(excerpt(&parts[0]))),
    };
    let offset_ms = match (part("offset"), part("utc")) {
        ("", "") => offset_ms,
        ("", _) => 0,
        (offset, _) => parse_offset(offset)?,
    };
    let in_utc = || {
        let named = MONTHS.iter().position(|name| month.to_lowercase().starts_with(name));
        let month = named.map(|index| index + 1).or(month.parse().ok())?;
        let hour =
            match (part("hour").parse().unwrap_or(0u32), part("half").to_lowercase().as_str()) {
                (hour, "") => hour,
                (hour @ ..=12, half) => hour % 12 + if half == "pm" { 12 } else { 0 },
                _ => return None,
            };
        let (century, minute, second) =
            (if year.len() == 2 { "20" } else { "" }, part("minute"), part("second"));
        format!("{century}{year}-{month:02}-{day:0>2}T{hour:02}:{minute:0>2}:{second:0>2}Z")
            .parse::<Timestamp>()
            .ok()
    };
    Ok(in_utc().map(|time| time.as_millisecond() - offset_ms))
}

/// For dates of this century, the ranges of the units do not overlap.
fn from_number(text: &str, offset_ms: i64) -> Option<i64> {
    // A spreadsheet's `1.77E+12` has lost all but the month.
    let number: f64 = text
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|_| !text.contains(['e', 'E']) || text.len() > 13)?;
    let ms = match number {
        36_526.0..73_051.0 => {
            ((number - SERIAL_OF_1970) * DAY_MS as f64 / 1e3).round() * 1e3 - offset_ms as f64
        }
        2e7..2.1e7 if text.len() == 8 => {
            return parse(
                &format!("{}-{}-{}", &text[..4], &text[4..6], &text[6..]),
                None,
                offset_ms,
            )
            .ok();
        }
        9e8..5e9 => number * 1e3,
        9e11..5e12 => number,
        9e14..5e15 => number / 1e3,
        9e17..5e18 => number / 1e6,
        _ => return None,
    };
    Some(ms.round() as i64)
}

/// `+02:00`, `-0530` or `+2`, in milliseconds.
pub fn parse_offset(text: &str) -> Result<i64> {
    let unreadable = || format!("\"{}\" is not an offset such as +02:00", excerpt(text));
    let digits = text.strip_prefix(['+', '-']).with_context(unreadable)?.replace(':', "");
    let number = i64::from(digits.parse::<u16>().ok().with_context(unreadable)?);
    let (hours, minutes) =
        if digits.len() <= 2 { (number, 0) } else { (number / 100, number % 100) };
    ensure!(hours <= 14 && minutes < 60, unreadable());
    Ok((hours * 60 + minutes) * if text.starts_with('-') { -60_000 } else { 60_000 })
}
