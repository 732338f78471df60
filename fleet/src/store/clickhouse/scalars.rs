//! Has ClickHouse reduce each session's samples in each group to one figure.

use super::binary::Decode;
use super::client::Client;
use super::sql::{Key, SignalColumns, rows};
use crate::model::group::{SessionGroup, SessionScalar};
use crate::model::query::Query;
use crate::model::signal::Signal;
use anyhow::Result;
use std::collections::BTreeMap;

pub fn sessions(client: &Client, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>> {
    let key = Key::new(&query.by);
    let SignalColumns { samples, buckets, weights } = SignalColumns::of(&query.signal);
    let weight = if query.signal == Signal::Lag { "sample_interval_ms" } else { "1" };
    let rows =
        rows(&query.filter, Some(&format!("bitShiftRight(session_hash, 32) % {one_in} = 0")));
    let sql = format!(
        "SELECT {}session_hash, sum({samples}),
            sum(intDiv(arraySum(arrayMap((b, w) -> b * toUInt64(w), {buckets}, {weights})),
                {weight}))
         {rows} AND NOT is_sessionless AND {samples} > 0 GROUP BY {}session_hash",
        key.columns, key.names
    );
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    client.for_each_row(&sql, |row| {
        let sessions = groups.entry(key.take(row)?).or_default();
        let (session, samples, bucket_sum) = Decode::decode(row)?;
        sessions.push(SessionScalar { session, samples, bucket_sum });
        Ok(())
    })?;
    groups.values_mut().for_each(|sessions| sessions.sort());
    Ok(groups.into_iter().map(|(key, sessions)| SessionGroup { key, sessions }).collect())
}
