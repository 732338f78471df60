//! The names and sentences that all formats of a report share.

use crate::answers::report::{Report, Row};
use crate::model::group::Losses;
use crate::model::label_use::OVERFLOW;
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
    notes.extend(report.dropped.and_then(describe_losses));
    if report.groups.iter().flat_map(Row::values).any(|value| value == OVERFLOW) {
        notes.push(format!(
            "{OVERFLOW} holds the values past an app's limit; `loopscope labels` shows how to \
             clear it."
        ));
    }
    if let Some(one_in) = report.evidence_one_in {
        notes.push(format!(
            "Memory and signatures of the largest groups are from one session in {one_in}."
        ));
    }
    if report.groups.iter().any(|row| row.count > 0 && row.intervals.is_empty()) {
        notes.push(
            "Intervals need the sessions of several sets, and raw samples need a session column."
                .into(),
        );
    }
    if report.groups.iter().any(|row| row.lacks_cohorts) {
        notes.push(
            "Some data has no cohort, so intervals may be too narrow where sets come back.".into(),
        );
    }
    notes
}

/// `None` if nothing was lost.
fn describe_losses(Losses { gap, gap_ms, hidden, summaries }: Losses) -> Option<String> {
    let gaps = format!("gaps: {} ({} s in all)", count(gap), count(gap_ms.div_ceil(1000)));
    let parts = [
        (gap > 0).then_some(gaps),
        (hidden > 0).then(|| format!("samples cut off by a hide or pause: {}", count(hidden))),
        (summaries > 0)
            .then(|| format!("summaries that sets could not keep: {}", count(summaries))),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| format!("Not in these figures are {}.", parts.join("; ")))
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
