//! Has ClickHouse add up the slices of each group.
//!
//! It takes up to three scans, so during ingest a later one can see a few more summaries.

use super::binary::{Decode, take_numbers};
use super::client::Client;
use super::sql::{Key, SignalColumns, rows};
use crate::model::group::{Group, LagTimes, Losses};
use crate::model::histogram::{BUCKETS, Histogram};
use crate::model::query::Query;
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
    let (key, rows) = (Key::new(&query.by), rows(&query.filter, None));
    let totals = client.answer(&totals_sql(query, &key, &rows))?;
    let mut groups = HashMap::<_, Unread>::new();
    let mut answer = &totals[..];
    while !answer.is_empty() {
        groups.entry(key.take(&mut answer)?).or_default().add_totals(&mut answer)?;
    }
    client.for_each_row(&sessions_sql(query, &key, &rows), |row| {
        take_sessions(&mut groups.entry(key.take(row)?).or_default().group, row)
    })?;
    let contexts = match query.with_contexts {
        true => client.answer(&contexts_sql(query, &key, &rows))?,
        false => Vec::new(),
    };
    let mut answer = &contexts[..];
    while !answer.is_empty() {
        let group = groups.entry(key.take(&mut answer)?).or_default();
        let (names, values) = Decode::decode(&mut answer)?;
        group.by_context.push((names, values, take_histogram(&mut answer)?));
    }
    groups.retain(|_, unread| unread.group.samples > 0 || unread.group.unclean_exits > 0);
    for_each_on_threads(groups.into_iter(), |(key, unread)| {
        client.check_cancel()?;
        visit(Group { key, ..unread.read()? })
    })
}

/// One row for each jackknife group of each group.
fn totals_sql(query: &Query, key: &Key, rows: &str) -> String {
    let SignalColumns { samples, buckets, weights } = SignalColumns::of(&query.signal);
    let is_whole = u8::from(query.is_by_whole_windows());
    let has_errors = format!("toUInt64(has_errors AND NOT is_unclean AND {is_whole})");
    let once = format!("slice = 0 AND {is_whole}");
    let Key { columns, names, .. } = key;
    format!(
        "SELECT {columns}
            toUInt8(if(is_sessionless, 0, if(has_cohort, cohort, session_hash) % {SESSION_GROUPS}))
                AS session_group,
            {HISTOGRAM}ArrayState({buckets}, {weights}), sum({samples}),
            {HISTOGRAM}State(clock_step_bucket, {samples}),
            max(is_sessionless AND {samples} > 0), max(NOT has_cohort AND {samples} > 0),
            max(is_synthetic AND ({samples} > 0 OR is_unclean)),
            sum(observed_ms), sum(busy_ms), sum(hang_ms),
            sum(bitShiftRight(represented_ms, 32)), sum(bitAnd(represented_ms, 4294967295)),
            sumIf(dropped_gaps, {once}), sumIf(toUInt64(dropped_gap_ms + 0.5), {once}),
            sumIf(dropped_hidden, {once}), sumIf(dropped_summaries, {once}),
            {HISTOGRAM}State(errors_bucket, {has_errors}),
            sum(errors * {has_errors}), sum(duration_ms * {has_errors})
         {rows} GROUP BY {names}session_group"
    )
}

impl<'a> Unread<'a> {
    fn add_totals(&mut self, row: &mut &'a [u8]) -> Result<()> {
        let group = &mut self.group;
        let (number, histogram) = (u8::decode(row)?, take_histogram(row)?);
        let (samples, clock_steps): (u64, Histogram) = Decode::decode(row)?;
        self.by_session_group.extend((samples > 0).then_some((number, histogram)));
        group.samples += samples;
        group.clock_steps = group.clock_steps.buckets().chain(clock_steps.buckets()).collect();

        let (has_sessionless, has_cohortless, has_synthetic): (u8, u8, u8) = Decode::decode(row)?;
        group.has_sessionless |= has_sessionless > 0;
        group.has_cohortless |= has_cohortless > 0;
        group.has_synthetic |= has_synthetic > 0;

        // The server's sums wrap around, so this one comes in halves.
        let (observed_ms, busy_ms, hang_ms, high, low): (_, _, _, u64, u64) = Decode::decode(row)?;
        let represented_ms = high.saturating_mul(1 << 32).saturating_add(low);
        group.lag.add(LagTimes { observed_ms, busy_ms, hang_ms, represented_ms });

        let (gap, gap_ms, hidden, summaries) = Decode::decode(row)?;
        group.losses.add(Losses { gap, gap_ms, hidden, summaries });

        let (windows, errors, time_ms): (Histogram, u64, u64) = Decode::decode(row)?;
        group.error_windows.extend((!windows.is_empty()).then_some((number, windows)));
        group.errors += errors;
        group.error_time_ms += time_ms;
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
        group.error_windows.sort_by_key(|(number, _)| *number);
        group.by_context.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(group)
    }
}

/// One row for each group. A session can lose its cohort, and so be in two rows of the totals.
fn sessions_sql(query: &Query, key: &Key, rows: &str) -> String {
    let samples = SignalColumns::of(&query.signal).samples;
    let first_day = first_day_of_exits(&query.filter);
    let (exit_here, gap, unclean_everywhere) = if query.is_by_whole_windows() {
        let exits = format!("receipts WHERE is_unclean = 1 AND day >= {first_day}");
        ("is_unclean", "dropped_gaps > 0", exits)
    } else {
        let exits = format!(
            "slices WHERE is_unclean AND slice = 0 AND empty(context_names) AND time_ms >= {}",
            i64::from(first_day) * DAY_MS
        );
        ("is_unclean AND notEmpty(context_names)", "0", exits)
    };
    let is_about_contexts = u8::from(!query.is_by_whole_windows());
    let Key { columns, names, .. } = key;
    format!(
        "SELECT {names}count(), countIf(belongs), countIf(belongs AND has_hang), countIf(has_gap),
            countIf(is_unclean_everywhere OR has_exit_here AND {is_about_contexts}),
            countIf(has_exit)
         FROM (
            SELECT {columns}session_hash, max({samples} > 0 OR {exit_here}) AS belongs,
                max(hang_ms > 0) AS has_hang, max({gap}) AS has_gap,
                max({exit_here}) AS has_exit_here, max(is_unclean) AS has_exit,
                max(session_hash GLOBAL IN (SELECT session_hash FROM {unclean_everywhere}))
                    AS is_unclean_everywhere
            {rows} AND NOT is_sessionless GROUP BY {names}session_hash
         ) {}",
        key.group_by()
    )
}

fn take_sessions(group: &mut Group, row: &mut &[u8]) -> Result<()> {
    (group.all_sessions, group.sessions, group.sessions_with_hang) = Decode::decode(row)?;
    (group.sessions_with_gap, group.unclean_sessions, group.unclean_exits) = Decode::decode(row)?;
    Ok(())
}

fn contexts_sql(query: &Query, key: &Key, rows: &str) -> String {
    let SignalColumns { samples, buckets, weights } = SignalColumns::of(&query.signal);
    let Key { columns, names, .. } = key;
    format!(
        "SELECT {columns}context_names, context_values, {HISTOGRAM}ArrayState({buckets}, {weights})
         {rows} AND {samples} > 0 GROUP BY {names}context_names, context_values"
    )
}
