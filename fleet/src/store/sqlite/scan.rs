//! Visits the slices that a filter accepts, each with the number of its group.
//!
//! Conditions and keys are worked out once for each distinct set of labels, not for each row. No user text enters SQL.

use super::slices::{self, StoredSlice};
use crate::model::group::{MAX_GROUPS, TooManyGroups};
use crate::model::query::{Dimension, Filter};
use crate::model::record::{is_synthetic, session_hash};
use crate::model::time::{self, HOUR_MS};
use anyhow::{Context, Result, ensure};
use loopscope_summary::Labels;
use rusqlite::Connection;
use rustc_hash::FxHashMap;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

pub const DAMAGED: &str = "the store has a damaged row";

/// Where a dimension's value comes from. A group is one combination of values from each.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Summary,
    Context,
    Time,
    Session,
}

fn source_of(dimension: &Dimension) -> Source {
    match dimension.0.as_str() {
        "day" | "hour" => Source::Time,
        "session" => Source::Session,
        _ if dimension.is_context() => Source::Context,
        _ => Source::Summary,
    }
}

/// What is known of a summary.
pub struct Row {
    /// `None` for raw samples whose sessions are unknown.
    pub session: Option<u64>,
    pub sample_interval_ms: u64,
    pub sample_rate: f64,
    pub clock_step_micros: u32,
    pub is_unclean: bool,
    pub is_synthetic: bool,
    /// The window's errors and its length. Only its first slice has them, so that they count once.
    pub errors: Option<(u32, u64)>,
}

/// Numbers the distinct combinations of values that one source gives to the dimensions.
struct Part<'a> {
    source: Source,
    filter: &'a Filter,
    by: &'a [Dimension],
    numbers: HashMap<Vec<String>, u32>,
}

impl Part<'_> {
    /// `None` if a condition rejects these labels.
    fn number_of(&mut self, labels: &Labels) -> Option<u32> {
        let value = |dimension: &Dimension| labels.get(&dimension.0).map_or("", String::as_str);
        let mut conditions = self
            .filter
            .conditions
            .iter()
            .filter(|condition| source_of(&condition.dimension) == self.source);
        conditions.all(|condition| condition.accepts(value(&condition.dimension))).then(|| {
            let own = self.by.iter().filter(|dimension| source_of(dimension) == self.source);
            let next = self.numbers.len() as u32;
            *self
                .numbers
                .entry(own.map(|dimension| value(dimension).into()).collect())
                .or_insert(next)
        })
    }

    fn is_used(&self) -> bool {
        let tested = self.filter.conditions.iter().map(|condition| &condition.dimension);
        tested.chain(self.by).any(|dimension| source_of(dimension) == self.source)
    }

    fn into_values(self) -> Vec<Vec<String>> {
        let mut numbered: Vec<_> = self.numbers.into_iter().collect();
        numbered.sort_by_key(|(_, number)| *number);
        numbered.into_iter().map(|(values, _)| values).collect()
    }
}

fn remembered<K: Hash + Eq, V: Copy>(
    cache: &mut FxHashMap<K, V>,
    key: K,
    find: impl FnOnce() -> Result<V>,
) -> Result<V> {
    Ok(match cache.entry(key) {
        Entry::Occupied(entry) => *entry.get(),
        Entry::Vacant(entry) => *entry.insert(find()?),
    })
}

pub fn label_set(db: &Connection, id: i64) -> Result<Labels> {
    let json: String = db
        .prepare_cached("SELECT json FROM label_sets WHERE id = ?1")?
        .query_row([id], |row| row.get(0))?;
    serde_json::from_str(&json).context(DAMAGED)
}

/// Group numbers count from 0 in the order of first sight. Returns each group's key.
pub fn scan(
    db: &Connection,
    filter: &Filter,
    by: &[Dimension],
    mut visit: impl FnMut(usize, &Row, &StoredSlice) -> Result<()>,
) -> Result<Vec<Vec<String>>> {
    const SOURCES: [Source; 4] = [Source::Summary, Source::Context, Source::Time, Source::Session];
    let mut parts = SOURCES.map(|source| Part { source, filter, by, numbers: HashMap::new() });
    let [summary_part, context_part, time_part, session_part] = &mut parts;
    let (mut summaries, mut contexts, mut hours) = Default::default();
    let mut groups = FxHashMap::<[u32; 4], usize>::default();
    let unused_session =
        if session_part.is_used() { None } else { session_part.number_of(&Labels::new()) };

    let columns = "label_set, time_ms, session, is_sessionless, sample_interval_ms, sample_rate, clock_step_micros, is_unclean, slices, errors, duration_ms";
    // Reading the table in its own order is quicker than following the index through all of it.
    let time = if filter.since_ms.or(filter.until_ms).is_some() { "time_ms" } else { "+time_ms" };
    let mut statement =
        db.prepare(&format!("SELECT {columns} FROM summaries WHERE {time} >= ?1 AND {time} < ?2"))?;
    let mut rows = statement
        .query((filter.since_ms.unwrap_or(i64::MIN), filter.until_ms.unwrap_or(i64::MAX)))?;
    while let Some(row) = rows.next()? {
        let (labels_id, time_ms): (i64, i64) = (row.get(0)?, row.get(1)?);
        let (summary, is_synthetic) = remembered(&mut summaries, labels_id, || {
            let labels = label_set(db, labels_id)?;
            Ok((summary_part.number_of(&labels), is_synthetic(&labels)))
        })?;
        let Some(summary) = summary else { continue };
        let hour = remembered(&mut hours, time_ms.div_euclid(HOUR_MS), || {
            Ok(time_part.number_of(
                &[("day".into(), time::day(time_ms)), ("hour".into(), time::hour(time_ms))].into(),
            ))
        })?;
        let session_id = if row.get(3)? { None } else { Some(row.get_ref(2)?.as_str()?) };
        let session = unused_session.or_else(|| {
            session_part
                .number_of(&[("session".into(), session_id.unwrap_or_default().into())].into())
        });
        let (Some(hour), Some(session)) = (hour, session) else { continue };
        let mut facts = Row {
            errors: row.get::<_, Option<u32>>(9)?.zip(Some(row.get::<_, i64>(10)? as u64)),
            session: session_id.map(session_hash),
            sample_interval_ms: row.get::<_, u32>(4)?.into(),
            sample_rate: row.get(5)?,
            clock_step_micros: row.get(6)?,
            is_unclean: row.get(7)?,
            is_synthetic,
        };
        let mut blob = row.get_ref(8)?.as_blob()?;
        while !blob.is_empty() {
            let slice = slices::take(&mut blob).context(DAMAGED)?;
            let context = remembered(&mut contexts, slice.context, || {
                Ok(context_part.number_of(&label_set(db, slice.context)?))
            })?;
            if let Some(context) = context {
                let next = groups.len();
                let group = *groups.entry([summary, context, hour, session]).or_insert(next);
                ensure!(group < MAX_GROUPS, TooManyGroups);
                visit(group, &facts, &slice)?;
                facts.errors = None;
            }
        }
    }

    let values = parts.map(Part::into_values);
    let mut keys = vec![Vec::new(); groups.len()];
    for (numbers, group) in groups {
        let mut unread = [0, 1, 2, 3].map(|part| values[part][numbers[part] as usize].iter());
        keys[group] = by
            .iter()
            .filter_map(|dimension| unread[source_of(dimension) as usize].next().cloned())
            .collect();
    }
    Ok(keys)
}
