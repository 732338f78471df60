//! Finds the sessions that were seen last.

use super::blocks::reader::Snapshot;
use super::keys::SliceKeys;
use crate::model::query::{Detail, Dimension, Filter, Query};
use crate::model::signal::Signal;
use anyhow::Result;
use std::cmp::Reverse;
use std::collections::HashSet;

pub fn newest(snapshot: &Snapshot, filter: &Filter, most: usize) -> Result<Vec<String>> {
    let session = [Dimension::named("session")];
    let blocks = snapshot.blocks([(filter, &session[..])])?.with_slices(&[]).last_stored_first();
    let query = Query::new(filter.clone(), Vec::new(), Signal::Lag, Detail::Counts);
    let (mut keys, mut newest) = (SliceKeys::new(&query), Vec::new());
    while let Some(block) = blocks.next()? {
        let ids = block.dictionary(&session[0])?;
        for run in keys.runs_in(snapshot, &block)? {
            let window = &block.windows[run.window];
            if !window.is_sessionless {
                newest.push((Reverse(window.time_ms), ids.value(run.window).to_owned()));
            }
        }
        newest.sort_unstable();
        let mut seen = HashSet::new();
        newest.retain(|(_, id)| seen.len() < most && seen.insert(id.clone()));
        if let Some((Reverse(time_ms), _)) = newest.last().filter(|_| newest.len() == most) {
            blocks.skip_before(*time_ms);
        }
    }
    Ok(newest.into_iter().map(|(_, id)| id).collect())
}
