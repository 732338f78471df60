//! Finds one slice of a summary in an event that Datadog or Mixpanel exported. `docs/sinks.md`
//! defines the events.

use super::samples::parse_time;
use crate::ingest::{limits::MAX_SLICES, validate};
use crate::model::record::Record;
use anyhow::{Context, Result, ensure};
use loopscope_summary::Summary;
use serde::Deserialize;
use serde_json::Value;

const FORMAT: u64 = 1;

/// A summary with just one of its slices.
pub struct Part {
    pub record: Record,
    pub index: usize,
    pub slice_count: usize,
    pub received_ms: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    slice: usize,
    slice_count: usize,
    summary: Summary,
}

/// Whether this is a vendor's event, ours or not.
pub fn is_event(value: &Value) -> bool {
    let has = |key: &&str| value.get(key).is_some();
    !has(&"slices")
        && (["attributes", "properties", "_id"].iter().any(has)
            || ["date", "message"].iter().all(has))
}

/// `None` for an event that is not ours.
pub fn from_json(event: &Value) -> Result<Option<Part>> {
    if let Some(properties) = event.get("properties") {
        let Some(record) = joined(properties, "record").filter(|_| event["event"] == "loopscope")
        else {
            return Ok(None);
        };
        let hdr = |signal: &str| joined(properties, &format!("{signal}_hdr"));
        return part(&record, arrival(&properties["mp_processing_time_ms"])?, hdr).map(Some);
    }
    // The API wraps a log once more than an archive does.
    let (log, time) = match &event["attributes"] {
        log if log["attributes"].get("loopscope").is_some() => (log, &log["timestamp"]),
        _ => (event, &event["date"]),
    };
    let ours = &log["attributes"]["loopscope"];
    let Some(record) = ours["record"].as_str() else { return Ok(None) };
    part(record, arrival(time)?, |signal| ours[signal]["hdr"].as_str().map(String::from)).map(Some)
}

pub fn is_record_column(name: &str) -> bool {
    is_column(name, "loopscope.record")
}

/// A row of a download from Datadog's Log Explorer. `None` for a log that is not ours.
pub fn from_csv(header: &[String], cells: &[String]) -> Result<Option<Part>> {
    let cell = |name: &str| {
        let text = cells
            .get(header.iter().position(|given| is_column(given, name))?)
            .filter(|text| !text.is_empty())?;
        // A cell holds JSON, so text has a second pair of quotes.
        Some(serde_json::from_str::<String>(text).unwrap_or_else(|_| text.clone()))
    };
    let Some(record) = cell("loopscope.record").filter(|record| !is_record_column(record)) else {
        return Ok(None);
    };
    let received_ms = cell("date").map(|date| parse_time(&date)).transpose()?;
    part(&record, received_ms, |signal| cell(&format!("loopscope.{signal}.hdr"))).map(Some)
}

fn is_column(given: &str, name: &str) -> bool {
    given.trim_start_matches('@').eq_ignore_ascii_case(name)
}

fn arrival(time: &Value) -> Result<Option<i64>> {
    match time {
        Value::Null => Ok(None),
        Value::String(text) => parse_time(text).map(Some),
        other => parse_time(&other.to_string()).map(Some),
    }
}

/// Mixpanel's text in pieces: the lists `NAME`, `NAME_1`, `NAME_2` and so on.
fn joined(properties: &Value, name: &str) -> Option<String> {
    let further = (1..).map_while(|list| properties.get(format!("{name}_{list}")));
    let lists = std::iter::once(properties.get(name)?).chain(further);
    lists
        .flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice))
        .map(Value::as_str)
        .collect()
}

fn part(
    record: &str,
    received_ms: Option<i64>,
    hdr: impl Fn(&str) -> Option<String>,
) -> Result<Part> {
    let mut record: Value = serde_json::from_str(record)
        .context("the event's record is not JSON; the export may have cut it short")?;
    let format = record["format"].as_u64().context("the event's record has no format")?;
    ensure!(
        format == FORMAT,
        "the event is format {format}, and this loopscope reads format {FORMAT}"
    );
    let signals = record.pointer_mut("/summary/slices/0/signals").and_then(Value::as_object_mut);
    // A timing has its histogram in the record already.
    let incomplete = signals.into_iter().flatten().filter(|(_, signal)| signal["hdr"].is_null());
    for (name, signal) in incomplete {
        // A later probe's signal is ignored here as it is in a summary.
        let is_known = crate::model::signal::Signal::from_name(name).is_some();
        let hdr = hdr(name).or((!is_known).then(String::new)).with_context(|| {
            format!(
                "the event lacks its {name} histogram; a Datadog CSV needs the column \
                 @loopscope.{name}.hdr"
            )
        })?;
        signal
            .as_object_mut()
            .context("a signal is not an object")?
            .insert("hdr".into(), hdr.into());
    }
    let Envelope { slice, slice_count, summary } =
        serde_json::from_value(record).context("the event's record is not a summary")?;
    ensure!(slice_count <= MAX_SLICES, "{slice_count} slices are past the limit of {MAX_SLICES}");
    ensure!(slice < slice_count, "the event is slice {slice} of a summary with {slice_count}");
    ensure!(
        summary.slices.len() == 1,
        "the event's record has {} slices, not one",
        summary.slices.len()
    );
    Ok(Part { record: validate(summary, received_ms)?, index: slice, slice_count, received_ms })
}
