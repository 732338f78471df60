//! Reads the rows of a table, whatever its separator and whatever stands above its header.
//!
//! The CSV parser is given one row at a time, so that an open quote or an endless line costs only
//! that line.

use super::lines::{Line, Lines};
use super::source::{NOT_UTF8, Text};
use crate::ingest::limits::MAX_BODY_BYTES;
use crate::model::text::excerpt;
use anyhow::{Context, Result, ensure};
use std::collections::VecDeque;
use std::io::{Cursor, SeekFrom};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may be, and over how many lines one row may run.
const LOOKAHEAD_LINES: usize = 50;

pub struct Header {
    pub line: u64,
    pub cells: Vec<String>,
    /// The first rows under it, which show what kind of value each column has.
    pub first_rows: Vec<Vec<String>>,
    /// Semicolons and tabs are what spreadsheets write where the comma marks decimals.
    pub suggests_decimal_comma: bool,
}

pub type Row = (u64, Result<Vec<String>>);

struct Splitter(csv::Reader<Cursor<Vec<u8>>>);

impl Splitter {
    fn new(separator: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        Self(
            builder
                .delimiter(separator)
                .has_headers(false)
                .flexible(true)
                .from_reader(Cursor::default()),
        )
    }

    /// The trimmed cells, or `None` if a quote is still open at the end.
    fn split(&mut self, text: &str) -> Option<Vec<String>> {
        *self.0.get_mut() = Cursor::new([text.as_bytes(), b"\n"].concat());
        self.0.seek_raw(SeekFrom::Start(0), csv::Position::new()).ok()?;
        let mut record = csv::StringRecord::new();
        self.0.read_record(&mut record).ok()?;
        // After `, ` the parser takes quotes for part of the text.
        let clean = |cell: &str| {
            let quoted =
                cell.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"'));
            quoted.map_or_else(|| cell.trim().into(), |inner| inner.trim().replace("\"\"", "\""))
        };
        // A line break that ended the row is in no cell, and a quote before it shows that the cell
        // was closed.
        let is_open = record.iter().next_back().is_some_and(|last| last.ends_with('\n'))
            && !(text.trim_end().ends_with("\n\"") && text.matches('"').count().is_multiple_of(2));
        (!is_open).then(|| record.iter().map(clean).collect())
    }
}

pub struct Rows {
    lines: Lines,
    ahead: VecDeque<Line>,
    splitter: Splitter,
    /// Of the header, without unnamed columns at its end and with them.
    widths: (usize, usize),
}

impl Rows {
    pub fn new(text: Text) -> Self {
        let splitter = Splitter::new(b',');
        Self { lines: Lines::new(text), ahead: VecDeque::new(), splitter, widths: (0, 0) }
    }

    /// Finds the line that names a key column, and moves past it. A title can name one too, but is
    /// narrower than the header or has no values under it.
    pub fn find_header(
        &mut self,
        is_key: impl Fn(&str) -> bool,
        is_value: impl Fn(&str) -> bool,
    ) -> Result<Header> {
        self.look_ahead(LOOKAHEAD_LINES)?;
        let mut candidates = Vec::new();
        for separator in SEPARATORS {
            let mut splitter = Splitter::new(separator);
            let split = |(line, text): &Line| Some((*line, splitter.split(text.as_ref().ok()?)?));
            let rows: Vec<_> =
                self.ahead.iter().filter_map(split).filter(|(_, cells)| width(cells) > 0).collect();
            for (index, (line, cells)) in rows.iter().enumerate() {
                // The wrong separator cuts a cell of JSON into many pieces, which can hold any
                // word.
                let is_key_at = |at: &usize| !cells[*at].contains('"') && is_key(&cells[*at]);
                let keys: Vec<_> = (0..cells.len()).filter(is_key_at).collect();
                if keys.is_empty() {
                    continue;
                }
                let has_value = |row: &&Vec<String>| {
                    width(row) <= cells.len()
                        && keys.iter().filter_map(|key| row.get(*key)).any(|cell| is_value(cell))
                };
                let below = rows[index + 1..].iter().take(5).map(|(_, row)| row);
                let values = below.filter(has_value).count();
                let names = cells.iter().filter(|cell| !cell.is_empty()).count();
                if names > 1 || values > 0 {
                    candidates.push((
                        (values > 0, names, values, cells.len(), std::cmp::Reverse(*line)),
                        separator,
                        cells.clone(),
                    ));
                }
            }
        }
        let best = candidates.into_iter().max_by_key(|(score, ..)| *score);
        let ((.., std::cmp::Reverse(line)), separator, cells) =
            best.with_context(|| self.no_header())?;
        self.ahead.retain(|(number, _)| *number > line);
        self.splitter = Splitter::new(separator);
        self.widths = (width(&cells), cells.len());
        let texts = self.ahead.iter().filter_map(|(_, text)| text.as_ref().ok());
        let first_rows = texts.filter_map(|text| self.splitter.split(text)).collect();
        let suggests_decimal_comma = separator != b',' && cells.len() > 1;
        Ok(Header { line, cells, first_rows, suggests_decimal_comma })
    }

    fn no_header(&self) -> String {
        match self
            .ahead
            .iter()
            .find(|(_, text)| !text.as_ref().is_ok_and(|text| text.trim().is_empty()))
        {
            Some((line, Ok(text))) if text.contains('\0') => format!("line {line}: {NOT_UTF8}"),
            Some((line, Ok(text))) => {
                let advice = if text.starts_with("Date") && text.contains("Service") {
                    "Add the column @loopscope.record to a Datadog download"
                } else {
                    "A table needs a header that names a column of single latencies, not of \
                     averages or percentiles: choose it with --latency-column"
                };
                format!(
                    "line {line}: this is neither JSON, an interval log nor a table of latencies; \
                     it starts \"{}\". {advice}",
                    excerpt(text)
                )
            }
            Some((line, Err(cause))) => format!("line {line}: {cause}"),
            None => "the file is empty".into(),
        }
    }

    /// The next row that is not blank, a comment or a code fence, with as many cells as the header.
    pub fn next(&mut self) -> Result<Option<Row>> {
        loop {
            self.look_ahead(1)?;
            let Some((line, text)) = self.ahead.pop_front() else { return Ok(None) };
            let cells = match text {
                Ok(text) => match self.splitter.split(&text) {
                    Some(cells) => Ok(cells),
                    None => self.join(text)?.context("a quote is opened and not closed"),
                },
                Err(cause) => Err(cause),
            };
            match cells {
                Ok(cells)
                    if width(&cells) == 0
                        || (width(&cells) == 1 && cells[0].starts_with(['#', '`'])) => {}
                cells => return Ok(Some((line, cells.and_then(|cells| self.fitted(cells))))),
            }
        }
    }

    /// Continues a quoted cell over the next lines, and uses them up only if that gives a proper
    /// row.
    fn join(&mut self, mut text: String) -> Result<Option<Vec<String>>> {
        self.look_ahead(LOOKAHEAD_LINES)?;
        for index in 0..self.ahead.len() {
            let Ok(next) = &self.ahead[index].1 else { break };
            text = text + "\n" + next;
            if text.len() > MAX_BODY_BYTES {
                break;
            }
            if let Some(cells) = self.splitter.split(&text) {
                let cells =
                    self.fitted(cells).ok().filter(|_| text.matches('"').count().is_multiple_of(2));
                self.ahead.drain(..if cells.is_some() { index + 1 } else { 0 });
                return Ok(cells);
            }
        }
        Ok(None)
    }

    fn fitted(&self, mut cells: Vec<String>) -> Result<Vec<String>> {
        let (named, all) = self.widths;
        let found = cells.len();
        ensure!(found >= named, "the row has {found} of the header's {named} cells");
        ensure!(
            width(&cells) <= all,
            "the row has {found} cells, and the header {named}: quote those with a separator"
        );
        cells.resize(all, String::new());
        Ok(cells)
    }

    fn look_ahead(&mut self, lines: usize) -> Result<()> {
        while self.ahead.len() < lines
            && let Some(line) = self.lines.next()?
        {
            self.ahead.push_back(line);
        }
        Ok(())
    }
}

/// Up to the last cell that is not empty.
fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
