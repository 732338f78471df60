//! The table of uploaded source maps.

use super::write::Writer;
use crate::model::source_map::StoredMap;
use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

const IS_THIS_MAP: &str = "app = ?1 AND version = ?2 AND script = ?3 AND debug_id = ?4";

pub fn put(writer: &mut Writer, map: &StoredMap, body: &[u8]) -> Result<()> {
    let row = (&map.app, &map.version, &map.script, &map.debug_id, map.uploaded_ms, body);
    writer.execute("REPLACE INTO source_maps VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
}

/// Leaves the map if it was uploaded again since it was listed.
pub fn delete(writer: &mut Writer, map: &StoredMap) -> Result<()> {
    let sql = format!("DELETE FROM source_maps WHERE {IS_THIS_MAP} AND uploaded_ms = ?5");
    let row = (&map.app, &map.version, &map.script, &map.debug_id, map.uploaded_ms);
    writer.execute(&sql, row).map(drop)
}

pub fn list(db: &Connection) -> Result<Vec<StoredMap>> {
    let mut select = db.prepare(
        "SELECT app, version, script, debug_id, uploaded_ms FROM source_maps ORDER BY 1, 2, 3, 4",
    )?;
    let maps = select.query_map([], |row| {
        let (app, version, script, debug_id, uploaded_ms) = row.try_into()?;
        Ok(StoredMap { app, version, script, debug_id, uploaded_ms })
    })?;
    Ok(maps.collect::<Result<_, _>>()?)
}

pub fn body(db: &Connection, map: &StoredMap) -> Result<Option<Vec<u8>>> {
    let sql = format!("SELECT body FROM source_maps WHERE {IS_THIS_MAP}");
    let key = [&map.app, &map.version, &map.script, &map.debug_id];
    Ok(db.query_row(&sql, key, |row| row.get(0)).optional()?)
}
