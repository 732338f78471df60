//! Finds one slice of a summary in an event that Datadog or Mixpanel exported. `docs/sinks.md`
//! defines the events.

use super::samples::Options;
use crate::ingest::{limits::MAX_SLICES, validate};
use crate::model::record::Record;
use crate::model::time::DAY_MS;
use anyhow::{Context, Result, ensure};
use loopscope_summary::Summary;
use serde::Deserialize;
use serde_json::Value;

const FORMAT: u64 = 1;
/// Mixpanel takes no older event, so its SDK cannot have held one for longer.
const LONGEST_QUEUE_MS: f64 = 5.0 * DAY_MS as f64;
/// Where Datadog has an event's own attributes, and its date: in a page of the API, in an archive,
/// and as the browser sent it.
const DATADOG_PLACES: [(&str, &str); 3] =
    [("/attributes/attributes", "/attributes/timestamp"), ("/attributes", "/date"), ("", "/date")];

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
        && (["attributes", "properties", "_id", "_dd", "context", "loopscope"].iter().any(has)
            || (has(&"date") && ["message", "type"].iter().any(has)))
}

/// `None` for an event that is not ours.
pub fn from_json(event: &Value) -> Result<Option<Part>> {
    match event.get("properties").filter(|properties| properties.is_object()) {
        Some(properties) => from_mixpanel(event, properties),
        None => from_datadog(event),
    }
}

fn from_datadog(event: &Value) -> Result<Option<Part>> {
    let found = DATADOG_PLACES.iter().find_map(|(attributes, date)| {
        let attributes = event.pointer(attributes)?;
        // A log has them at its top, and a RUM action in its context.
        [&attributes["loopscope"], &attributes["context"]["loopscope"]]
            .into_iter()
            .find_map(|ours| Some((ours, ours["record"].as_str()?, event.pointer(date))))
    });
    let Some((ours, record, date)) = found else { return Ok(None) };
    let received_ms = arrival(date.unwrap_or(&Value::Null))?;
    let envelope = envelope(record, |signal| ours[signal]["hdr"].as_str().map(String::from))?;
    part(envelope, received_ms).map(Some)
}

fn from_mixpanel(event: &Value, properties: &Value) -> Result<Option<Part>> {
    let is_ours = ["event", "event_name"].iter().any(|key| event[key] == "loopscope");
    let Some(record) = joined(properties, "record").filter(|_| is_ours) else { return Ok(None) };
    let envelope = envelope(&record, |signal| joined(properties, &format!("{signal}_hdr")))?;
    let received_ms = arrival(&properties["mp_processing_time_ms"])?;
    // The direct sink names no library and no user.
    let is_from_sdk = ["mp_lib", "$lib_version", "distinct_id"]
        .iter()
        .any(|key| !properties[key].is_null() && properties[key] != "");
    // `sent` is when the SDK got the event, which it can queue until the set is next switched on.
    // A late arrival then says nothing about the set's clock.
    let queued_at = envelope.summary.sent.filter(|sent| {
        is_from_sdk
            && received_ms.is_some_and(|ms| (0.0..=LONGEST_QUEUE_MS).contains(&(ms as f64 - sent)))
    });
    part(envelope, queued_at.map(|sent| sent as i64).or(received_ms)).map(Some)
}

pub fn is_record_column(name: &str) -> bool {
    is_column(name, "loopscope.record")
}

/// A row of a download from Datadog's Log or RUM Explorer. `None` for an event that is not ours.
pub fn from_csv(header: &[String], cells: &[String], options: &Options) -> Result<Option<Part>> {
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
    let date = cell("date").or_else(|| cell("timestamp"));
    let received_ms = date.map(|date| options.parse_time(&date)).transpose()?;
    let envelope = envelope(&record, |signal| cell(&format!("loopscope.{signal}.hdr")))?;
    part(envelope, received_ms).map(Some)
}

/// A column is named by the whole path to its attribute, which depends on the kind of export.
fn is_column(given: &str, name: &str) -> bool {
    let path = given.trim_start_matches('@').trim_start_matches("attributes.");
    path.trim_start_matches("context.").eq_ignore_ascii_case(name)
}

fn arrival(time: &Value) -> Result<Option<i64>> {
    match time {
        Value::Null => Ok(None),
        Value::String(text) => Options::default().parse_time(text).map(Some),
        other => Options::default().parse_time(&other.to_string()).map(Some),
    }
}

/// Mixpanel's text in pieces: the lists `NAME`, `NAME_1`, `NAME_2` and so on.
fn joined(properties: &Value, name: &str) -> Option<String> {
    // A data frame gives every event each list that any has.
    let list = |name: &str| properties.get(name).filter(|list| !list.is_null());
    let further = (1..).map_while(|number| list(&format!("{name}_{number}")));
    let lists = std::iter::once(list(name)?).chain(further);
    lists
        .flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice))
        .map(Value::as_str)
        .collect()
}

/// The record, with the histograms that the event holds beside it.
fn envelope(record: &str, hdr: impl Fn(&str) -> Option<String>) -> Result<Envelope> {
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
                 @loopscope.{name}.hdr, or in RUM @context.loopscope.{name}.hdr"
            )
        })?;
        signal
            .as_object_mut()
            .context("a signal is not an object")?
            .insert("hdr".into(), hdr.into());
    }
    serde_json::from_value(record).context("the event's record is not a summary")
}

fn part(envelope: Envelope, received_ms: Option<i64>) -> Result<Part> {
    let Envelope { slice, slice_count, summary } = envelope;
    ensure!(slice_count <= MAX_SLICES, "{slice_count} slices are past the limit of {MAX_SLICES}");
    ensure!(slice < slice_count, "the event is slice {slice} of a summary with {slice_count}");
    ensure!(
        summary.slices.len() == 1,
        "the event's record has {} slices, not one",
        summary.slices.len()
    );
    Ok(Part { record: validate(summary, received_ms)?, index: slice, slice_count, received_ms })
}
