//! The sessions that were last heard from.

use super::outline::Outline;
use crate::answers::no_match::{self, NoMatch};
use crate::model::query::Filter;
use crate::store::Store;
use anyhow::Result;

const PAGE_SIZE: usize = 50;

/// One page of sessions.
pub struct Newest {
    /// With their ids. Their figures are of all their windows, whatever was selected.
    pub sessions: Vec<(String, Outline)>,
    /// Whether there are older ones.
    pub has_more: bool,
    /// Why there are none, if there are none.
    pub no_match: Option<NoMatch>,
}

/// The sessions that `filter` accepts, on the `page` with this number from 1.
pub fn load(store: &dyn Store, filter: &Filter, page: usize) -> Result<Newest> {
    let skipped = (page - 1).saturating_mul(PAGE_SIZE).min(u32::MAX as usize);
    let found = store.newest_sessions(filter, skipped + PAGE_SIZE + 1)?;
    let ids: Vec<_> = found.iter().skip(skipped).take(PAGE_SIZE).cloned().collect();
    let records = store.records_of(&ids)?;
    let with_outline = |id: String| {
        let outline = Outline::of(records.iter().filter(|record| record.session == id))?;
        Some((id, outline))
    };
    let mut sessions: Vec<_> = ids.into_iter().filter_map(with_outline).collect();
    // The store goes by when the last window opened, and a reader by when it closed.
    sessions.sort_by_key(|(_, outline)| std::cmp::Reverse(outline.last_ms));
    Ok(Newest {
        sessions,
        has_more: found.len() > skipped + PAGE_SIZE,
        no_match: if found.is_empty() { no_match::explain(store, filter)? } else { None },
    })
}
