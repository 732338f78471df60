//! Lists the sessions that ended uncleanly.

use super::slices;
use crate::model::query::Query;
use crate::model::record::session_hash;
use crate::model::time::DAY_MS;
use crate::store::interface::first_day_of_exits;
use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use rustc_hash::FxHashSet;

/// The sessions that count as unclean in every group that they are seen in. If the query is about
/// contexts, those are only the sessions that did not say in which context they ended.
pub fn unclean_everywhere(db: &Connection, query: &Query) -> Result<FxHashSet<u64>> {
    let no_context: Option<i64> = db
        .query_row("SELECT id FROM label_sets WHERE json = '{}'", [], |row| row.get(0))
        .optional()?;
    let mut select =
        db.prepare("SELECT session, slices FROM summaries WHERE is_unclean AND +time_ms >= ?1")?;
    let mut rows = select.query([i64::from(first_day_of_exits(&query.filter)) * DAY_MS])?;
    let (mut sessions, is_by_whole_windows) = (FxHashSet::default(), query.is_by_whole_windows());
    while let Some(row) = rows.next()? {
        let first_slice = slices::take(&mut row.get_ref(1)?.as_blob()?);
        if is_by_whole_windows || first_slice.is_none_or(|slice| Some(slice.context) == no_context)
        {
            sessions.insert(session_hash(row.get_ref(0)?.as_str()?));
        }
    }
    Ok(sessions)
}
