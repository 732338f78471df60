//! Lists the sessions that ended uncleanly.

use super::slices;
use crate::model::query::Query;
use crate::model::record::session_hash;
use crate::model::time::DAY_MS;
use crate::store::interface::first_day_of_exits;
use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use rustc_hash::FxHashSet;

struct Exit {
    session: u64,
    time_ms: i64,
    names_a_context: bool,
}

/// The reports of unclean exits that can matter to some queries.
pub struct Exits(Vec<Exit>);

fn earliest_ms(query: &Query) -> i64 {
    i64::from(first_day_of_exits(&query.filter)) * DAY_MS
}

impl Exits {
    pub fn read(db: &Connection, queries: &[Query]) -> Result<Self> {
        let mut exits = Vec::new();
        let Some(since_ms) = queries.iter().map(earliest_ms).min() else { return Ok(Self(exits)) };
        let no_context: Option<i64> = db
            .query_row("SELECT id FROM label_sets WHERE json = '{}'", [], |row| row.get(0))
            .optional()?;
        let mut select = db.prepare(
            "SELECT session, time_ms, slices FROM summaries WHERE is_unclean AND +time_ms >= ?1",
        )?;
        let mut rows = select.query([since_ms])?;
        while let Some(row) = rows.next()? {
            let first_slice = slices::take(&mut row.get_ref(2)?.as_blob()?);
            exits.push(Exit {
                session: session_hash(row.get_ref(0)?.as_str()?),
                time_ms: row.get(1)?,
                names_a_context: first_slice.is_some_and(|slice| Some(slice.context) != no_context),
            });
        }
        Ok(Self(exits))
    }

    /// The sessions that count as unclean in every group that they are seen in. If the query is
    /// about contexts, those are only the sessions that did not say in which context they ended.
    pub fn unclean_everywhere(&self, query: &Query) -> FxHashSet<u64> {
        let (since_ms, is_whole) = (earliest_ms(query), query.is_by_whole_windows());
        let counts = |exit: &&Exit| exit.time_ms >= since_ms && (is_whole || !exit.names_a_context);
        self.0.iter().filter(counts).map(|exit| exit.session).collect()
    }
}
