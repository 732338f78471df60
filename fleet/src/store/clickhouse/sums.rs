//! Has ClickHouse add up the slices of each group.
//!
//! It takes up to three scans, so during ingest a later one can see a few more summaries.

use super::binary::{Decode, take_numbers};
use super::client::Client;
use super::sql::{Key, SignalColumns, among, rows};
use crate::model::group::{Group, LagTimes, Losses};
use crate::model::histogram::{BUCKETS, Histogram};
use crate::model::query::{Detail, Query};
use crate::model::record::SESSION_GROUPS;
use crate::model::time::DAY_MS;
use crate::store::interface::{GroupVisitor, first_day_of_exits};
use crate::store::threads::for_each_on_threads;
use anyhow::{Result, ensure};
use std::collections::HashMap;

/// The state of this aggregate is a table of weights by value, which is a histogram. It adds up two
/// to four times as fast as `sumMap`, and its form is fixed because servers keep it on disk: a
/// count, then each value with its weight.
const HISTOGRAM: &str = "quantileExactWeighted";

impl Decode for Histogram {
    fn decode(bytes: &mut &[u8]) -> Result<Self> {
        let mut buckets = Vec::<(u16, u64)>::decode(bytes)?;
        let is_valid = |(bucket, _): &(u16, u64)| usize::from(*bucket) < BUCKETS;
        ensure!(buckets.iter().all(is_valid), "a bucket is damaged");
        buckets.sort_unstable_by_key(|(bucket, _)| *bucket);
        Ok(buckets.into_iter().collect())
    }
}

/// Takes a histogram off the front of `row` without reading it.
fn take_histogram<'a>(row: &mut &'a [u8]) -> Result<&'a [u8]> {
    let whole = *row;
    take_numbers::<{ size_of::<u16>() + size_of::<u64>() }>(row)?;
    Ok(&whole[..whole.len() - row.len()])
}

/// A group whose large histograms are still as the server sent them.
#[derive(Default)]
struct Unread<'a> {
    group: Group,
    by_session_group: Vec<(u8, &'a [u8])>,
    by_context: Vec<(Vec<String>, Vec<String>, &'a [u8])>,
}

pub fn for_each_group(client: &Client, query: &Query, visit: &GroupVisitor) -> Result<()> {
    let (key, mut rows) = (Key::new(&query.by), rows(&query.filter, None));
    if let Some(keys) = &query.only {
        rows += &format!(" AND {}", among(&query.by, keys));
    }
    let answer_from = |least: Detail, sql: fn(&Query, &Key, &str) -> String| {
        if query.detail < least { Ok(Vec::new()) } else { client.answer(&sql(query, &key, &rows)) }
    };
    let histograms = answer_from(Detail::Histogram, histograms_sql)?;
    let contexts = answer_from(Detail::Contexts, contexts_sql)?;
    let counts = answer_from(Detail::Counts, counts_sql)?;

    let mut groups = HashMap::<_, Unread>::new();
    let mut answer = &counts[..];
    while !answer.is_empty() {
        take_counts(&mut groups.entry(key.take(&mut answer)?).or_default().group, &mut answer)?;
    }
    let mut answer = &histograms[..];
    while !answer.is_empty() {
        groups.entry(key.take(&mut answer)?).or_default().add_histograms(&mut answer)?;
    }
    let mut answer = &contexts[..];
    while !answer.is_empty() {
        let group = groups.entry(key.take(&mut answer)?).or_default();
        let (names, values) = Decode::decode(&mut answer)?;
        group.by_context.push((names, values, take_histogram(&mut answer)?));
    }
    groups.retain(|key, Unread { group, .. }| {
        query.wants(key) && (group.samples > 0 || group.unclean_exits > 0)
    });
    for_each_on_threads(groups.into_iter(), |(key, unread)| {
        client.check_cancel()?;
        visit(Group { key, ..unread.read()? })
    })
}

/// One row for each jackknife group of each group.
fn histograms_sql(query: &Query, key: &Key, rows: &str) -> String {
    let SignalColumns { samples, buckets, weights } = SignalColumns::of(&query.signal);
    let count = if query.detail >= Detail::Cohorts { SESSION_GROUPS } else { 1 };
    let Key { columns, names, .. } = key;
    format!(
        "SELECT {columns}
            toUInt8(if(is_sessionless, 0, if(has_cohort, cohort, session_hash) % {count}))
                AS session_group,
            {HISTOGRAM}ArrayState({buckets}, {weights}),
            {HISTOGRAM}State(clock_step_bucket, {samples})
         {rows} AND {samples} > 0 GROUP BY {names}session_group"
    )
}

impl<'a> Unread<'a> {
    fn add_histograms(&mut self, row: &mut &'a [u8]) -> Result<()> {
        self.by_session_group.push((u8::decode(row)?, take_histogram(row)?));
        let (steps, more) = (&mut self.group.clock_steps, Histogram::decode(row)?);
        *steps = steps.buckets().chain(more.buckets()).collect();
        Ok(())
    }

    fn read(self) -> Result<Group> {
        let mut group = self.group;
        for (number, mut histogram) in self.by_session_group {
            group.by_session_group.push((number, Histogram::decode(&mut histogram)?));
        }
        for (names, values, mut histogram) in self.by_context {
            let context = names.into_iter().zip(values).collect();
            group.by_context.push((context, Histogram::decode(&mut histogram)?));
        }
        group.by_session_group.sort_by_key(|(number, _)| *number);
        group.by_context.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(group)
    }
}

/// One row for each group, from one for each of its sessions.
fn counts_sql(query: &Query, key: &Key, rows: &str) -> String {
    let samples = SignalColumns::of(&query.signal).samples;
    let first_day = first_day_of_exits(&query.filter);
    let (exit_here, unclean_everywhere) = if query.is_by_whole_windows() {
        ("is_unclean", format!("receipts WHERE is_unclean = 1 AND day >= {first_day}"))
    } else {
        let exits = format!(
            "slices WHERE is_unclean AND slice = 0 AND empty(context_names) AND time_ms >= {}",
            i64::from(first_day) * DAY_MS
        );
        ("is_unclean AND notEmpty(context_names)", exits)
    };
    let is_whole = u8::from(query.is_by_whole_windows());
    let once = format!("slice = 0 AND {is_whole}");
    let has_errors = format!("has_errors AND NOT is_unclean AND {is_whole}");
    let Key { columns, names, .. } = key;
    // Sums wrap around, so the represented time comes in halves.
    let sessions = format!(
        "SELECT {columns}session_hash, NOT is_sessionless AS is_session,
            sum({samples}) AS samples, sum(observed_ms) AS observed, sum(busy_ms) AS busy,
            sum(hang_ms) AS hang, sum(bitShiftRight(represented_ms, 32)) AS high,
            sum(bitAnd(represented_ms, 4294967295)) AS low,
            sumIf(dropped_gaps, {once}) AS gaps,
            sumIf(toUInt64(dropped_gap_ms + 0.5), {once}) AS gap_ms,
            sumIf(dropped_hidden, {once}) AS hidden, sumIf(dropped_summaries, {once}) AS lost,
            sumIf(errors, {has_errors}) AS all_errors, sumIf(duration_ms, {has_errors}) AS error_ms,
            max(NOT has_cohort AND {samples} > 0) AS lacks_cohort,
            max(is_synthetic AND ({samples} > 0 OR is_unclean)) AS is_made_up,
            max({exit_here}) AS has_exit_here, max(is_unclean) AS has_exit,
            max(session_hash GLOBAL IN (SELECT session_hash FROM {unclean_everywhere}))
                AS is_unclean_everywhere
         {rows} GROUP BY {names}session_hash, is_session"
    );
    let belongs = "is_session AND (samples > 0 OR has_exit_here)";
    format!(
        "SELECT {names}sum(samples), sum(observed), sum(busy), sum(hang), sum(high), sum(low),
            sum(gaps), sum(gap_ms), sum(hidden), sum(lost), sum(all_errors), sum(error_ms),
            max(NOT is_session AND samples > 0), max(lacks_cohort), max(is_made_up),
            countIf(is_session), countIf({belongs}), countIf({belongs} AND hang > 0),
            countIf(is_session AND gaps > 0),
            countIf(is_session AND (is_unclean_everywhere OR has_exit_here AND NOT {is_whole})),
            countIf(is_session AND has_exit)
         FROM ({sessions}) {}",
        key.group_by()
    )
}

fn take_counts(group: &mut Group, row: &mut &[u8]) -> Result<()> {
    group.samples = Decode::decode(row)?;
    let (observed_ms, busy_ms, hang_ms, high, low): (_, _, _, u64, u64) = Decode::decode(row)?;
    let represented_ms = high.saturating_mul(1 << 32).saturating_add(low);
    group.lag = LagTimes { observed_ms, busy_ms, hang_ms, represented_ms };
    let (gap, gap_ms, hidden, summaries) = Decode::decode(row)?;
    group.losses = Losses { gap, gap_ms, hidden, summaries };
    (group.errors, group.error_time_ms) = Decode::decode(row)?;
    for flag in [&mut group.has_sessionless, &mut group.has_cohortless, &mut group.has_synthetic] {
        *flag = u8::decode(row)? > 0;
    }
    (group.all_sessions, group.sessions, group.sessions_with_hang) = Decode::decode(row)?;
    (group.sessions_with_gap, group.unclean_sessions, group.unclean_exits) = Decode::decode(row)?;
    Ok(())
}

/// One row for each context of each group.
fn contexts_sql(query: &Query, key: &Key, rows: &str) -> String {
    let SignalColumns { samples, buckets, weights } = SignalColumns::of(&query.signal);
    let Key { columns, names, .. } = key;
    format!(
        "SELECT {columns}context_names, context_values, {HISTOGRAM}ArrayState({buckets}, {weights})
         {rows} AND {samples} > 0 GROUP BY {names}context_names, context_values"
    )
}
