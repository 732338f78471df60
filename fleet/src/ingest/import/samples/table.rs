//! Holds a table by columns, each distinct value once, so that it is small and each value is parsed
//! once.

use super::number::Unit;
use super::role::Role;
use crate::ingest::import::output::Output;
use crate::ingest::import::progress::Place;
use crate::ingest::import::rows::{Header, Rows};
use anyhow::Result;
use std::collections::HashMap;
use std::rc::Rc;

/// What programs write for no value. `none` and `NA` can be real labels, so they count only among
/// latencies.
const MISSING: [&str; 5] = ["null", "undefined", "n/a", "#n/a", "\\n"];
const MISSING_LATENCY: [&str; 5] = ["", "-", "na", "nan", "none"];
const TOTALS: [&str; 8] =
    ["total", "totals", "grand total", "subtotal", "sum", "average", "mean", "median"];

pub struct Column {
    pub name: String,
    pub role: Role,
    /// The distinct values, each with the line of its first row.
    pub values: Vec<(Rc<str>, u64)>,
    /// For each row, an index into `values`.
    pub cells: Vec<u32>,
}

impl Column {
    pub fn text(&self, row: usize) -> &str {
        &self.values[self.cells[row] as usize].0
    }
}

pub struct Table {
    pub columns: Vec<Column>,
    /// The line of each row.
    pub lines: Vec<u64>,
    /// From a row of units under the header.
    pub unit: Option<Unit>,
    pub has_refusals: bool,
}

impl Table {
    pub fn read(
        mut rows: Rows,
        header: &Header,
        roles: Vec<Role>,
        file: usize,
        output: &Output,
    ) -> Result<Self> {
        let latency = roles
            .iter()
            .position(|role| *role == Role::Latency)
            .expect("`roles` finds one or fails");
        let column = |(name, role): (&String, Role)| Column {
            name: name.clone(),
            role,
            values: vec![],
            cells: vec![],
        };
        let columns = header.cells.iter().zip(roles).map(column).collect();
        let mut table = Self { columns, lines: Vec::new(), unit: None, has_refusals: false };
        let mut indexes = vec![HashMap::<Rc<str>, u32>::new(); header.cells.len()];
        while let Some((line, row)) = rows.next()? {
            let cells: Vec<_> = match row {
                Ok(cells) => cells.into_iter().map(without_invisibles).collect(),
                Err(cause) => {
                    table.has_refusals = true;
                    output.refuse(Place { file, line }, cause);
                    continue;
                }
            };
            if table.lines.is_empty()
                && let Some(unit) = Unit::named(cells[latency].trim_matches(['(', ')', '[', ']']))
            {
                table.unit = Some(unit);
            } else if cells == header.cells || is_no_sample(&cells, latency) {
                output.skip();
            } else {
                table.push(line, &cells, &mut indexes);
            }
            if line.is_multiple_of(4096) {
                output.progress.show();
            }
        }
        Ok(table)
    }

    fn push(&mut self, line: u64, cells: &[String], indexes: &mut [HashMap<Rc<str>, u32>]) {
        self.lines.push(line);
        for ((column, cell), index) in self.columns.iter_mut().zip(cells).zip(indexes) {
            let text = if column.role == Role::Ignored || is_among(cell, &MISSING) {
                ""
            } else {
                cell.as_str()
            };
            let number = index.get(text).copied().unwrap_or_else(|| {
                let (value, number) = (Rc::<str>::from(text), column.values.len() as u32);
                column.values.push((value.clone(), line));
                index.insert(value, number);
                number
            });
            column.cells.push(number);
        }
    }

    pub fn column(&self, role: &Role) -> Option<&Column> {
        self.columns.iter().find(|column| column.role == *role)
    }
}

/// Pasting and fixed-width exports leave characters that would split one label into two that look
/// the same.
fn without_invisibles(cell: String) -> String {
    const SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\0'];
    const MARKS: [char; 2] = ['\u{200b}', '\u{feff}'];
    if cell.contains(SPACES) || cell.contains(MARKS) {
        return cell.replace(SPACES, " ").replace(MARKS, "").trim().into();
    }
    cell
}

fn is_no_sample(cells: &[String], latency: usize) -> bool {
    let first_text =
        cells.iter().find(|cell| cell.contains(char::is_alphabetic)).map_or("", String::as_str);
    let is_total = is_among(first_text.trim_end_matches(':'), &TOTALS)
        // A label may be called `total` too, but a row of totals has no other words.
        && cells.iter().filter(|cell| cell.starts_with(char::is_alphabetic)).count() == 1;
    let is_rule = cells[latency].chars().all(|c| "-=_:".contains(c));
    is_total || is_rule || is_missing(&cells[latency])
}

/// Whether a cell that should hold a number holds none.
pub fn is_missing(cell: &str) -> bool {
    is_among(cell, &MISSING) || is_among(cell, &MISSING_LATENCY)
}

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}
