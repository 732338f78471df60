//! Reads the rows of a table, whatever its separator and whatever stands above its header.
//!
//! The CSV parser is given one row at a time, so that an open quote or an endless line costs only
//! that line.

use super::source::NOT_UTF8;
use super::source::{Text, damaged_at};
use crate::ingest::limits::MAX_BODY_BYTES;
use crate::model::text::excerpt;
use anyhow::{Context, Result, anyhow, ensure};
use std::collections::VecDeque;
use std::io::{BufRead, Cursor, SeekFrom};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may be, and over how many lines one row may run.
const LOOKAHEAD_LINES: usize = 50;

pub struct Header {
    pub line: u64,
    pub cells: Vec<String>,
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
    text: Text,
    lines_read: u64,
    is_after_return: bool,
    ahead: VecDeque<(u64, Result<String>)>,
    splitter: Splitter,
    /// Of the header, without unnamed columns at its end and with them.
    widths: (usize, usize),
}

impl Rows {
    pub fn new(text: Text) -> Self {
        let splitter = Splitter::new(b',');
        Self {
            text,
            lines_read: 0,
            is_after_return: false,
            ahead: VecDeque::new(),
            splitter,
            widths: (0, 0),
        }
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
            let split = |(line, text): &(u64, Result<String>)| {
                Some((*line, splitter.split(text.as_ref().ok()?)?))
            };
            let rows: Vec<_> =
                self.ahead.iter().filter_map(split).filter(|(_, cells)| width(cells) > 0).collect();
            for (index, (line, cells)) in rows.iter().enumerate() {
                // The wrong separator cuts a cell of JSON into many pieces, which can hold any
                // word.
                let Some(key) = cells.iter().position(|cell| !cell.contains('"') && is_key(cell))
                else {
                    continue;
                };
                let below = || rows[index + 1..].iter().take(5).map(|(_, row)| row);
                let fits = |row: &&Vec<String>| width(row) <= cells.len();
                let values = below()
                    .filter(fits)
                    .filter(|row| row.get(key).is_some_and(|cell| is_value(cell)))
                    .count();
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
        Ok(Header { line, suggests_decimal_comma: separator != b',' && cells.len() > 1, cells })
    }

    fn no_header(&self) -> String {
        match self
            .ahead
            .iter()
            .find(|(_, text)| !text.as_ref().is_ok_and(|text| text.trim().is_empty()))
        {
            Some((line, Ok(text))) if text.contains('\0') => format!("line {line}: {NOT_UTF8}"),
            Some((line, Ok(text))) => format!(
                "line {line}: this is neither JSON nor a table of latencies; it starts \"{}\". \
                 Name the column with \
                 --latency-column, or add @loopscope.record to a Datadog download",
                excerpt(text)
            ),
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
        while self.ahead.len() < lines {
            let Some(bytes) = self.read_line().with_context(|| damaged_at(self.lines_read + 1))?
            else {
                break;
            };
            self.lines_read += 1;
            let text = match bytes.len() {
                ..=MAX_BODY_BYTES => String::from_utf8(bytes).map_err(|_| anyhow!(NOT_UTF8)),
                _ => Err(anyhow!("the line is past the limit of {MAX_BODY_BYTES} bytes")),
            };
            self.ahead.push_back((self.lines_read, text));
        }
        Ok(())
    }

    /// Of an over-long line, only enough is kept to show that it is one.
    fn read_line(&mut self) -> std::io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.text.fill_buf()?;
            let Some(first) = buffer.first() else { return Ok((!line.is_empty()).then_some(line)) };
            if std::mem::take(&mut self.is_after_return) && *first == b'\n' {
                self.text.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            let length = end.unwrap_or(buffer.len());
            if line.len() <= MAX_BODY_BYTES {
                line.extend_from_slice(&buffer[..length]);
            }
            self.is_after_return = buffer.get(length) == Some(&b'\r');
            self.text.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(Some(line));
            }
        }
    }
}

/// Up to the last cell that is not empty.
fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}
