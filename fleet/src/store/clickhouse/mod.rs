//! The store for large fleets: a ClickHouse database, on one server or many. The SQL suits 18.16 and later.

mod address;
mod attachments;
mod binary;
mod client;
mod connection;
mod labels;
mod retention;
mod rows;
mod scalars;
mod schema;
mod sql;
mod sums;
mod write;

use crate::model::attachment::Attachments;
use crate::model::group::{Group, SessionGroup};
use crate::model::query::{Filter, Query};
use crate::model::record::Record;
use crate::store::interface::{IfMissing, Outcome, Store};
use address::Address;
use anyhow::Result;
use binary::Encode;
use client::Client;
use connection::Connection;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use address::DEFAULT_DATABASE;
pub use schema::Layout;

pub struct ClickHouse {
    address: Address,
    client: Client,
    if_missing: IfMissing,
    /// Made at first use and again after any error, so that the server can come late, go away, or come back empty.
    connection: Mutex<Option<Arc<Connection>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ClickHouse {
    /// Checks `url`, and sends nothing yet.
    pub fn new(url: &str, if_missing: IfMissing) -> Result<Self> {
        let address = Address::parse(url)?;
        let client = Client::new(&address)?;
        Ok(Self { address, client, if_missing, connection: Mutex::default() })
    }

    fn connected<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        // No lock is held while the server is awaited.
        let current = lock(&self.connection).clone();
        let connection = match current {
            Some(connection) => connection,
            None => {
                let opened =
                    Arc::new(Connection::open(&self.client, &self.address, self.if_missing)?);
                lock(&self.connection).insert(opened).clone()
            }
        };
        work(&connection).inspect_err(|_| *lock(&self.connection) = None)
    }
}

impl Store for ClickHouse {
    fn insert(&self, records: &[Record]) -> Result<Vec<Outcome>> {
        self.connected(|connection| {
            let mut known = lock(&connection.known_labels);
            write::insert(&connection.client, &mut known, records).inspect_err(|_| known.clear())
        })
    }

    /// Each insert makes files that the server must merge, however few its rows.
    fn insert_spacing(&self) -> Duration {
        Duration::from_millis(200)
    }

    fn label_names(&self) -> Result<BTreeSet<String>> {
        let names = self
            .connected(|connection| connection.client.select("SELECT DISTINCT name FROM labels"))?;
        Ok(names.into_iter().collect())
    }

    fn groups(&self, query: &Query) -> Result<Vec<Group>> {
        self.connected(|connection| sums::groups(&connection.client.patient(), query))
    }

    fn sessions(&self, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>> {
        self.connected(|connection| scalars::sessions(&connection.client.patient(), query, one_in))
    }

    fn attachments(&self, filter: &Filter, plugin: &str) -> Result<Attachments> {
        self.connected(|connection| attachments::read(&connection.client.patient(), filter, plugin))
    }

    fn posted(&self, webhook: &str) -> Result<BTreeSet<String>> {
        let sql = format!(
            "SELECT insight FROM posted_insights WHERE webhook = {}",
            sql::literal(webhook)
        );
        Ok(self.connected(|connection| connection.client.select(&sql))?.into_iter().collect())
    }

    fn mark_posted(&self, webhook: &str, insight: &str) -> Result<()> {
        let mut row = Vec::new();
        (webhook, insight).encode(&mut row);
        self.connected(|connection| {
            connection.client.insert(&schema::insert_target("posted_insights"), &row)
        })
    }

    fn delete_before(&self, time_ms: i64) -> Result<u64> {
        self.connected(|connection| {
            let deleted = retention::delete_before(connection, &self.address.database, time_ms)?;
            lock(&connection.known_labels).clear();
            Ok(deleted)
        })
    }
}
