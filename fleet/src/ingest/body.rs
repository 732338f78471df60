//! Splits a request's body into summaries, so that a bad one does not cost the good ones beside it.

use super::limits::MAX_SUMMARIES;
use super::summary::read_summary;
use crate::model::record::Record;
use anyhow::{Result, ensure};
use serde_json::value::RawValue;

/// Reads one summary, an array of them, or one a line. An error refuses the whole body.
pub fn read_body(body: &str, received_ms: i64) -> Result<Vec<Result<Record>>> {
    let body = body.trim_start_matches('\u{feff}').trim();
    let texts: Vec<&str> = if body.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(body)
            .map_err(|error| anyhow::anyhow!("not a JSON array: {error}"))?;
        items.into_iter().map(RawValue::get).collect()
    } else if body.contains('\n') && serde_json::from_str::<&RawValue>(body).is_err() {
        body.lines().filter(|line| !line.trim().is_empty()).collect()
    } else {
        ensure!(!body.is_empty(), "the body is empty");
        vec![body]
    };
    ensure!(
        texts.len() <= MAX_SUMMARIES,
        "{} summaries are past the limit of {MAX_SUMMARIES} a request",
        texts.len()
    );
    Ok(texts.into_iter().map(|text| read_summary(text, Some(received_ms))).collect())
}
