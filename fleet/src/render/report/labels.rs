//! The use of the limits on labels, for the terminal.

use crate::answers::report::labels::Usage;
use crate::model::label_use::{LabelUse, OVERFLOW};
use crate::model::text::{count, label, printable};
use crate::render::table::plain_table;

/// The table, and what to do about any label that is full.
pub fn usage(rows: &[Usage]) -> String {
    if rows.is_empty() {
        return "No labels count against the limits yet.\n".into();
    }
    let cells = |row: &Usage| {
        let state = if row.is_full { "FULL" } else { "" };
        vec![
            label(&row.app),
            printable(&row.label),
            count(row.used),
            count(row.limit),
            state.into(),
        ]
    };
    let header = ["app", "label", "used", "limit", ""].map(String::from).into();
    let mut text = plain_table(header, rows.iter().map(cells), 2..4);
    text += "\n\n* counts the names of an app's labels, and timing.* those of its timings.\n";
    if rows.iter().any(|row| row.is_full) {
        text += &format!(
            "A full label keeps the samples of new values under {OVERFLOW}. Stop the app from \
             putting ids in it, then run\n  loopscope labels --app APP --clear LABEL\n"
        );
    }
    text
}

/// Says which labels were cleared.
pub fn cleared(labels: &[LabelUse]) -> String {
    let places = count(labels.iter().map(|each| each.values).sum());
    let what = match labels {
        [only] => printable(&only.name),
        _ => format!("{} labels", count(labels.len() as u64)),
    };
    format!("Places freed in {what}: {places}. No summary was changed.\n")
}
