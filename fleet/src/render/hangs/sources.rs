//! A function's source lines, and what became of the source maps, in words.

use crate::answers::hangs::symbol::SourceLines;
use crate::answers::hangs::{MapOutcome, Script};

/// A build can have hundreds of chunks. The JSON has them all.
const MOST_SCRIPTS: usize = 12;
const MOST_UNUSED: usize = 5;

/// The lines with their numbers, each after `indent` and with a line end.
pub fn listing(source: &SourceLines, indent: &str) -> String {
    let first = source.first_line as usize;
    let width = (first + source.lines.len().saturating_sub(1)).to_string().len();
    let line =
        |(text, number)| format!("{indent}{number:>width$} | {text}").trim_end().to_owned() + "\n";
    source.lines.iter().zip(first..).map(line).collect()
}

fn outcome(script: &Script) -> String {
    let Script { frames, resolved_frames, debug_id, .. } = script;
    let map = script.map.as_deref().unwrap_or_default();
    match script.outcome {
        MapOutcome::Resolved if resolved_frames == frames => format!("resolved by {map}"),
        MapOutcome::Resolved => format!("{resolved_frames} of {frames} frames resolved by {map}"),
        MapOutcome::NoMap if debug_id.is_empty() => {
            "no source map has its name; add one with upload-maps or --source-map".into()
        }
        MapOutcome::NoMap => format!(
            "no source map has its debug id {debug_id}; add one with upload-maps or --source-map"
        ),
        MapOutcome::OtherBuild => {
            format!("not resolved: its debug id is {debug_id}, and {map} is of another build")
        }
        MapOutcome::OtherVersion => format!("not resolved: {map} is for another version"),
        MapOutcome::NoPlace => "not resolved: its evidence has no line or offset".into(),
        MapOutcome::NeedsScript => {
            format!("not resolved: its evidence has offsets, which need the script beside {map}")
        }
        MapOutcome::NotInMap => {
            format!("not resolved: {map} has nothing at its frames' places; is it of this build?")
        }
    }
}

/// For each script, which map resolved it or why none did; and the maps that nothing used.
pub fn map_notes(scripts: &[Script], unused_maps: &[String]) -> Vec<String> {
    // Without a place or a map there is nothing to say, and failures matter most.
    let mut told: Vec<_> = scripts
        .iter()
        .filter(|each| each.outcome != MapOutcome::NoPlace || each.map.is_some())
        .collect();
    told.sort_by_key(|each| each.outcome == MapOutcome::Resolved);
    let mut notes: Vec<_> = told
        .iter()
        .take(MOST_SCRIPTS)
        .map(|each| format!("{}: {}.", each.script, outcome(each)))
        .collect();
    if told.len() > MOST_SCRIPTS {
        notes.push(format!("The JSON lists {} more scripts.", told.len() - MOST_SCRIPTS));
    }
    if !unused_maps.is_empty() {
        let (named, more) = unused_maps.split_at(unused_maps.len().min(MOST_UNUSED));
        let more =
            if more.is_empty() { String::new() } else { format!("; and {} more", more.len()) };
        notes.push(format!("Source maps that resolved no script: {}{more}.", named.join("; ")));
    }
    notes
}
