//! Tables for the terminal.

use comfy_table::{CellAlignment, Table, presets};

/// A table with no lines, whose columns in `numeric` are set to the right.
pub fn plain_table(
    header: Vec<String>,
    rows: impl IntoIterator<Item = Vec<String>>,
    numeric: std::ops::Range<usize>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numeric.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
