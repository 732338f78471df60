//! Source maps in a store.

use super::record;
use crate::support::{Folder, eventually};
use loopscope::model::source_map::StoredMap;

fn map(app: &str, version: &str, uploaded_ms: i64) -> StoredMap {
    let (script, debug_id) = ("it's.js".into(), String::new());
    StoredMap { app: app.into(), version: version.into(), script, debug_id, uploaded_ms }
}

#[test]
fn a_source_map_is_any_bytes_and_a_second_upload_replaces_it() {
    let folder = Folder::new();
    let store = folder.store();
    let body: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    store.put_source_map(&map("a", "1", 1), b"first").unwrap();
    store.put_source_map(&map("a", "2", 1), b"other").unwrap();
    store.put_source_map(&map("a", "1", 2), &body).unwrap();
    assert_eq!(store.source_maps().unwrap(), [map("a", "1", 2), map("a", "2", 1)]);
    assert_eq!(store.source_map_body(&map("a", "1", 0)).unwrap(), Some(body));
    assert_eq!(store.source_map_body(&map("a", "3", 0)).unwrap(), None);
}

#[test]
fn retention_keeps_an_old_source_map_while_its_version_is_in_use() {
    let folder = Folder::new();
    let store = folder.store();
    let run = |version, time_ms| record(version, time_ms, &[("app", "a"), ("version", version)]);
    store.insert(&[run("gone", 5), run("used", 20)]).unwrap();
    let kept = [map("a", "", 1), map("a", "next", 20), map("a", "used", 1)];
    for map in kept.iter().chain(&[map("a", "gone", 1), map("b", "", 1)]) {
        store.put_source_map(map, b"{}").unwrap();
    }
    store.delete_before(10).unwrap();
    eventually(|| store.source_maps().unwrap() == kept);
}
