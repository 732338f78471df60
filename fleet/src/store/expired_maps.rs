//! Finds the source maps that retention can drop.

use super::interface::Store;
use crate::model::query::{Detail, Dimension, Filter, Query};
use crate::model::signal::Signal;
use crate::model::source_map::StoredMap;
use anyhow::Result;

/// The maps from before `time_ms` whose version nobody has run since.
pub fn expired_maps(store: &dyn Store, time_ms: i64) -> Result<Vec<StoredMap>> {
    let mut maps = store.source_maps()?;
    maps.retain(|map| map.uploaded_ms < time_ms);
    if !maps.is_empty() {
        let in_use = store.groups(&Query {
            filter: Filter { since_ms: Some(time_ms), ..Filter::default() },
            by: ["app", "version"].map(Dimension::named).into(),
            signal: Signal::Lag,
            detail: Detail::Counts,
            only: None,
        })?;
        let serves = |map: &StoredMap, key: &[String]| {
            let own = [&map.app, &map.version];
            own.iter().zip(key).all(|(own, value)| own.is_empty() || *own == value)
        };
        maps.retain(|map| !in_use.iter().any(|group| serves(map, &group.key)));
    }
    Ok(maps)
}
