//! Keeps blocks in the store. Each is added in a transaction of its own, so the work can be
//! stopped at any moment and goes on at the next start.

use super::build::build;
use super::columns::BLOCK_ROWS;
use anyhow::Result;
use rusqlite::{Connection, TransactionBehavior::Immediate};
use std::ops::RangeInclusive;

/// A run of rowids.
pub enum Part {
    /// A block in the store, known by its last row.
    Cached { rowids: RangeInclusive<i64>, times_ms: RangeInclusive<i64> },
    /// Rows that are in no block.
    Rows(RangeInclusive<i64>),
}

/// All of the store, in order. The last part is its newest rows.
pub fn parts(db: &Connection) -> Result<Vec<Part>> {
    let mut select = db.prepare_cached(
        "SELECT first_row, last_row, first_ms, last_ms FROM blocks ORDER BY last_row",
    )?;
    let (mut parts, mut next_row) = (Vec::new(), 0);
    for block in select.query_map([], |row| <(i64, i64, i64, i64)>::try_from(row))? {
        let (first_row, last_row, first_ms, last_ms) = block?;
        if next_row < first_row {
            parts.push(Part::Rows(next_row..=first_row - 1));
        }
        parts.push(Part::Cached { rowids: first_row..=last_row, times_ms: first_ms..=last_ms });
        next_row = last_row + 1;
    }
    parts.push(Part::Rows(next_row..=i64::MAX));
    Ok(parts)
}

/// Adds blocks for as long as the newest rows are enough to fill one.
pub fn add_new_rows(connection: &mut Connection) -> Result<()> {
    // The first look takes no lock, since there is seldom anything to do.
    while enough_new_rows(connection)?.is_some() {
        let db = connection.transaction_with_behavior(Immediate)?;
        if let Some(rowids) = enough_new_rows(&db)? {
            add_block(&db, &rowids)?;
        }
        db.commit()?;
    }
    Ok(())
}

fn enough_new_rows(db: &Connection) -> Result<Option<RangeInclusive<i64>>> {
    let sql = "SELECT ifnull((SELECT max(last_row) FROM blocks), 0),
                      ifnull((SELECT max(rowid) FROM summaries), 0)";
    let (cached, newest): (i64, i64) =
        db.prepare_cached(sql)?.query_row([], |row| row.try_into())?;
    Ok((newest - cached >= BLOCK_ROWS as i64).then_some(cached + 1..=newest))
}

/// Adds one block for rows whose own was dropped, and returns whether there were any.
pub fn fill_a_gap(connection: &mut Connection) -> Result<bool> {
    let db = connection.transaction_with_behavior(Immediate)?;
    let mut parts = parts(&db)?;
    parts.pop();
    for part in parts {
        if let Part::Rows(rowids) = part
            && add_block(&db, &rowids)?
        {
            db.commit()?;
            return Ok(true);
        }
    }
    Ok(false)
}

/// A block ends at a row that exists. New rows come after all that exist, and so never in a block.
fn add_block(db: &Connection, rowids: &RangeInclusive<i64>) -> Result<bool> {
    let Some(built) = build(db, rowids)? else { return Ok(false) };
    let (first_ms, last_ms) = built.times_ms.into_inner();
    db.prepare_cached("INSERT INTO blocks VALUES (?, ?, ?, ?)")?.execute([
        built.last_row,
        *rowids.start(),
        first_ms,
        last_ms,
    ])?;
    let mut insert = db.prepare_cached("INSERT OR FAIL INTO block_columns VALUES (?, ?, ?)")?;
    for (name, bytes) in &built.columns {
        insert.execute((built.last_row, name, bytes))?;
    }
    Ok(true)
}
