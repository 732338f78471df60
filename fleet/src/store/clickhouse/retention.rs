//! Deletes old rows.

use super::connection::Connection;
use crate::model::time::day_number;
use anyhow::Result;

pub fn delete_before(connection: &Connection, time_ms: i64) -> Result<u64> {
    let old_windows = format!("slices FINAL PREWHERE time_ms < {time_ms} WHERE slice = 0");
    let deleted = connection.client.patient().count(&old_windows)?;
    // The small tables go by whole days, so that they are rewritten once a day.
    let earlier_day = format!("day < {}", day_number(time_ms));
    connection.delete("receipts", &earlier_day)?;
    connection.delete("slices", &format!("time_ms < {time_ms}"))?;
    connection.delete("labels", &earlier_day)?;
    Ok(deleted)
}
