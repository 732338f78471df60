//! Reads raw samples: a table with a latency on each row, or an interval log.
//!
//! The whole table is read before anything is stored, because any row can settle what `1,250` or
//! `03/04` means in all the others, and because most tables have no identity but their content.

mod columns;
mod interval_log;
mod moment;
mod number;
mod options;
mod reader;
mod record;
mod role;
mod table;

pub use columns::{could_be_latency, parse_column, parse_label};
pub(super) use interval_log::read as read_log;
pub use moment::{Order, parse_offset};
pub use number::{Mark, Unit, is_number};
pub use options::Options;
pub use role::Role;

use super::output::Output;
use super::rows::{Header, Rows};
use anyhow::{Context, Result, ensure};

pub(super) fn read(
    rows: Rows,
    header: &Header,
    file: usize,
    options: &Options,
    now_ms: i64,
    output: &mut Output,
) -> Result<()> {
    let roles = columns::roles(header, options).with_context(|| format!("line {}", header.line))?;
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
    reader::store(&table, header, file, options, now_ms, output)
}
