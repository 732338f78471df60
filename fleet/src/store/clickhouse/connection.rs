//! First contact with a server: finds or makes the tables, and learns which settings the server knows.

use super::address::Address;
use super::client::Client;
use super::labels::KnownLabels;
use super::schema::{Layout, VERSION, column_names};
use crate::store::interface::IfMissing;
use anyhow::{Result, ensure};
use std::sync::Mutex;

/// What the store's promises rest on, whatever the user's profile says. Each goes to the servers that know it.
const SETTINGS: [(&str, u8); 7] = [
    // An insert returns when it is stored, on whichever shard.
    ("insert_distributed_sync", 1),
    ("async_insert", 0),
    // A block that was stored, deleted and sent again must not be dropped as a repeat.
    ("insert_deduplicate", 0),
    // An import can span any number of days.
    ("max_partitions_per_insert_block", 0),
    // Two copies of a summary can lie on both sides of midnight.
    ("do_not_merge_across_partitions_select_final", 0),
    // Half of the fleet is no answer.
    ("skip_unavailable_shards", 0),
    ("use_query_cache", 0),
];

pub struct Connection {
    /// Its database is the store's.
    pub client: Client,
    /// The cluster whose shards hold the rows.
    pub cluster: Option<String>,
    pub known_labels: Mutex<KnownLabels>,
}

impl Connection {
    pub fn open(client: &Client, address: &Address, if_missing: IfMissing) -> Result<Self> {
        let database = &address.database;
        let find = format!("SELECT name FROM system.tables WHERE database = '{database}'");
        let tables: Vec<String> = client.select(&find)?;
        if !tables.iter().any(|name| name == "loopscope_store") {
            ensure!(
                if_missing == IfMissing::Create,
                "there is no store at {address}: make one with `serve`, `import`, `simulate` or `copy`"
            );
            ensure!(
                !tables.iter().any(|name| name == "slices_local"),
                "{address} has only some of a cluster's tables: run all of `loopscope schema`"
            );
            // Another collector may be making ours. Any other table must not be written to, let alone deleted from.
            let find = format!(
                "SELECT table, groupArray(name) FROM system.columns WHERE database = '{database}' GROUP BY table"
            );
            for (table, columns) in client.select::<(String, Vec<String>)>(&find)? {
                ensure!(
                    column_names(&table).iter().all(|ours| columns.contains(ours)),
                    "{address} has another program's table {table}: choose another database"
                );
            }
            let fsync: Vec<String> = client.select(
                "SELECT name FROM system.merge_tree_settings WHERE name = 'fsync_after_insert'",
            )?;
            let statements = Layout { has_fsync: !fsync.is_empty(), ..Layout::default() }
                .statements(database)?;
            // A user may have the right to make tables in a database, and not the right to make that.
            let exists: Vec<String> = client
                .select(&format!("SELECT name FROM system.databases WHERE name = '{database}'"))?;
            statements[exists.len()..]
                .iter()
                .try_for_each(|statement| client.execute(statement))?;
        }

        let names = SETTINGS.map(|(name, _)| format!("'{name}'")).join(", ");
        let known: Vec<(String, String)> = client
            .select(&format!("SELECT name, value FROM system.settings WHERE name IN ({names})"))?;
        let mut client = client.clone().with("database", database);
        for (name, wanted) in SETTINGS {
            if known.iter().any(|(known, value)| known == name && *value != wanted.to_string()) {
                client = client.with(name, wanted);
            }
        }
        let (version, cluster): (u8, String) = client
            .select("SELECT toUInt8(version), cluster FROM loopscope_store")?
            .pop()
            .unwrap_or_default();
        ensure!(
            version == VERSION,
            "{address} has schema version {version}, and this loopscope knows up to {VERSION}: upgrade it"
        );
        Ok(Self {
            client,
            cluster: Some(cluster).filter(|name| !name.is_empty()),
            known_labels: Mutex::default(),
        })
    }
}
