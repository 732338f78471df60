//! The table of uploaded source maps.

use super::binary::Encode;
use super::client::Client;
use super::connection::Connection;
use super::schema::insert_target;
use super::sql::literal;
use crate::model::source_map::StoredMap;
use anyhow::Result;

fn is_this_map(map: &StoredMap) -> String {
    let [app, version, script, debug_id] =
        [&map.app, &map.version, &map.script, &map.debug_id].map(|text| literal(text));
    format!("app = {app} AND version = {version} AND script = {script} AND debug_id = {debug_id}")
}

pub fn put(client: &Client, map: &StoredMap, body: &[u8]) -> Result<()> {
    let mut row = Vec::with_capacity(body.len() + 1024);
    (&*map.app, &*map.version, &*map.script, &*map.debug_id, map.uploaded_ms).encode(&mut row);
    body.encode(&mut row);
    client.insert(&insert_target("source_maps"), &row)
}

/// Leaves the map if it was uploaded again since it was listed.
pub fn delete(connection: &Connection, map: &StoredMap) -> Result<()> {
    let condition = format!("{} AND uploaded_ms <= {}", is_this_map(map), map.uploaded_ms);
    connection.delete("source_maps", &condition)
}

pub fn list(client: &Client) -> Result<Vec<StoredMap>> {
    let key = "app, version, script, debug_id";
    let rows = client
        .select(&format!("SELECT {key}, max(uploaded_ms) FROM source_maps GROUP BY {key}"))?;
    let map = |(app, version, script, debug_id, uploaded_ms)| StoredMap {
        app,
        version,
        script,
        debug_id,
        uploaded_ms,
    };
    let mut maps: Vec<_> = rows.into_iter().map(map).collect();
    maps.sort();
    Ok(maps)
}

pub fn body(client: &Client, map: &StoredMap) -> Result<Option<Vec<u8>>> {
    let sql = format!("SELECT body FROM source_maps FINAL WHERE {}", is_this_map(map));
    Ok(client.select(&sql)?.pop())
}
