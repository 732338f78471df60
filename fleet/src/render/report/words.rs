//! The names and sentences that all formats of a report share.

use crate::answers::report::{Report, Row};
use crate::model::text::{count, figure, label, percent, printable};
use crate::stats::modes::Mode;

/// A row's key, for display.
pub fn title(row: &Row) -> String {
    if row.key.is_empty() {
        "all".into()
    } else {
        row.values().map(label).collect::<Vec<_>>().join(" / ")
    }
}

/// What a reader must know beside the rows.
pub fn notes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    if report.synthetic {
        notes.push("This includes synthetic data.".into());
    }
    if report.omitted_groups > 0 {
        notes.push(format!("Groups not shown: {}.", count(report.omitted_groups as u64)));
    }
    if report.unclean_sessions_without_samples > 0 {
        let sessions = count(report.unclean_sessions_without_samples);
        notes.push(format!("Sessions that ended uncleanly in groups with no samples: {sessions}."));
    }
    if let Some(one_in) = report.evidence_one_in {
        notes.push(format!("Memory and signatures are from one session in {one_in}."));
    }
    if report.groups.iter().any(|row| row.intervals.is_empty()) {
        notes.push(
            "Intervals need several sessions, and raw samples need a session column for them."
                .into(),
        );
    }
    notes
}

/// Such as "the peak at 12 ms is 80% screen=home (30% of all samples)".
pub fn describe_mode(mode: &Mode) -> String {
    let why = mode
        .explained_by
        .as_ref()
        .map(|why| format!(" is {} {}", percent(why.share), context_of(mode)));
    let (peak, share) = (figure(mode.peak_ms), percent(mode.share));
    format!("the peak at {peak} ms{} ({share} of all samples)", why.unwrap_or_default())
}

/// The labels that explain `mode`; empty if none do.
pub fn context_of(mode: &Mode) -> String {
    let labels = mode.explained_by.iter().flat_map(|explanation| &explanation.context);
    labels
        .map(|(key, value)| printable(&format!("{key}={value}")))
        .collect::<Vec<_>>()
        .join(" and ")
}
