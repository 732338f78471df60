//! The store for large fleets: a ClickHouse database, on one server or many. The SQL suits 18.16
//! and later.

mod address;
mod attachments;
mod binary;
mod client;
mod connection;
mod labels;
mod rates;
mod register;
mod reread;
mod retention;
mod rows;
mod schema;
mod sessions;
mod source_maps;
mod sql;
mod sums;
mod windows;
mod write;

use crate::model::attachment::Attachments;
use crate::model::cancel::{Cancel, Cancelled};
use crate::model::label_use::LabelUse;
use crate::model::query::{Dimension, Filter, Query};
use crate::model::record::Record;
use crate::model::source_map::StoredMap;
use crate::model::window::{Window, WindowQuery};
use crate::store::admission::Admission;
use crate::store::expired_maps::expired_maps;
use crate::store::interface::{GroupVisitor, IfMissing, Outcome, Store, lock};
use crate::store::records::in_common_form;
use address::Address;
use anyhow::Result;
use binary::Encode;
use client::Client;
use connection::Connection;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use address::DEFAULT_DATABASE;
pub use schema::Layout;

#[derive(Clone)]
pub struct ClickHouse {
    address: Arc<Address>,
    client: Client,
    if_missing: IfMissing,
    /// Made at first use and again after any error, so that the server can come late, go away, or
    /// come back empty.
    connection: Arc<Mutex<Option<Arc<Connection>>>>,
    cancel: Option<Cancel>,
}

impl ClickHouse {
    /// Checks `url`, and sends nothing yet.
    pub fn new(url: &str, if_missing: IfMissing) -> Result<Self> {
        let address = Arc::new(Address::parse(url)?);
        let client = Client::new(&address)?;
        Ok(Self { address, client, if_missing, connection: Arc::default(), cancel: None })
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
        work(&connection).inspect_err(|error| {
            if !error.is::<Cancelled>() {
                *lock(&self.connection) = None;
            }
        })
    }

    /// For queries that can take long.
    fn scanning<T>(&self, work: impl FnOnce(&Client) -> Result<T>) -> Result<T> {
        self.connected(|connection| {
            work(&connection.client.patient().with_cancel(self.cancel.clone()))
        })
    }

    /// For changes after which the writer's memory of the labels is out of date.
    fn deleting<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.connected(|connection| {
            work(connection).inspect(|_| *lock(&connection.admission) = Admission::default())
        })
    }

    fn texts(&self, sql: &str) -> Result<BTreeSet<String>> {
        Ok(self.connected(|connection| connection.client.select(sql))?.into_iter().collect())
    }
}

impl Store for ClickHouse {
    fn insert(&self, records: &[Record]) -> Result<Vec<Outcome>> {
        self.connected(|connection| {
            let mut admission = lock(&connection.admission);
            write::insert(&connection.client, &mut admission, records)
                .inspect_err(|_| *admission = Admission::default())
        })
    }

    /// Each insert makes files that the server must merge, however few its rows.
    fn insert_spacing(&self) -> Duration {
        Duration::from_millis(200)
    }

    fn with_cancel(&self, cancel: Cancel) -> Arc<dyn Store> {
        Arc::new(Self { cancel: Some(cancel), ..self.clone() })
    }

    fn names(&self) -> Result<BTreeSet<String>> {
        self.texts("SELECT DISTINCT name FROM labels")
    }

    fn label_use(&self) -> Result<Vec<LabelUse>> {
        self.scanning(register::label_use)
    }

    fn clear_labels(&self, app: &str, names: &[String]) -> Result<()> {
        self.deleting(|connection| register::clear(connection, app, names))
    }

    fn for_each_group(&self, query: &Query, visit: &GroupVisitor) -> Result<()> {
        self.scanning(|client| sums::for_each_group(client, query, visit))
    }

    fn windows(&self, query: &WindowQuery, visit: &mut dyn FnMut(&Window)) -> Result<()> {
        self.scanning(|client| windows::for_each(client, query, visit))
    }

    fn newest_sessions(&self, filter: &Filter, most: usize) -> Result<Vec<String>> {
        self.scanning(|client| sessions::newest(client, filter, most))
    }

    fn records_of(&self, sessions: &[String]) -> Result<Vec<Record>> {
        self.scanning(|client| sessions::records(client, sessions)).map(in_common_form)
    }

    fn attachments_by(
        &self,
        filter: &Filter,
        plugin: &str,
        by: &[Dimension],
    ) -> Result<Attachments> {
        self.scanning(|client| attachments::read(client, filter, plugin, by))
    }

    fn posted(&self, webhook: &str) -> Result<BTreeSet<String>> {
        let webhook = sql::literal(webhook);
        self.texts(&format!("SELECT insight FROM posted_insights WHERE webhook = {webhook}"))
    }

    fn mark_posted(&self, webhook: &str, insight: &str) -> Result<()> {
        let mut row = Vec::new();
        (webhook, insight).encode(&mut row);
        self.connected(|connection| {
            connection.client.insert(&schema::insert_target("posted_insights"), &row)
        })
    }

    fn put_source_map(&self, map: &StoredMap, body: &[u8]) -> Result<()> {
        self.connected(|connection| source_maps::put(&connection.client.patient(), map, body))
    }

    fn source_maps(&self) -> Result<Vec<StoredMap>> {
        self.scanning(source_maps::list)
    }

    fn source_map_body(&self, map: &StoredMap) -> Result<Option<Vec<u8>>> {
        self.scanning(|client| source_maps::body(client, map))
    }

    fn delete_before(&self, time_ms: i64) -> Result<u64> {
        let deleted = self.deleting(|connection| retention::delete_before(connection, time_ms))?;
        for map in expired_maps(self, time_ms)? {
            self.connected(|connection| source_maps::delete(connection, &map))?;
        }
        Ok(deleted)
    }
}
