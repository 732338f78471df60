//! Has ClickHouse add up the slices of each group.

use super::binary::Decode;
use super::client::Client;
use super::sql::{Key, rows};
use crate::model::group::{Group, LagTimes, MAX_GROUPS, TooManyGroups};
use crate::model::histogram::Histogram;
use crate::model::query::Query;
use crate::model::record::SESSION_GROUPS;
use crate::store::interface::first_day_of_exits;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;

type Groups = BTreeMap<Vec<String>, Group>;

/// The state of this aggregate is a table of weights by value, which is a histogram. It adds up two to four times as
/// fast as `sumMap`, and its form is fixed because servers keep it on disk: a count, then each value with its weight.
const HISTOGRAM: &str = "quantileExactWeighted";

impl Decode for Histogram {
    fn decode(bytes: &mut &[u8]) -> Result<Self> {
        let buckets = Vec::<(u16, u64)>::decode(bytes)?;
        ensure!(
            buckets
                .iter()
                .all(|(bucket, _)| usize::from(*bucket) < crate::model::histogram::BUCKETS),
            "a bucket is damaged"
        );
        Ok(buckets.into_iter().collect())
    }
}

pub fn groups(client: &Client, query: &Query) -> Result<Vec<Group>> {
    let key = Key::new(&query.by);
    let rows = rows(&query.filter, None) + " AND NOT is_placeholder";
    // A group has up to 32 rows, and each takes the server a few KB. So past this many rows, the groups are counted first.
    let bounded = client
        .clone()
        .with("max_rows_to_group_by", MAX_GROUPS)
        .with("group_by_overflow_mode", "throw");
    let mut groups = match totals(&bounded, query, &key, &rows) {
        Err(error) if error.is::<TooManyGroups>() => {
            let count = format!(
                "SELECT count() FROM (SELECT {}0 AS none {rows} GROUP BY {}none)",
                key.columns, key.names
            );
            ensure!(
                bounded.select::<u64>(&count)?.iter().sum::<u64>() <= MAX_GROUPS as u64,
                TooManyGroups
            );
            totals(client, query, &key, &rows)?
        }
        groups => groups?,
    };
    ensure!(groups.len() <= MAX_GROUPS, TooManyGroups);
    if query.with_contexts {
        add_contexts(client, query, &key, &rows, &mut groups)?;
    }
    let groups = groups.into_iter().map(|(key, mut group)| {
        group.by_session_group.sort_by_key(|(number, _)| *number);
        group.error_windows.sort_by_key(|(number, _)| *number);
        group.by_context.sort_by(|a, b| a.0.cmp(&b.0));
        Group { key, ..group }
    });
    Ok(groups.filter(|group| group.samples > 0 || group.sessions > 0).collect())
}

/// One row for each session group of each group. No session is in two rows, so their counts of sessions add up.
fn totals(client: &Client, query: &Query, key: &Key, rows: &str) -> Result<Groups> {
    let (signal, is_whole) = (query.signal.name(), u8::from(query.is_by_whole_windows()));
    let samples = format!("{signal}_samples");
    let belongs = format!("(NOT is_sessionless AND ({samples} > 0 OR is_unclean AND {is_whole}))");
    let hangs = "(NOT is_sessionless AND hang_ms > 0)";
    let is_unclean = format!(
        "session_hash GLOBAL IN (SELECT session_hash FROM receipts WHERE is_unclean = 1 AND day >= {})",
        first_day_of_exits(&query.filter)
    );
    let has_errors = format!("toUInt64(has_errors AND NOT is_unclean AND {is_whole})");
    let sql = format!(
        "SELECT {}toUInt8(if(is_sessionless, 0, session_hash % {SESSION_GROUPS})) AS session_group,
            {HISTOGRAM}ArrayState({signal}_buckets, {signal}_weights), sum({samples}),
            {HISTOGRAM}State(clock_step_bucket, {samples}),
            max(is_sessionless AND {samples} > 0), max(is_synthetic AND {samples} > 0),
            sum(observed_ms), sum(busy_ms), sum(hang_ms),
            sum(bitShiftRight(represented_ms, 32)), sum(bitAnd(represented_ms, 4294967295)),
            uniqExactIf(session_hash, {belongs}), uniqExactIf(session_hash, {hangs}),
            uniqExactIf(session_hash, {belongs} OR {hangs}), uniqExactIf(session_hash, {belongs} AND {is_unclean}),
            {HISTOGRAM}State(errors_bucket, {has_errors}), sum(errors * {has_errors}), sum(duration_ms * {has_errors})
         {rows} GROUP BY {}session_group",
        key.columns, key.names
    );
    let mut groups = Groups::new();
    client.for_each_row(&sql, |row| {
        let group = groups.entry(key.take(row)?).or_default();
        add_row(group, row)
    })?;
    Ok(groups)
}

fn add_row(group: &mut Group, row: &mut &[u8]) -> Result<()> {
    let (number, histogram, samples, clock_steps): (u8, Histogram, u64, Histogram) =
        Decode::decode(row)?;
    group.by_session_group.extend((!histogram.is_empty()).then_some((number, histogram)));
    group.samples += samples;
    group.clock_steps = Histogram::merged([&group.clock_steps, &clock_steps]);

    let (has_sessionless, has_synthetic): (u8, u8) = Decode::decode(row)?;
    group.has_sessionless |= has_sessionless > 0;
    group.has_synthetic |= has_synthetic > 0;

    // The server's sums wrap around, so this one comes in halves.
    let (observed_ms, busy_ms, hang_ms, high, low): (_, _, _, u64, u64) = Decode::decode(row)?;
    let represented_ms = high.saturating_mul(1 << 32).saturating_add(low);
    group.lag.add(LagTimes { observed_ms, busy_ms, hang_ms, represented_ms });

    let (sessions, with_hang, with_either, unclean): (u64, u64, u64, u64) = Decode::decode(row)?;
    group.sessions += sessions;
    group.sessions_with_hang += sessions + with_hang - with_either;
    group.unclean_sessions += unclean;

    let (windows, errors, time_ms): (Histogram, u64, u64) = Decode::decode(row)?;
    group.error_windows.extend((!windows.is_empty()).then_some((number, windows)));
    group.errors += errors;
    group.error_time_ms += time_ms;
    Ok(())
}

/// A second scan, which may see a few summaries that arrived after the first.
fn add_contexts(
    client: &Client,
    query: &Query,
    key: &Key,
    rows: &str,
    groups: &mut Groups,
) -> Result<()> {
    let signal = query.signal.name();
    let sql = format!(
        "SELECT {}context_names, context_values, {HISTOGRAM}ArrayState({signal}_buckets, {signal}_weights)
         {rows} AND {signal}_samples > 0 GROUP BY {}context_names, context_values",
        key.columns, key.names
    );
    client.for_each_row(&sql, |row| {
        let group = groups.get_mut(&key.take(row)?);
        let (names, values, histogram): (Vec<String>, Vec<String>, Histogram) =
            Decode::decode(row)?;
        if let Some(group) = group {
            group.by_context.push((names.into_iter().zip(values).collect(), histogram));
        }
        Ok(())
    })
}
