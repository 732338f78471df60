//! Reads times as people and spreadsheets write them, by spelling each the ISO way for `jiff` to
//! check.

use crate::model::text::excerpt;
use crate::model::time::{DAY_MS, day};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use regex::{Captures, Regex};
use std::sync::LazyLock;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// The year 2200, as for summaries.
pub const LATEST_MS: i64 = 7_258_118_400_000;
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

/// The order of the day, the month and the year in a date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
    /// Year first
    Ymd,
}

pub const ORDERS: [Order; 3] = [Order::Dmy, Order::Mdy, Order::Ymd];

/// The orders that suit the most of a column's dates. One date such as `03/14/2026` settles it.
pub fn find_orders<'a>(values: impl Iterator<Item = &'a str>) -> Vec<Order> {
    let mut suited = [0u64; ORDERS.len()];
    // ISO dates, the usual case, say nothing and need no closer look.
    let is_iso = |text: &&str| text.as_bytes().get(4) == Some(&b'-') && !text[..4].contains('-');
    for parts in values.filter(|text| !is_iso(text)).filter_map(|text| MOMENT.captures(text)) {
        let shows_order = parts["a"].len() == 4 || is_name(&parts["a"]) || is_name(&parts["b"]);
        for (order, _) in readings(&parts, if shows_order { &[] } else { &ORDERS }, 0) {
            suited[order as usize] += 1;
        }
    }
    let most = suited.into_iter().max();
    ORDERS.into_iter().filter(|order| Some(suited[*order as usize]) == most).collect()
}

/// A date that reads in several ways. It stops a whole file, since the others would be a biased
/// part of it.
#[derive(Debug)]
pub struct Ambiguous(String, Vec<(Order, i64)>);

impl std::fmt::Display for Ambiguous {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let choice = |(order, time_ms): &(Order, i64)| {
            format!("--date-order {} for {}", format!("{order:?}").to_lowercase(), day(*time_ms))
        };
        let choices: Vec<_> = self.1.iter().map(choice).collect();
        write!(formatter, "\"{}\" could be several dates: pass {}", self.0, choices.join(", or "))
    }
}

/// `offset_ms` is that of a time which names none.
pub fn parse(text: &str, orders: &[Order], offset_ms: i64) -> Result<i64> {
    let unreadable = || format!("\"{}\" is not a time such as 2026-03-01T18:00:00Z", excerpt(text));
    let time_ms = match text.parse::<Timestamp>() {
        Ok(time) => Some(time.as_millisecond()),
        Err(_) => match MOMENT.captures(text) {
            Some(parts) => {
                let readings = readings(&parts, orders, offset_ms);
                let first_ms = readings.first().map(|(_, time_ms)| *time_ms);
                let is_clear = readings.iter().all(|(_, time_ms)| Some(*time_ms) == first_ms);
                ensure!(is_clear, Ambiguous(excerpt(text), readings));
                first_ms
            }
            None => from_number(text, offset_ms),
        },
    };
    time_ms.filter(|ms| (0..LATEST_MS).contains(ms)).with_context(unreadable)
}

/// The time in each of the `orders` that gives a date of the calendar.
fn readings(parts: &Captures, orders: &[Order], offset_ms: i64) -> Vec<(Order, i64)> {
    let (a, b, c) = (&parts["a"], &parts["b"], &parts["c"]);
    let read = |order: &Order| {
        let date = match order {
            _ if is_name(a) => [c, a, b],
            _ if a.len() == 4 => [a, b, c],
            Order::Ymd if !is_name(b) || (orders.len() == 1 && c.len() < 4) => [a, b, c],
            // `14-Mar-26` is what spreadsheets write.
            _ if is_name(b) => [c, b, a],
            Order::Mdy => [c, a, b],
            _ => [c, b, a],
        };
        Some((*order, from_parts(parts, date, offset_ms)?))
    };
    let mut readings: Vec<_> = orders.iter().filter_map(read).collect();
    // Nobody writes the month first with points.
    if parts["mark"].starts_with('.') && readings.iter().any(|(order, _)| *order == Order::Dmy) {
        readings.retain(|(order, _)| *order != Order::Mdy);
    }
    readings
}

fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
}

fn from_parts(parts: &Captures, [year, month, day]: [&str; 3], offset_ms: i64) -> Option<i64> {
    let part = |name| parts.name(name).map_or("", |found| found.as_str());
    let offset_ms = match (part("offset"), part("utc")) {
        ("", "") => offset_ms,
        ("", _) => 0,
        (offset, _) => parse_offset(offset).ok()?,
    };
    let named = MONTHS.iter().position(|name| month.to_lowercase().starts_with(name));
    let month = named.map(|index| index + 1).or(month.parse().ok())?;
    let hour = match (part("hour").parse().unwrap_or(0u32), part("half").to_lowercase().as_str()) {
        (hour, "") => hour,
        (hour @ ..=12, half) => hour % 12 + if half == "pm" { 12 } else { 0 },
        _ => return None,
    };
    let century = if year.len() == 2 { "20" } else { "" };
    let (minute, second) = (part("minute"), part("second"));
    let iso = format!("{century}{year}-{month:02}-{day:0>2}T{hour:02}:{minute:0>2}:{second:0>2}Z");
    Some(iso.parse::<Timestamp>().ok()?.as_millisecond() - offset_ms)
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
                &[Order::Ymd],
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
