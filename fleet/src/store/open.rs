//! Chooses the kind of store by its location.

use super::interface::{IfMissing, Store};
use super::{clickhouse, sqlite};
use anyhow::{Result, ensure};
use std::sync::Arc;

/// Whether `location` is meant as a server's address rather than a file's path.
pub fn is_url(location: &str) -> bool {
    location.contains("://")
}

/// Opens the store at `location`: a file's path, or a ClickHouse URL. A server is first contacted
/// when it is used.
pub fn open(location: &str, if_missing: IfMissing) -> Result<Arc<dyn Store>> {
    Ok(if is_url(location) {
        Arc::new(clickhouse::ClickHouse::new(location, if_missing)?)
    } else {
        let port = location
            .split('/')
            .next()
            .and_then(|first| first.rsplit_once(':'))
            .map(|(_, port)| port);
        ensure!(
            port.is_none_or(|port| port.parse::<u16>().is_err())
                || std::path::Path::new(location).exists(),
            "the store looks like a server's address: start it with http:// or https://, or a \
             file's path with ./"
        );
        Arc::new(sqlite::Sqlite::open(location.as_ref(), if_missing)?)
    })
}
