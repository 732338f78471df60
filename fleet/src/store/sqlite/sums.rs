//! Adds up the slices of each group.

use super::scan::{DAMAGED, label_set, scan};
use crate::model::group::{Group, LagTimes};
use crate::model::histogram::{Accumulator, DenseBudget, bucket_of};
use crate::model::query::Query;
use crate::model::record::{SESSION_GROUPS, session_hash};
use crate::model::signal::Signal;
use crate::model::time::DAY_MS;
use crate::store::interface::first_day_of_exits;
use anyhow::{Context, Result};
use rusqlite::Connection;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Default)]
struct Sums {
    /// The figures that are plain counts.
    group: Group,
    by_session_group: FxHashMap<u8, Accumulator>,
    by_context: FxHashMap<i64, Accumulator>,
    clock_steps: FxHashMap<u16, u64>,
    error_windows: BTreeMap<u8, FxHashMap<u16, u64>>,
    sessions: FxHashMap<u64, Seen>,
}

#[derive(Default)]
struct Seen {
    /// A session with only `lag` samples is not yet one of another signal's sessions.
    belongs: bool,
    has_hang: bool,
}

impl Sums {
    fn finish(
        mut self,
        db: &Connection,
        key: Vec<String>,
        unclean: &FxHashSet<u64>,
    ) -> Result<Group> {
        self.sessions.retain(|_, seen| seen.belongs);
        let mut by_session_group: Vec<_> =
            self.by_session_group.into_iter().map(|(number, sum)| (number, sum.finish())).collect();
        by_session_group.sort_by_key(|(number, _)| *number);
        let by_context =
            self.by_context.into_iter().map(|(id, sum)| Ok((label_set(db, id)?, sum.finish())));
        let mut by_context = by_context.collect::<Result<Vec<_>>>()?;
        by_context.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Group {
            key,
            by_session_group,
            by_context,
            clock_steps: self.clock_steps.into_iter().collect(),
            error_windows: self
                .error_windows
                .into_iter()
                .map(|(group, windows)| (group, windows.into_iter().collect()))
                .collect(),
            sessions: self.sessions.len() as u64,
            sessions_with_hang: self.sessions.values().filter(|seen| seen.has_hang).count() as u64,
            unclean_sessions: self
                .sessions
                .keys()
                .filter(|session| unclean.contains(session))
                .count() as u64,
            ..self.group
        })
    }
}

pub fn groups(db: &Connection, query: &Query) -> Result<Vec<Group>> {
    let is_by_whole_windows = query.is_by_whole_windows();
    let mut all: Vec<Sums> = Vec::new();
    let mut budget = DenseBudget::default();
    let (mut lag, mut other) = (Vec::new(), Vec::new());
    let keys = scan(db, &query.filter, &query.by, |group, row, slice| {
        if group == all.len() {
            all.push(Sums::default());
        }
        let sums = &mut all[group];
        slice.read(Signal::Lag, &mut lag).context(DAMAGED)?;
        let (buckets, weight) = if query.signal == Signal::Lag {
            (&lag, row.sample_interval_ms)
        } else {
            slice.read(query.signal, &mut other).context(DAMAGED)?;
            (&other, 1)
        };
        let times = LagTimes::of(&lag, row.sample_interval_ms, row.sample_rate);
        sums.group.lag.add(times);
        let belongs = !buckets.is_empty() || row.is_unclean && is_by_whole_windows;
        if let Some(session) = row.session.filter(|_| belongs || times.hang_ms > 0) {
            let seen = sums.sessions.entry(session).or_default();
            seen.has_hang |= times.hang_ms > 0;
            seen.belongs |= belongs;
        }
        let session_group = (row.session.unwrap_or(0) % SESSION_GROUPS as u64) as u8;
        if let Some((errors, duration_ms)) =
            row.errors.filter(|_| is_by_whole_windows && !row.is_unclean)
        {
            *sums
                .error_windows
                .entry(session_group)
                .or_default()
                .entry(bucket_of(errors))
                .or_default() += 1;
            sums.group.errors += u64::from(errors);
            sums.group.error_time_ms += duration_ms;
        }
        if !buckets.is_empty() {
            let samples = buckets.iter().map(|(_, count)| count).sum::<u64>();
            sums.group.samples += samples;
            sums.group.has_sessionless |= row.session.is_none();
            sums.group.has_synthetic |= row.is_synthetic;
            *sums.clock_steps.entry(bucket_of(row.clock_step_micros)).or_default() += samples;
            sums.by_session_group.entry(session_group).or_default().add(
                buckets,
                weight,
                &mut budget,
            );
            if query.with_contexts {
                sums.by_context.entry(slice.context).or_default().add(buckets, weight, &mut budget);
            }
        }
        Ok(())
    })?;

    let mut select =
        db.prepare("SELECT session FROM summaries WHERE is_unclean AND +time_ms >= ?1")?;
    let from_ms = i64::from(first_day_of_exits(&query.filter)) * DAY_MS;
    let unclean = select
        .query_map([from_ms], |row| Ok(session_hash(row.get_ref(0)?.as_str()?)))?
        .collect::<Result<_, _>>()?;
    let groups = all.into_iter().zip(keys).map(|(sums, key)| sums.finish(db, key, &unclean));
    let mut groups = groups.collect::<Result<Vec<_>>>()?;
    groups.retain(|group| group.samples > 0 || group.sessions > 0);
    groups.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(groups)
}
