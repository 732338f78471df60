//! Reads raw samples: a table with a latency on each row.
//!
//! The whole table is read before anything is stored, because any row can settle what `1,250` or `03/04` means in all
//! the others, and because most tables have no identity but their content.

mod columns;
mod moment;
mod number;
mod records;
mod table;

pub use moment::parse_time;
pub use number::is_number;

use super::output::Output;
use super::rows::{Header, Rows};
use anyhow::{Context, Result, ensure};
use columns::Role;

/// How to read raw samples.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "samples")]
#[command(next_help_heading = "Raw samples")]
pub struct Options {
    /// The column of latencies. Default: the one whose name says so
    #[arg(long, value_name = "NAME")]
    latency_column: Option<String>,
    /// Their unit, where a cell has none. Default: the one in the column's name, or ms
    #[arg(long, ignore_case = true)]
    unit: Option<number::Unit>,
    /// What a column is: a dimension (model, context.row, tags.partner), session, time or ignore
    #[arg(long = "column", value_name = "NAME=ROLE", value_parser = columns::parse_column)]
    columns: Vec<(String, Role)>,
    /// A label for the rows that lack it, such as app=tv-app
    #[arg(long = "label", value_name = "DIM=VALUE", value_parser = columns::parse_label)]
    labels: Vec<(String, String)>,
    /// The decimal mark, where the file does not show it
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<number::Mark>,
    /// How to read 03/04/2026, where the file does not show it
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    date_order: Option<moment::Order>,
    /// The offset of times that have none, such as +02:00. Default: UTC
    #[arg(long, value_name = "OFFSET", allow_hyphen_values = true, value_parser = moment::parse_offset)]
    utc_offset: Option<i64>,
}

impl Options {
    pub fn could_be_latency(&self, name: &str) -> bool {
        columns::latency_rank(name, self) > 0
    }
}

pub fn read(
    rows: Rows,
    header: &Header,
    file: usize,
    options: &Options,
    now_ms: i64,
    output: &mut Output,
) -> Result<()> {
    let roles =
        columns::roles(&header.cells, options).with_context(|| format!("line {}", header.line))?;
    let mut table = table::Table::read(rows, header, roles, file, output)?;
    ensure!(
        !table.lines.is_empty(),
        "line {}: there are no samples under this header",
        header.line
    );
    for column in &mut table.columns {
        if let Some(reason) = columns::drop_if_unfit(column, options) {
            let name = crate::model::text::excerpt(&column.name);
            output.progress.note(
                file,
                format!("left out the column \"{name}\", which {reason}; --column keeps it"),
            );
        }
    }
    records::store(&table, header, file, options, now_ms, output)
}
