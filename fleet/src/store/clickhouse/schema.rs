//! The tables, on one server or on a cluster. `docs/clickhouse.md` says why they are so.
//!
//! Columns and tables are only ever added, and rows that lack a column read its default. So
//! adding them rewrites nothing, can be stopped at any point, and lets earlier collectors go on.

use super::address::check_name;
use super::sql::{LABEL_COLUMNS, literal};
use crate::model::dimensions::{FAMILY_RULES, GIVEN_FAMILY};
use crate::model::signal::Signal;
use anyhow::Result;

/// A release refuses a store with a later number. It only grows with a change that earlier
/// releases cannot work with.
pub const VERSION: u8 = 1;

/// The app of labels that count against no app's limits: those that were cleared, and those from
/// before the limits were for each app.
pub const NO_APP: &str = "(no app)";

/// Stands for a `String` with few distinct values, which a current server reads much faster as
/// `LowCardinality`.
const LABEL: &str = "Label";

/// In the order in which `rows.rs` writes them. The labels' own columns and the signals follow.
const SLICE_COLUMNS: &str = "session_hash UInt64, id UInt64, slice UInt8, precedence UInt64, \
    time_ms Int64, session String, seq Int64, hour Label, duration_ms UInt64, \
    sample_interval_ms UInt32, sample_rate Float64, \
    clock_step_micros UInt32, clock_step_bucket UInt16, \
    is_sessionless UInt8, is_unclean UInt8, is_synthetic UInt8, is_placeholder UInt8, \
    has_errors UInt8, errors UInt32, errors_bucket UInt16, \
    dropped_hidden UInt32, dropped_gaps UInt32, dropped_gap_ms Float64, dropped_summaries UInt32, \
    active_ms UInt64, observed_ms UInt64, busy_ms UInt64, hang_ms UInt64, represented_ms UInt64, \
    plugin_names Array(String), plugin_evidence Array(String), \
    context_names Array(String), context_values Array(String), \
    label_names Array(String), label_values Array(String)";
const ADDED_SLICE_COLUMNS: &str = "has_cohort UInt8, cohort UInt8, \
    has_age UInt8, age_ms UInt64, age Label, family Label, \
    timing_names Array(String), timing_samples Array(UInt32), \
    timing_buckets Array(Array(UInt16)), timing_weights Array(Array(UInt32))";

struct Table {
    name: &'static str,
    /// As the table was first released.
    columns: String,
    /// Those that were added since.
    added_columns: &'static str,
    /// Of rows with one key, the one with the greatest value here stays.
    winner: &'static str,
    layout: &'static str,
    /// Rows with one key must have one shard.
    shard_by: &'static str,
}

fn tables() -> [Table; 5] {
    let labels = LABEL_COLUMNS.map(|name| format!(", {name} {LABEL}")).concat();
    let signal = |name: Signal| {
        format!(
            ", {name}_samples UInt32, {name}_buckets Array(UInt16), {name}_weights Array(UInt32)"
        )
    };
    [
        Table {
            name: "slices",
            columns: format!("{SLICE_COLUMNS}{labels}{}", Signal::ALL.map(signal).concat()),
            added_columns: ADDED_SLICE_COLUMNS,
            winner: "precedence",
            layout: "PARTITION BY intDiv(time_ms, 86400000) ORDER BY (session_hash, id, slice) \
                     SETTINGS index_granularity = 8192",
            shard_by: "session_hash",
        },
        Table {
            name: "receipts",
            columns: "is_unclean UInt8, id UInt64, session_hash UInt64, day Int32".into(),
            added_columns: "",
            winner: "",
            // Every insert looks up ids at random places, and reads a whole granule for each.
            layout: "PARTITION BY intDiv(day, 32) ORDER BY (is_unclean, id, session_hash) \
                     SETTINGS index_granularity = 512",
            shard_by: "session_hash",
        },
        Table {
            name: "labels",
            columns: "id UInt64, name String, day Int32".into(),
            added_columns: "app String",
            winner: "day",
            layout: "ORDER BY id SETTINGS index_granularity = 8192",
            shard_by: "id",
        },
        Table {
            name: "posted_insights",
            columns: "webhook String, insight String".into(),
            added_columns: "",
            winner: "",
            layout: "ORDER BY (webhook, insight) SETTINGS index_granularity = 8192",
            shard_by: "cityHash64(webhook)",
        },
        Table {
            name: "source_maps",
            columns: "app String, version String, script String, debug_id String, \
                      uploaded_ms Int64, body String"
                .into(),
            added_columns: "",
            winner: "uploaded_ms",
            // A row can take megabytes, so each is a granule.
            layout: "ORDER BY (app, version, script, debug_id) SETTINGS index_granularity = 1",
            shard_by: "cityHash64(app, version, script, debug_id)",
        },
    ]
}

/// Each column's name and type.
fn split(columns: &str) -> impl Iterator<Item = (&str, &str)> {
    columns.split(", ").filter_map(|column| column.split_once(' '))
}

impl Table {
    fn all_columns(&self) -> impl Iterator<Item = (&str, &str)> {
        split(&self.columns).chain(split(self.added_columns))
    }
}

/// What an added column holds in a row that was written without it, unless that is 0 or empty.
fn default_of(table: &str, column: &str) -> Option<String> {
    match (table, column) {
        ("labels", "app") => Some(literal(NO_APP)),
        ("slices", "family") => Some(family_sql()),
        _ => None,
    }
}

/// As [`crate::model::dimensions::family`]. No rule matches what an earlier one has made.
///
/// It must hold no number: 18.16 fails on a constant that is in both a default and a `PREWHERE`.
fn family_sql() -> String {
    let of_model = FAMILY_RULES.iter().fold("model".to_owned(), |name, (brand, pattern)| {
        let groups = pattern.matches('(').count() - pattern.matches("(?").count();
        let series: String = (1..=groups).map(|group| format!("\\{group}")).collect();
        let (pattern, family) = (literal(pattern), literal(&format!("{brand} {series}")));
        format!("replaceRegexpOne({name}, {pattern}, {family})")
    });
    let name = format!("label_names, '{GIVEN_FAMILY}'");
    format!("if(has({name}), label_values[indexOf({name})], {of_model})")
}

/// How a store is spread over servers.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The name of the cluster, in the servers' `remote_servers`. Without one, the store is on one
    /// server.
    pub cluster: Option<String>,
    /// Whether each shard has several replicas.
    pub is_replicated: bool,
    /// Whether an insert waits for the disk. Servers before 20.10 cannot, and they get none of the
    /// other features of current ones.
    pub has_fsync: bool,
}

impl Layout {
    /// The statements that make a store in `database`, for each server. They can be run again.
    pub fn statements(&self, database: &str) -> Result<Vec<String>> {
        check_name("database", database)?;
        self.cluster.iter().try_for_each(|cluster| check_name("cluster", cluster))?;
        let mut statements = vec![format!("CREATE DATABASE IF NOT EXISTS `{database}`")];
        statements.extend(tables().iter().flat_map(|table| self.create(database, table)));
        statements.push(super::reread::create_marker(database));
        // Last, since it tells that the rest is there.
        let cluster = self.cluster.as_deref().unwrap_or("");
        statements.push(format!(
            "CREATE VIEW IF NOT EXISTS `{database}`.loopscope_store AS \
             SELECT {VERSION} AS version, '{cluster}' AS cluster"
        ));
        Ok(statements)
    }

    /// The statements that add what the first release's store lacks, for each server.
    pub fn upgrade_statements(&self, database: &str) -> Result<Vec<String>> {
        self.statements(database)?;
        Ok(self.additions(database, |table, column| {
            let is_added = |ours: &Table| {
                ours.name == table && split(ours.added_columns).any(|(name, _)| name == column)
            };
            table != "source_maps" && !tables().iter().any(is_added)
        }))
    }

    /// The statements that add the tables and columns that `has` denies.
    pub(super) fn additions(
        &self,
        database: &str,
        has: impl Fn(&str, &str) -> bool,
    ) -> Vec<String> {
        let mut statements = Vec::new();
        for table in tables() {
            if !table.all_columns().any(|(name, _)| has(table.name, name)) {
                statements.extend(self.create(database, &table));
                continue;
            }
            let add = if self.has_fsync { "ADD COLUMN IF NOT EXISTS" } else { "ADD COLUMN" };
            let missing = split(table.added_columns).filter(|(name, _)| !has(table.name, name));
            let changes: Vec<_> =
                missing.map(|column| format!("{add} {}", self.define(&table, column))).collect();
            let local = self.cluster.as_ref().map(|_| self.local_name(&table));
            for name in local.into_iter().chain([table.name.into()]).filter(|_| !changes.is_empty())
            {
                statements.push(format!("ALTER TABLE `{database}`.{name} {}", changes.join(", ")));
            }
        }
        statements
    }

    fn local_name(&self, table: &Table) -> String {
        format!("{}{}", table.name, if self.cluster.is_some() { "_local" } else { "" })
    }

    fn define(&self, table: &Table, (name, kind): (&str, &str)) -> String {
        let label = if self.has_fsync { "LowCardinality(String)" } else { "String" };
        let default = default_of(table.name, name).map(|sql| format!(" DEFAULT {sql}"));
        format!("{name} {}{}", kind.replace(LABEL, label), default.unwrap_or_default())
    }

    fn create(&self, database: &str, table: &Table) -> Vec<String> {
        let Table { name, winner, layout, shard_by, .. } = table;
        let engine = if self.is_replicated {
            let place = format!("'/clickhouse/tables/{{shard}}/{database}/{name}', '{{replica}}'");
            let comma = if winner.is_empty() { "" } else { ", " };
            format!("ReplicatedReplacingMergeTree({place}{comma}{winner})")
        } else {
            format!("ReplacingMergeTree({winner})")
        };
        let fsync =
            if self.has_fsync { ", fsync_after_insert = 1, fsync_part_directory = 1" } else { "" };
        let columns: Vec<_> =
            table.all_columns().map(|column| self.define(table, column)).collect();
        let (columns, local) = (columns.join(", "), self.local_name(table));
        let create = format!("CREATE TABLE IF NOT EXISTS `{database}`");
        let on_server = format!("{create}.{local} ({columns})\nENGINE = {engine} {layout}{fsync}");
        let over_cluster = self.cluster.as_ref().map(|cluster| {
            let engine = format!("Distributed('{cluster}', '{database}', '{local}', {shard_by})");
            format!("{create}.{name} AS `{database}`.{local}\nENGINE = {engine}")
        });
        std::iter::once(on_server).chain(over_cluster).collect()
    }
}

/// The columns that a table of ours has had from the start. None, for any other table.
pub fn first_column_names(table: &str) -> Vec<String> {
    let ours = tables().into_iter().find(|ours| ours.name == table);
    ours.iter().flat_map(|ours| split(&ours.columns)).map(|(name, _)| name.into()).collect()
}

/// `table` and its columns, for an insert. Naming them lets an operator add columns.
pub fn insert_target(table: &str) -> String {
    let ours = tables().into_iter().find(|ours| ours.name == table);
    let names: Vec<_> = ours.iter().flat_map(Table::all_columns).map(|(name, _)| name).collect();
    format!("{table} ({})", names.join(", "))
}
