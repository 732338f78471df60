//! The tables, on one server or on a cluster. `docs/clickhouse.md` says why they are so.

use super::address::check_name;
use crate::model::signal::Signal;
use anyhow::Result;

/// Of these tables. A change to them needs the next number and a migration.
pub const VERSION: u8 = 1;

/// The labels that have a column each. The others share two arrays.
pub const LABEL_COLUMNS: [&str; 12] = [
    "app", "version", "env", "build", "platform", "brand", "model", "chipset", "firmware",
    "browser", "engine", "tier",
];

/// In the order in which `rows.rs` writes them. The labels' own columns and the signals follow.
const SLICE_COLUMNS: &str = "session_hash UInt64, id UInt64, slice UInt8, precedence UInt64, time_ms Int64, \
    session String, seq Int64, hour String, duration_ms UInt64, \
    sample_interval_ms UInt32, sample_rate Float64, clock_step_micros UInt32, clock_step_bucket UInt16, \
    is_sessionless UInt8, is_unclean UInt8, is_synthetic UInt8, is_placeholder UInt8, \
    has_errors UInt8, errors UInt32, errors_bucket UInt16, \
    dropped_hidden UInt32, dropped_gaps UInt32, dropped_gap_ms Float64, dropped_summaries UInt32, \
    active_ms UInt64, observed_ms UInt64, busy_ms UInt64, hang_ms UInt64, represented_ms UInt64, \
    plugin_names Array(String), plugin_evidence Array(String), \
    context_names Array(String), context_values Array(String), label_names Array(String), label_values Array(String)";

struct Table {
    name: &'static str,
    columns: String,
    /// Of rows with one key, the one with the greatest value here stays.
    winner: &'static str,
    layout: &'static str,
    /// Rows with one key must have one shard.
    shard_by: &'static str,
}

fn tables() -> [Table; 4] {
    let labels = LABEL_COLUMNS.map(|name| format!(", {name} String")).concat();
    let signal = |signal: Signal| {
        format!(
            ", {0}_samples UInt32, {0}_buckets Array(UInt16), {0}_weights Array(UInt32)",
            signal.name()
        )
    };
    [
        Table {
            name: "slices",
            columns: format!("{SLICE_COLUMNS}{labels}{}", Signal::ALL.map(signal).concat()),
            winner: "precedence",
            layout: "PARTITION BY intDiv(time_ms, 86400000) ORDER BY (session_hash, id, slice) \
                     SETTINGS index_granularity = 8192",
            shard_by: "session_hash",
        },
        Table {
            name: "receipts",
            columns: "is_unclean UInt8, id UInt64, session_hash UInt64, day Int32".into(),
            winner: "",
            // Every insert looks up ids at random places, and reads a whole granule for each.
            layout: "PARTITION BY intDiv(day, 32) ORDER BY (is_unclean, id, session_hash) \
                     SETTINGS index_granularity = 512",
            shard_by: "session_hash",
        },
        Table {
            name: "labels",
            columns: "id UInt64, name String, day Int32".into(),
            winner: "day",
            layout: "ORDER BY id SETTINGS index_granularity = 8192",
            shard_by: "id",
        },
        Table {
            name: "posted_insights",
            columns: "webhook String, insight String".into(),
            winner: "",
            layout: "ORDER BY (webhook, insight) SETTINGS index_granularity = 8192",
            shard_by: "cityHash64(webhook)",
        },
    ]
}

/// How a store is spread over servers.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The name of the cluster, in the servers' `remote_servers`. Without one, the store is on one server.
    pub cluster: Option<String>,
    /// Whether each shard has several replicas.
    pub is_replicated: bool,
    /// Whether an insert waits for the disk. Servers before 20.10 cannot.
    pub has_fsync: bool,
}

impl Layout {
    /// The statements that make a store in `database`, for each server. They can be run again.
    pub fn statements(&self, database: &str) -> Result<Vec<String>> {
        check_name("database", database)?;
        self.cluster.iter().try_for_each(|cluster| check_name("cluster", cluster))?;
        let fsync =
            if self.has_fsync { ", fsync_after_insert = 1, fsync_part_directory = 1" } else { "" };
        let mut statements = vec![format!("CREATE DATABASE IF NOT EXISTS `{database}`")];
        for Table { name, columns, winner, layout, shard_by } in tables() {
            let local = if self.cluster.is_some() { format!("{name}_local") } else { name.into() };
            let engine = if self.is_replicated {
                let place =
                    format!("'/clickhouse/tables/{{shard}}/{database}/{name}', '{{replica}}'");
                format!(
                    "ReplicatedReplacingMergeTree({place}{}{winner})",
                    if winner.is_empty() { "" } else { ", " }
                )
            } else {
                format!("ReplacingMergeTree({winner})")
            };
            let create = format!("CREATE TABLE IF NOT EXISTS `{database}`");
            statements
                .push(format!("{create}.{local} ({columns})\nENGINE = {engine} {layout}{fsync}"));
            if let Some(cluster) = &self.cluster {
                let engine =
                    format!("Distributed('{cluster}', '{database}', '{local}', {shard_by})");
                statements
                    .push(format!("{create}.{name} AS `{database}`.{local}\nENGINE = {engine}"));
            }
        }
        // Last, since it tells that the rest is there.
        let about = format!(
            "SELECT {VERSION} AS version, '{}' AS cluster",
            self.cluster.as_deref().unwrap_or("")
        );
        statements
            .push(format!("CREATE VIEW IF NOT EXISTS `{database}`.loopscope_store AS {about}"));
        Ok(statements)
    }
}

/// None, if the store has no table of that name.
pub fn column_names(table: &str) -> Vec<String> {
    let ours = tables().into_iter().find(|ours| ours.name == table);
    let columns = ours.iter().flat_map(|ours| ours.columns.split(", "));
    columns.filter_map(|column| column.split(' ').next()).map(String::from).collect()
}

/// `table` and its columns, for an insert. Naming them lets an operator add columns.
pub fn insert_target(table: &str) -> String {
    format!("{table} ({})", column_names(table).join(", "))
}
