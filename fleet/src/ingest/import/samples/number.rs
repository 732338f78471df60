//! Reads latencies as people write them: `12.5`, `12,5`, `1 250`, `12 ms`, `1.2E+01`.

use super::record::MOST_SAMPLES;
use crate::model::text::excerpt;
use anyhow::{Context, Result, bail, ensure};
use loopscope_summary::HIGHEST_MICROS;
use regex::Regex;
use std::sync::LazyLock;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([-+−]?)([.,]?[0-9](?:[0-9.,'’\s]*[0-9.])?)([eE][-+]?[0-9]+)?\s*(\p{L}*)$")
        .expect("the pattern is valid")
});

/// The unit of a latency.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Unit {
    Ns,
    Us,
    Ms,
    S,
}

impl Unit {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "ns" | "nanos" | "nanoseconds" => Some(Self::Ns),
            "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Some(Self::Us),
            "ms" | "msec" | "msecs" | "millis" | "millisecond" | "milliseconds" => Some(Self::Ms),
            "s" | "sec" | "secs" | "second" | "seconds" => Some(Self::S),
            _ => None,
        }
    }

    pub(super) fn micros(self) -> f64 {
        match self {
            Self::Ns => 0.001,
            Self::Us => 1.0,
            Self::Ms => 1e3,
            Self::S => 1e6,
        }
    }
}

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Mark {
    Point,
    Comma,
}

pub fn is_number(text: &str) -> bool {
    NUMBER
        .captures(text)
        .is_some_and(|parts| parts[4].is_empty() || Unit::named(&parts[4]).is_some())
}

/// The value of `digits` if they are well formed with this decimal mark. Any other mark must set
/// off thousands.
fn value(digits: &str, mark: Mark) -> Option<f64> {
    let (whole, fraction) =
        digits.split_once(if mark == Mark::Point { '.' } else { ',' }).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    (groups.len() == 1 || is_grouped)
        .then(|| format!("0{}.{fraction}0", groups.concat()).parse().ok())
        .flatten()
}

/// The decimal mark that a column's values show. Each comes with its line.
pub fn find_mark<'a>(
    values: impl Iterator<Item = (&'a str, u64)>,
    suggests_comma: bool,
) -> Result<Mark> {
    let (mut points, mut commas, mut has_plain, mut doubtful) = (0, 0, false, None);
    for (text, line) in values {
        let Some(parts) = NUMBER.captures(text) else { continue };
        match (value(&parts[2], Mark::Point), value(&parts[2], Mark::Comma)) {
            (Some(_), None) => points += 1,
            (None, Some(_)) => commas += 1,
            (Some(one), Some(other)) if one == other => has_plain = true,
            (Some(_), Some(_)) => {
                doubtful =
                    doubtful.filter(|(t, _): &(&str, _)| t.contains(',')).or(Some((text, line)))
            }
            (None, None) => {}
        }
    }
    // `1.250` is a decimal unless it stands among whole numbers in a file of the kind that decimal
    // commas come in.
    if let Some((text, line)) = doubtful
        && points == commas
        && (text.contains(',') || (suggests_comma && has_plain))
    {
        bail!(decimal_or_thousands(text, line));
    }
    Ok(if commas > points { Mark::Comma } else { Mark::Point })
}

/// The number in `text` if it is whole, has no sign or unit, and is written with this mark.
fn whole_number(text: &str, mark: Mark) -> Option<f64> {
    let parts = NUMBER.captures(text).filter(|parts| parts[1].is_empty() && parts[4].is_empty())?;
    let exponent = parts.get(3).map_or("", |exponent| exponent.as_str());
    let number: f64 = format!("{}{exponent}", value(&parts[2], mark)?).parse().ok()?;
    (number.fract() == 0.0).then_some(number)
}

/// The decimal mark of a column of counts, if it shows one. Each comes with its line.
pub fn find_mark_of_counts<'a>(
    values: impl Iterator<Item = (&'a str, u64)>,
) -> Result<Option<Mark>> {
    let (mut has_plain, mut doubtful) = (false, None);
    for (text, line) in values {
        match (whole_number(text, Mark::Point), whole_number(text, Mark::Comma)) {
            (Some(_), None) => return Ok(Some(Mark::Point)),
            (None, Some(_)) => return Ok(Some(Mark::Comma)),
            (Some(one), Some(other)) if one == other => has_plain = true,
            (Some(_), Some(_)) => doubtful = doubtful.or(Some((text, line))),
            (None, None) => {}
        }
    }
    let Some((text, line)) = doubtful else { return Ok(None) };
    // Whatever wrote 5 as `5.000` would have written the other counts so too.
    ensure!(has_plain, decimal_or_thousands(text, line));
    Ok(Some(if text.contains(',') { Mark::Point } else { Mark::Comma }))
}

fn decimal_or_thousands(text: &str, line: u64) -> String {
    format!(
        "line {line}: \"{}\" could be a decimal or thousands: pass --decimal point or --decimal \
         comma",
        excerpt(text)
    )
}

/// How many samples a row stands for.
pub fn parse_count(text: &str, mark: Mark) -> Result<u64> {
    let quoted = || format!("the count \"{}\"", excerpt(text));
    let count = whole_number(text, mark).with_context(|| {
        quoted() + " is not a whole number; if the column counts no samples, see --column"
    })?;
    ensure!(count <= MOST_SAMPLES as f64, "{} is past the limit of {MOST_SAMPLES}", quoted());
    Ok(count as u64)
}

/// A latency in microseconds. `unit` applies if the text has none.
pub fn parse_micros(text: &str, mark: Mark, unit: Unit) -> Result<u32> {
    let quoted = || format!("the latency \"{}\"", excerpt(text));
    let parts = NUMBER.captures(text).with_context(|| quoted() + " is not a number")?;
    let unit = if parts[4].is_empty() { Some(unit) } else { Unit::named(&parts[4]) };
    let unit = unit.with_context(|| quoted() + " has a unit other than ns, us, ms or s")?;
    let name = if mark == Mark::Point { "point" } else { "comma" };
    let number = value(&parts[2], mark)
        .with_context(|| format!("{} is not a number with a decimal {name}", quoted()))?;
    let scale: f64 =
        parts.get(3).map_or(Ok(1.0), |exponent| format!("1{}", exponent.as_str()).parse())?;
    let micros = (number * scale * unit.micros()).round();
    ensure!(micros == 0.0 || ["", "+"].contains(&&parts[1]), "{} is negative", quoted());
    ensure!(
        micros <= f64::from(HIGHEST_MICROS),
        "{} is past the limit of 60 s: is --unit right?",
        quoted()
    );
    Ok(micros as u32)
}
