//! First contact with a server: finds, makes or upgrades the tables, and learns which settings the
//! server knows.

use super::address::Address;
use super::client::Client;
use super::reread::{self, reread_user_agents};
use super::schema::{Layout, VERSION, first_column_names};
use crate::store::admission::Admission;
use crate::store::interface::IfMissing;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::sync::Mutex;

/// What the store's promises rest on, whatever the user's profile says. Each goes to the servers
/// that know it.
const SETTINGS: [(&str, &str); 8] = [
    // An insert returns when it is stored, on whichever shard.
    ("insert_distributed_sync", "1"),
    ("async_insert", "0"),
    // A block that was stored, deleted and sent again must not be dropped as a repeat. From 26.2
    // the second setting overrides the first.
    ("insert_deduplicate", "0"),
    ("deduplicate_insert", "disable"),
    // An import can span any number of days.
    ("max_partitions_per_insert_block", "0"),
    // Two copies of a summary can lie on both sides of midnight.
    ("do_not_merge_across_partitions_select_final", "0"),
    // Half of the fleet is no answer.
    ("skip_unavailable_shards", "0"),
    ("use_query_cache", "0"),
];

pub struct Connection {
    /// Its database is the store's.
    pub client: Client,
    pub admission: Mutex<Admission>,
    database: String,
    /// The cluster whose shards hold the rows.
    cluster: Option<String>,
}

/// The columns of each table in the database.
type Tables = HashMap<String, Vec<String>>;

impl Connection {
    pub fn open(client: &Client, address: &Address, if_missing: IfMissing) -> Result<Self> {
        let database = address.database.clone();
        let mut tables = find_tables(client, &database)?;
        if !tables.contains_key("loopscope_store") {
            ensure!(
                if_missing == IfMissing::Create,
                "there is no store at {address}: make one with `serve`, `import`, `simulate` or \
                 `copy`"
            );
            create(client, address, &tables)?;
            tables = find_tables(client, &database)?;
        }
        let client = with_settings(client)?.with("database", &database);
        let (version, cluster): (u8, String) = client
            .select("SELECT toUInt8(version), cluster FROM loopscope_store")?
            .pop()
            .unwrap_or_default();
        ensure!(
            version == VERSION,
            "{address} has schema version {version}, and this loopscope knows up to {VERSION}: \
             upgrade it"
        );
        let cluster = Some(cluster).filter(|name| !name.is_empty());
        if !additions(&Layout::default(), &database, &tables).is_empty() {
            upgrade(&client, address, cluster.as_deref())?;
        }
        let connection = Self { client, admission: Mutex::default(), database, cluster };
        let alter = |change: &str| connection.alter("slices", change);
        // The store is of use without this, as it must be to a user who may only read.
        if !tables.contains_key(reread::MARKER)
            && let Err(error) = reread_user_agents(&connection.client, &connection.database, alter)
        {
            tracing::warn!(
                "older rows may keep an earlier reading of their user agents; correcting that \
                 needs the rights ALTER and CREATE: {error:#}"
            );
        }
        Ok(connection)
    }

    /// ClickHouse does the work in the background, so the rows can be seen for a moment longer.
    pub fn delete(&self, table: &str, condition: &str) -> Result<()> {
        if self.client.patient().count(&format!("{table} WHERE {condition}"))? == 0 {
            return Ok(());
        }
        self.alter(table, &format!("DELETE WHERE {condition}"))
    }

    /// Starts a change to the rows of `table`, on every shard.
    pub fn alter(&self, table: &str, change: &str) -> Result<()> {
        let (client, database) = (self.client.patient(), &self.database);
        match &self.cluster {
            None => client.execute(&format!("ALTER TABLE {table} {change}")),
            Some(cluster) => client
                .execute(&format!(
                    "ALTER TABLE `{database}`.{table}_local ON CLUSTER `{cluster}` {change}"
                ))
                .context("changing or deleting on a cluster needs Keeper and `distributed_ddl`"),
        }
    }
}

fn find_tables(client: &Client, database: &str) -> Result<Tables> {
    let sql = format!(
        "SELECT table, groupArray(name) FROM system.columns WHERE database = '{database}'
         GROUP BY table"
    );
    Ok(client.select(&sql)?.into_iter().collect())
}

fn with_settings(client: &Client) -> Result<Client> {
    let names = SETTINGS.map(|(name, _)| format!("'{name}'")).join(", ");
    let known: Vec<(String, String)> = client
        .select(&format!("SELECT name, value FROM system.settings WHERE name IN ({names})"))?;
    let differs = |(name, wanted): &(&str, &str)| {
        known.iter().any(|(known, value)| known == name && value != wanted)
    };
    let needed = SETTINGS.into_iter().filter(differs);
    Ok(needed.fold(client.clone(), |client, (name, wanted)| client.with(name, wanted)))
}

fn single_server(client: &Client) -> Result<Layout> {
    let has_fsync =
        client.count("system.merge_tree_settings WHERE name = 'fsync_after_insert'")? > 0;
    Ok(Layout { has_fsync, ..Layout::default() })
}

fn create(client: &Client, address: &Address, tables: &Tables) -> Result<()> {
    ensure!(
        !tables.contains_key("slices_local"),
        "{address} has only some of a cluster's tables: run all of `loopscope schema`"
    );
    // Another collector may be making ours. No other table must be written to or deleted from.
    for (table, columns) in tables {
        ensure!(
            first_column_names(table).iter().all(|ours| columns.contains(ours)),
            "{address} has another program's table {table}: choose another database"
        );
    }
    let database = &address.database;
    let statements = single_server(client)?.statements(database)?;
    // A user may have the right to make tables in a database, and not the right to make that.
    let exists = client.count(&format!("system.databases WHERE name = '{database}'"))? > 0;
    statements[exists.into()..].iter().try_for_each(|statement| client.execute(statement))
}

fn additions(layout: &Layout, database: &str, tables: &Tables) -> Vec<String> {
    layout.additions(database, |table, column| {
        tables.get(table).is_some_and(|columns| columns.iter().any(|name| name == column))
    })
}

fn upgrade(client: &Client, address: &Address, cluster: Option<&str>) -> Result<()> {
    let database = &address.database;
    ensure!(
        cluster.is_none(),
        "{address} is from an earlier release: run the statements of `loopscope schema --upgrade \
         --database {database} --cluster {}` on each server",
        cluster.unwrap_or_default()
    );
    let layout = single_server(client)?;
    let still_needed = || anyhow::Ok(additions(&layout, database, &find_tables(client, database)?));
    for statement in still_needed()? {
        // It fails on an old server if another collector was quicker.
        if let Err(error) = client.patient().execute(&statement)
            && still_needed()?.contains(&statement)
        {
            return Err(error.context(format!(
                "{address} is from an earlier release, and adding its new columns needs a user \
                 with the rights ALTER and CREATE"
            )));
        }
    }
    Ok(())
}
