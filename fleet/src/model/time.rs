//! Epoch milliseconds, and the ways in which people write times and ages.

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, civil::DateTime, tz::TimeZone};
use std::time::Duration;

/// An hour.
pub const HOUR_MS: i64 = 3_600_000;
/// A day.
pub const DAY_MS: i64 = 24 * HOUR_MS;

/// The wall clock. Only the outermost layer reads it.
pub fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

fn parse_length(text: &str) -> Result<SignedDuration> {
    let duration = text
        .trim()
        .parse::<Span>()
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    duration
        .ok()
        .with_context(|| format!("{text:?} is not a length of time such as 90m, 24h, 7d or 2w"))
}

/// A length of time such as `90m`, `24h`, `7d` or `2w`.
pub fn parse_age(text: &str) -> Result<i64> {
    let duration = parse_length(text)?;
    ensure!(duration.is_positive(), "{text:?} must be longer than nothing");
    Ok(duration.as_millis() as i64)
}

/// A length of time that can also be `0` or `0s`.
pub fn parse_delay(text: &str) -> Result<Duration> {
    let duration = if text.trim() == "0" { SignedDuration::ZERO } else { parse_length(text)? };
    duration.try_into().ok().with_context(|| format!("{text:?} must not be negative"))
}

/// A date or a time, in UTC unless it has an offset, `now`, or an age that counts back from
/// `now_ms`.
pub fn parse_moment(text: &str, now_ms: i64) -> Result<i64> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("now") {
        return Ok(now_ms);
    }
    let in_utc = || text.parse::<DateTime>().and_then(|civil| TimeZone::UTC.to_timestamp(civil));
    match text.parse::<Timestamp>().or_else(|_| in_utc()) {
        Ok(moment) => Ok(moment.as_millisecond()),
        Err(_) => parse_age(text).map(|age| now_ms - age).ok().with_context(|| {
            format!(
                "{text:?} is not a time: write 2026-03-01, 2026-03-01T18:00 (UTC) or an age \
                such as 24h or 7d"
            )
        }),
    }
}

/// The days since 1970, UTC.
pub fn day_number(time_ms: i64) -> i32 {
    time_ms.div_euclid(DAY_MS).clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

fn format(time_ms: i64, pattern: &str) -> String {
    Timestamp::from_millisecond(time_ms)
        .map(|time| time.strftime(pattern).to_string())
        .unwrap_or_default()
}

/// A time to the second, as `--since` reads it.
pub fn moment(time_ms: i64) -> String {
    format(time_ms, "%Y-%m-%dT%H:%M:%SZ")
}

/// The value of the `day` dimension.
pub fn day(time_ms: i64) -> String {
    format(time_ms, "%Y-%m-%d")
}

/// The value of the `hour` dimension.
pub fn hour(time_ms: i64) -> String {
    format(time_ms, "%Y-%m-%dT%H:00Z")
}
