//! Has ClickHouse reduce each session's samples in each group to one figure.

use super::binary::Decode;
use super::client::Client;
use super::sql::{Key, rows};
use crate::model::group::{MAX_GROUPS, SessionGroup, SessionScalar, TooManyGroups};
use crate::model::query::Query;
use crate::model::signal::Signal;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;

pub fn sessions(client: &Client, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>> {
    let (key, signal) = (Key::new(&query.by), query.signal.name());
    let weight = if query.signal == Signal::Lag { "sample_interval_ms" } else { "1" };
    let rows =
        rows(&query.filter, Some(&format!("bitShiftRight(session_hash, 32) % {one_in} = 0")));
    let sql = format!(
        "SELECT {}session_hash, sum({signal}_samples),
            sum(intDiv(arraySum(arrayMap((b, w) -> b * toUInt64(w), {signal}_buckets, {signal}_weights)), {weight}))
         {rows} AND NOT is_sessionless AND {signal}_samples > 0 GROUP BY {}session_hash",
        key.columns, key.names
    );
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    client.for_each_row(&sql, |row| {
        let sessions = groups.entry(key.take(row)?).or_default();
        let (session, samples, bucket_sum) = Decode::decode(row)?;
        sessions.push(SessionScalar { session, samples, bucket_sum });
        ensure!(groups.len() <= MAX_GROUPS, TooManyGroups);
        Ok(())
    })?;
    groups.values_mut().for_each(|sessions| sessions.sort());
    Ok(groups.into_iter().map(|(key, sessions)| SessionGroup { key, sessions }).collect())
}
