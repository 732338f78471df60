//! Reads HdrHistogram's interval log, in which each line has the samples of one span of time.
//!
//! The library's parser stops at the first fault, so it is given one line at a time.

use super::moment::LATEST_MS;
use super::number::Unit;
use super::options::Options;
use super::record::{MOST_SAMPLES, Samples, mix};
use crate::ingest::add_label;
use crate::ingest::import::lines::Lines;
use crate::ingest::import::output::Output;
use crate::ingest::import::progress::Place;
use crate::model::text::excerpt;
use crate::model::time::DAY_MS;
use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use flate2::read::ZlibDecoder;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::Deserializer;
use hdrhistogram::serialization::interval_log::{
    IntervalLogHistogram, IntervalLogIterator, LogEntry,
};
use loopscope_summary::{HIGHEST_MICROS, Labels};
use std::io::Read;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The label that an interval's `Tag=` becomes.
const TAG_LABEL: &str = "tags.tag";
const MAX_INFLATED_BYTES: u64 = 16 * 1024 * 1024;
const HEADER_BYTES: usize = 40;
/// A time before this, in 1980, counts from the start of the log.
const EARLIEST_DATE_MS: i64 = 3650 * DAY_MS;

/// What the lines so far have said about those that follow.
struct Log<'a> {
    options: &'a Options,
    now_ms: i64,
    start_ms: Option<i64>,
    base_ms: Option<i64>,
    unit: Option<Unit>,
}

/// One line of samples.
struct Interval<'t> {
    fields: IntervalLogHistogram<'t>,
    histogram: Histogram<u64>,
    is_from_javascript: bool,
}

pub fn read(
    mut lines: Lines,
    file: usize,
    options: &Options,
    now_ms: i64,
    output: &mut Output,
) -> Result<()> {
    let mut log = Log { options, now_ms, start_ms: None, base_ms: None, unit: options.unit };
    let mut has_content = false;
    while let Some((line, text)) = lines.next()? {
        let place = Place { file, line };
        let text = match text {
            Ok(text) => format!("{}\n", text.trim_start_matches('\u{feff}').trim()),
            Err(cause) => {
                output.refuse(place, cause);
                continue;
            }
        };
        match log.take_line(&text) {
            Ok(None) => continue,
            Ok(Some(interval)) if interval.histogram.is_empty() => {
                output.skip();
                continue;
            }
            Ok(Some(interval)) => {
                let unit = log.unit(&interval, place, output)?;
                match log.samples(&interval, unit) {
                    Ok((samples, counts)) => samples.store(counts.into_iter(), 1, output)?,
                    Err(cause) => output.refuse(place, cause),
                }
            }
            Err(cause) => output.refuse(place, cause),
        }
        has_content = true;
    }
    ensure!(has_content, "no interval of this log has any samples");
    Ok(())
}

impl Log<'_> {
    /// `None` for a line that is no interval.
    fn take_line<'t>(&mut self, text: &'t str) -> Result<Option<Interval<'t>>> {
        let entry = IntervalLogIterator::new(text.trim_start().as_bytes()).next().transpose();
        let entry = entry.ok().with_context(|| {
            format!("\"{}\" is not [Tag=NAME,]START,LENGTH,MAX,HISTOGRAM", excerpt(text.trim()))
        })?;
        match entry {
            Some(LogEntry::Interval(fields)) => return decode(fields).map(Some),
            Some(LogEntry::StartTime(time)) => self.start_ms = Some(to_ms(time)),
            Some(LogEntry::BaseTime(time)) => self.base_ms = Some(to_ms(time)),
            None => {}
        }
        Ok(None)
    }

    /// The format has no place for the unit. The first interval decides it for the whole log.
    fn unit(&mut self, interval: &Interval, place: Place, output: &Output) -> Result<Unit> {
        if let Some(unit) = self.unit {
            return Ok(unit);
        }
        let Interval { fields, histogram, is_from_javascript } = interval;
        // `hdr-histogram-js` prints a thousandth of the maximum even when that is in milliseconds.
        let could_be_ms = *is_from_javascript && histogram.max() <= 60_000;
        // The maximum is printed in milliseconds by custom, to three decimals.
        let max_is_in = |unit: Unit| {
            let max_ms = histogram.max() as f64 * unit.micros() / 1000.0;
            (max_ms - fields.max()).abs() <= 0.001 + max_ms / 10.0
        };
        let (unit, sign) = match histogram.high() {
            60_000_000 | 3_600_000_000 => (Some(Unit::Us), "range"),
            60_000_000_000 | 3_600_000_000_000 => (Some(Unit::Ns), "range"),
            _ if could_be_ms => (None, ""),
            _ => ([Unit::Us, Unit::Ns].into_iter().find(|unit| max_is_in(*unit)), "maximum"),
        };
        let unit = unit.with_context(|| {
            format!("line {}: the log does not show its unit: pass --unit", place.line)
        })?;
        let name = if unit == Unit::Us { "microseconds" } else { "nanoseconds" };
        output.progress.note(
            place.file,
            format!("read as {name}, going by the first interval's {sign}; --unit says otherwise"),
        );
        Ok(*self.unit.insert(unit))
    }

    fn samples(
        &self,
        interval: &Interval,
        unit: Unit,
    ) -> Result<(Samples<'static>, Vec<(u32, u64)>)> {
        let Interval { fields, histogram, .. } = interval;
        let micros = |value: u64| (value as f64 * unit.micros()).round();
        ensure!(
            micros(histogram.lowest_equivalent(histogram.max())) <= f64::from(HIGHEST_MICROS),
            "its maximum is past the limit of 60 s: is --unit right?"
        );
        ensure!(histogram.len() <= MOST_SAMPLES, "it has over {MOST_SAMPLES} samples");
        let counts = histogram.iter_recorded().map(|step| {
            ((micros(step.value_iterated_to()) as u32).min(HIGHEST_MICROS), step.count_at_value())
        });
        let counts: Vec<_> = counts.collect();

        let mut labels: Labels = self.options.labels.iter().cloned().collect();
        labels.retain(|_, value| !value.is_empty());
        if let Some(tag) = fields.tag() {
            add_label(&mut labels, TAG_LABEL.into(), tag.as_str().into())?;
        }
        // As the format's own reader has it: a time counts from the base, or else from the start
        // if it is too small to be a date.
        let stamp_ms = to_ms(fields.start_timestamp());
        let origin_ms = self.base_ms.or(self.start_ms.filter(|_| stamp_ms < EARLIEST_DATE_MS));
        let time_ms = origin_ms.unwrap_or(0).saturating_add(stamp_ms);
        ensure!(time_ms < LATEST_MS, "its start is not a time in seconds");

        let texts = labels.iter().flat_map(|(name, value)| [name, value]);
        let named = texts.fold(0, |hash, text| xxh3_64_with_seed(text.as_bytes(), hash));
        let numbers = counts.iter().flat_map(|(micros, count)| [u64::from(*micros), *count]);
        let samples = Samples {
            identity: numbers.fold(mix(named, time_ms as u64), mix),
            labels,
            session: "",
            time_ms: if time_ms < EARLIEST_DATE_MS { self.now_ms } else { time_ms },
            clock_step_micros: if unit == Unit::Ms { 1000 } else { 0 },
        };
        Ok((samples, counts))
    }
}

fn to_ms(time: std::time::Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}

/// The library allocates whatever a header asks for, so the header is checked first.
fn decode(fields: IntervalLogHistogram) -> Result<Interval> {
    const DAMAGED: &str = "the histogram is damaged or cut short";
    let text = fields.encoded_histogram();
    ensure!(!text.starts_with("DHIST"), "a DoubleHistogram cannot be read: record whole numbers");
    ensure!(
        text.starts_with("HISTF") || text.starts_with("HISTE"),
        "the histogram is not in HdrHistogram's V2 form, which starts with HISTF"
    );
    let mut bytes = BASE64_STANDARD.decode(text).ok().context(DAMAGED)?;
    if text.starts_with("HISTF") {
        let packed = std::mem::take(&mut bytes);
        let inflater = ZlibDecoder::new(packed.get(8..).context(DAMAGED)?);
        inflater.take(MAX_INFLATED_BYTES).read_to_end(&mut bytes).ok().context(DAMAGED)?;
    }
    let (header, counts) = bytes.split_first_chunk_mut::<HEADER_BYTES>().context(DAMAGED)?;
    let length = u32::from_be_bytes([header[4], header[5], header[6], header[7]]);
    ensure!(length as usize <= counts.len(), DAMAGED);
    // `hdr-histogram-js` fills these two fields with values that the library refuses. They tell how
    // the writer kept its own array, and do not change the counts.
    let is_from_javascript = header[32..] != 1f64.to_be_bytes();
    header[8..12].fill(0);
    header[32..].copy_from_slice(&1f64.to_be_bytes());
    let histogram = Deserializer::new().deserialize(&mut &bytes[..]).context(DAMAGED)?;
    Ok(Interval { fields, histogram, is_from_javascript })
}
