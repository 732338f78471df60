//! Names a summary's labels by their dimensions, and checks their lengths.

use super::limits::{MAX_KEY_CHARS, MAX_LABELS, MAX_USER_AGENT_CHARS, MAX_VALUE_CHARS};
use crate::model::text::excerpt;
use crate::model::user_agent::USER_AGENT;
use anyhow::{Result, ensure};
use loopscope_summary::Labels;

/// Adds the labels of one `part` of a summary under their dimensions' names.
pub fn add_labels(labels: &mut Labels, part: &str, given: Labels) -> Result<()> {
    ensure!(
        given.len() <= MAX_LABELS,
        "{part} has {} labels, past the limit of {MAX_LABELS}",
        given.len()
    );
    for (key, value) in given {
        check_text(&format!("a key of {part}"), &key, MAX_KEY_CHARS)?;
        let dimension = match (part, key.as_str()) {
            ("app", "name") => "app".into(),
            ("app", "version" | "env" | "build") => key,
            ("device", "platform" | "brand" | "model" | "chipset" | "firmware" | "browser") => key,
            _ => format!("{part}.{key}"),
        };
        add_label(labels, dimension, value)?;
    }
    Ok(())
}

/// Adds one label if it is within the limits. An empty value is the same as none.
pub fn add_label(labels: &mut Labels, dimension: String, value: String) -> Result<()> {
    check_text(
        &dimension,
        &value,
        if dimension == USER_AGENT { MAX_USER_AGENT_CHARS } else { MAX_VALUE_CHARS },
    )?;
    // Some platforms pad their answers, and a condition could not name such a value.
    match value.trim() {
        "" => None,
        trimmed if trimmed.len() == value.len() => labels.insert(dimension, value),
        trimmed => labels.insert(dimension, trimmed.into()),
    };
    Ok(())
}

pub fn check_text(name: &str, text: &str, most_chars: usize) -> Result<()> {
    let fits = text.len() <= most_chars || text.chars().count() <= most_chars;
    ensure!(fits, "{} is past the limit of {most_chars} characters", excerpt(name));
    Ok(())
}
