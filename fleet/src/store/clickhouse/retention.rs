//! Deletes old rows. ClickHouse does the work in the background, so they can be seen for a moment longer.

use super::connection::Connection;
use crate::model::time::day_number;
use anyhow::{Context, Result};

pub fn delete_before(connection: &Connection, database: &str, time_ms: i64) -> Result<u64> {
    let client = connection.client.patient();
    let count = |from: String| {
        anyhow::Ok(client.select::<u64>(&format!("SELECT count() FROM {from}"))?.iter().sum())
    };
    let deleted = count(format!("slices FINAL PREWHERE time_ms < {time_ms} WHERE slice = 0"))?;
    // The small tables go by whole days, so that they are rewritten once a day.
    let earlier_day = format!("day < {}", day_number(time_ms));
    let old = [
        ("receipts", &earlier_day),
        ("slices", &format!("time_ms < {time_ms}")),
        ("labels", &earlier_day),
    ];
    for (table, condition) in old {
        if count(format!("{table} WHERE {condition}"))? == 0 {
            continue;
        }
        match &connection.cluster {
            None => client.execute(&format!("ALTER TABLE {table} DELETE WHERE {condition}"))?,
            Some(cluster) => client
                .execute(&format!(
                    "ALTER TABLE `{database}`.{table}_local ON CLUSTER `{cluster}` DELETE WHERE {condition}"
                ))
                .context("deleting on a cluster needs Keeper and `distributed_ddl`")?,
        }
    }
    Ok(deleted)
}
