//! Turns what a device sent into a [`Record`], or says exactly why not.

use super::labels::{add_label, add_labels, check_text};
use super::limits::*;
use super::{clock, data_frame};
use crate::model::histogram::{Histogram, wire};
use crate::model::query::CONTEXT;
use crate::model::record::{PLUGINS_LABEL, Record, RecordSlice, SESSION_GROUPS};
use crate::model::signal::Signal;
use crate::model::text::{excerpt, printable};
use crate::model::user_agent::derive_from_user_agent;
use anyhow::{Context, Result, anyhow, bail, ensure};
use loopscope_summary::{Labels, Slice, Summary, VERSION};

/// Those whose evidence is analysed.
const PLUGINS: [&str; 2] = ["hangs", "memory"];

/// Reads one summary. `received_ms` is when it reached a server with a true clock, if that is
/// known.
pub fn read_summary(json: &str, received_ms: Option<i64>) -> Result<Record> {
    ensure!(
        json.len() <= MAX_BODY_BYTES,
        "the summary is past the limit of {MAX_BODY_BYTES} bytes"
    );
    let error = match serde_json::from_str(json) {
        Ok(summary) => return validate(summary, received_ms),
        Err(error) => error,
    };
    let message = match serde_json::from_str::<serde_json::Value>(json) {
        Ok(mut value) => {
            data_frame::restore(&mut value);
            // A later version may have another shape, and its number is then the better
            // explanation.
            check_version(value["v"].as_u64().unwrap_or(VERSION.into()))?;
            // Tracking the path costs time, so only a summary that has failed is read that way.
            match serde_path_to_error::deserialize(value) {
                Ok(summary) => return validate(summary, received_ms),
                Err(traced) if traced.path().iter().len() == 0 => traced.inner().to_string(),
                Err(traced) => {
                    format!("{}: {}", excerpt(&traced.path().to_string()), traced.inner())
                }
            }
        }
        Err(_) => error.to_string(),
    };
    bail!("not a summary: {}", printable(&message.chars().take(200).collect::<String>()))
}

fn check_version(version: u64) -> Result<()> {
    ensure!(
        version == u64::from(VERSION),
        "the summary is version {version}, and this loopscope reads version {VERSION}"
    );
    Ok(())
}

/// Checks a parsed summary against the format and the limits.
pub fn validate(summary: Summary, received_ms: Option<i64>) -> Result<Record> {
    check_version(summary.v.into())?;
    check_text("session", &summary.session, MAX_KEY_CHARS)?;
    ensure!(!summary.session.is_empty(), "session is empty");
    ensure!(
        summary.slices.len() <= MAX_SLICES,
        "{} slices are past the limit of {MAX_SLICES}",
        summary.slices.len()
    );
    let probe = &summary.probe;
    check_number("durationMs", summary.duration_ms, 0.0, MAX_SPAN_MS)?;
    check_number("dropped.gapMs", summary.dropped.gap_ms, 0.0, MAX_SPAN_MS)?;
    check_number("probe.sampleIntervalMs", probe.sample_interval_ms, 1.0, MAX_SAMPLE_INTERVAL_MS)?;
    check_number("probe.sampleRate", probe.sample_rate, MIN_SAMPLE_RATE, 1.0)?;
    check_number("probe.clockStepMs", probe.clock_step_ms, 0.0, MAX_CLOCK_STEP_MS)?;
    if let Some(age_ms) = summary.age_ms {
        check_number("ageMs", age_ms, 0.0, MAX_AGE_MS)?;
    }
    if let Some(cohort) = summary.cohort {
        check_number("cohort", cohort.into(), 0.0, (SESSION_GROUPS - 1) as f64)?;
    }
    let evidence = summary.plugins.as_ref().map(ToString::to_string);
    let evidence_bytes = evidence.as_ref().map_or(0, String::len);
    ensure!(
        evidence_bytes <= MAX_EVIDENCE_BYTES,
        "plugins is past the limit of {MAX_EVIDENCE_BYTES} bytes"
    );

    let sample_interval_ms = probe.sample_interval_ms.round() as u32;
    let mut labels = Labels::new();
    for (field, value) in [("engine", &probe.engine), ("probe.version", &probe.version)] {
        add_label(&mut labels, field.into(), value.clone())?;
    }
    add_label(&mut labels, "tier".into(), summary.tier.clone().unwrap_or_default())?;
    let has_evidence =
        |name: &&str| summary.plugins.as_ref().is_some_and(|plugins| !plugins[name].is_null());
    add_label(
        &mut labels,
        PLUGINS_LABEL.into(),
        PLUGINS.into_iter().filter(has_evidence).collect::<Vec<_>>().join(","),
    )?;
    let launch = summary.launch_ms.map(launch_slice);
    let time_ms = clock::true_start(&summary, received_ms);
    for (part, given) in [("app", summary.app), ("device", summary.device), ("tags", summary.tags)]
    {
        add_labels(&mut labels, part, given)?;
    }
    ensure!(
        labels.contains_key("app") && labels.contains_key("version"),
        "app.name and app.version are required"
    );
    derive_from_user_agent(&mut labels);
    let slices = summary.slices.into_iter().enumerate();
    Ok(Record {
        session: summary.session,
        seq: summary.seq.into(),
        is_sessionless: false,
        cohort: summary.cohort.map(|cohort| cohort as u8),
        time_ms,
        age_ms: summary.age_ms.map(|ms| ms.round() as u64),
        duration_ms: summary.duration_ms.round() as u64,
        labels,
        sample_interval_ms,
        sample_rate: probe.sample_rate,
        clock_step_micros: (probe.clock_step_ms * 1000.0).round() as u32,
        is_unclean: summary.unclean,
        errors: summary.errors,
        dropped: summary.dropped,
        evidence,
        slices: slices
            .map(|(index, slice)| {
                read_slice(slice, sample_interval_ms).with_context(|| format!("slices[{index}]"))
            })
            .chain(launch)
            .collect::<Result<_>>()?,
    })
}

/// A launch belongs to no context. One that took over a minute counts as a minute.
fn launch_slice(launch_ms: f64) -> Result<RecordSlice> {
    check_number("launchMs", launch_ms, 0.0, MAX_SPAN_MS)?;
    Ok(RecordSlice {
        signals: vec![(Signal::Launch, Histogram::of_ms([launch_ms]))],
        ..RecordSlice::default()
    })
}

fn read_slice(slice: Slice, sample_interval_ms: u32) -> Result<RecordSlice> {
    check_number("activeMs", slice.active_ms, 0.0, MAX_SPAN_MS)?;
    let mut context = Labels::new();
    add_labels(&mut context, CONTEXT.trim_end_matches('.'), slice.context)?;
    let mut signals = Vec::with_capacity(slice.signals.0.len());
    for (name, distribution) in slice.signals.0 {
        let signal = Signal::from_name(&name).with_context(|| {
            let name = excerpt(&name);
            format!("{name:?} is no signal: a timing's name is 1 to 64 letters, digits, - or _")
        })?;
        let histogram = wire::decode(&distribution.hdr)
            .map_err(|error| anyhow!("{}.hdr {error}", signal.name()))?;
        if signal == Signal::Lag {
            let observed_ms = histogram.total() * u64::from(sample_interval_ms);
            ensure!(
                observed_ms <= MAX_OBSERVED_MS,
                "lag stands for {observed_ms} ms, past the limit of {MAX_OBSERVED_MS}"
            );
        }
        if !histogram.is_empty() {
            signals.push((signal, histogram));
        }
    }
    Ok(RecordSlice { context, active_ms: slice.active_ms.round() as u64, signals })
}

fn check_number(name: &str, value: f64, least: f64, most: f64) -> Result<()> {
    ensure!(
        (least..=most).contains(&value),
        "{name} is {value:?}; the limits are {least} and {most}"
    );
    Ok(())
}
