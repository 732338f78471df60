//! Finds the sessions that were seen last, and reads rows back as records.

use super::binary::{Decode, take_length};
use super::client::Client;
use super::labels;
use super::sql::{SignalColumns, id_lists, rows};
use super::windows::{HEADER_COLUMNS, Header};
use crate::model::histogram::Histogram;
use crate::model::query::Filter;
use crate::model::record::{Record, RecordSlice, session_hash};
use crate::model::signal::Signal;
use anyhow::{Context, Result};
use loopscope_summary::Labels;

pub fn newest(client: &Client, filter: &Filter, most: usize) -> Result<Vec<String>> {
    client.select(&format!(
        "SELECT session {} AND NOT is_sessionless
         GROUP BY session ORDER BY max(time_ms) DESC, session LIMIT {most}",
        rows(filter, None)
    ))
}

pub fn records(client: &Client, sessions: &[String]) -> Result<Vec<Record>> {
    let signals = Signal::ALL.map(|signal| SignalColumns::of(&signal));
    let signals = signals.map(|each| format!(", {}, {}", each.buckets, each.weights)).concat();
    let mut records = Vec::<Record>::new();
    for hashes in id_lists(sessions.iter().map(|id| session_hash(id)).collect()) {
        let sql = format!(
            "SELECT session_hash, id, session_hash AS group_hash, {HEADER_COLUMNS}, session, slice,
                {}, plugin_names, plugin_evidence, is_placeholder,
                active_ms, context_names, context_values{signals},
                timing_names, timing_buckets, timing_weights
             {} ORDER BY session_hash, id, slice",
            labels::columns(),
            rows(&Filter::default(), Some(&format!("session_hash IN ({hashes})")))
        );
        client.for_each_row(&sql, |row| take_row(row, &mut records))?;
    }
    Ok(records)
}

/// Adds a record, or a further slice to the last.
fn take_row(row: &mut &[u8], records: &mut Vec<Record>) -> Result<()> {
    let (header, session, position): (Header, String, u8) = Decode::decode(row)?;
    let mut pairs = Vec::new();
    labels::take(row, &mut pairs)?;
    let (plugins, evidence, is_placeholder): (Vec<String>, Vec<String>, u8) = Decode::decode(row)?;
    let slice = take_slice(row, header.sample_interval_ms)?;
    if position == 0 {
        let labels = pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let evidence = join_evidence(&plugins, &evidence)?;
        records.push(Record { session, labels, evidence, ..header.record() });
    }
    if let Some(record) = records.last_mut().filter(|_| is_placeholder == 0) {
        record.slices.push(slice);
    }
    Ok(())
}

/// Undoes what `rows.rs` does.
fn join_evidence(plugins: &[String], evidence: &[String]) -> Result<Option<String>> {
    let mut members = Vec::new();
    for (plugin, json) in plugins.iter().zip(evidence).filter(|(plugin, _)| !plugin.is_empty()) {
        members.push(format!("{}:{json}", serde_json::to_string(plugin)?));
    }
    Ok(Some(format!("{{{}}}", members.join(","))))
}

fn take_slice(row: &mut &[u8], sample_interval_ms: u32) -> Result<RecordSlice> {
    let (active_ms, names, values): (_, Vec<String>, Vec<String>) = Decode::decode(row)?;
    let context: Labels = names.into_iter().zip(values).collect();
    let histogram = |signal: Signal, buckets: Vec<u16>, weights: Vec<u32>| {
        let each_weighs = signal.sample_weight(sample_interval_ms).max(1);
        let counts = weights.into_iter().map(|weight| u64::from(weight) / each_weighs);
        (signal, buckets.into_iter().zip(counts).collect::<Histogram>())
    };
    let mut signals = Vec::new();
    for signal in Signal::ALL {
        signals.push(histogram(signal, Decode::decode(row)?, Decode::decode(row)?));
    }
    let (timings, buckets): (Vec<String>, Vec<Vec<u16>>) = Decode::decode(row)?;
    take_length(row)?;
    for (name, buckets) in timings.iter().zip(buckets) {
        let signal = Signal::from_name(name).context("a timing's name is damaged")?;
        signals.push(histogram(signal, buckets, Decode::decode(row)?));
    }
    signals.retain(|(_, histogram)| !histogram.is_empty());
    Ok(RecordSlice { context, active_ms, signals })
}
