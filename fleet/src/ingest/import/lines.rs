//! Reads a text line by line, whatever ends its lines, and holds none past the limit.

use super::source::{NOT_UTF8, Text, damaged_at};
use crate::ingest::limits::MAX_BODY_BYTES;
use anyhow::{Context, Result, anyhow};
use std::io::BufRead;

/// A line's number, from 1, and its text or why it has none.
pub type Line = (u64, Result<String>);

pub struct Lines {
    text: Text,
    lines_read: u64,
    is_after_return: bool,
}

impl Lines {
    pub fn new(text: Text) -> Self {
        Self { text, lines_read: 0, is_after_return: false }
    }

    /// An error means that the rest of the file cannot be read.
    pub fn next(&mut self) -> Result<Option<Line>> {
        let Some(bytes) = self.read().with_context(|| damaged_at(self.lines_read + 1))? else {
            return Ok(None);
        };
        self.lines_read += 1;
        let text = match bytes.len() {
            ..=MAX_BODY_BYTES => String::from_utf8(bytes).map_err(|_| anyhow!(NOT_UTF8)),
            _ => Err(anyhow!("the line is past the limit of {MAX_BODY_BYTES} bytes")),
        };
        Ok(Some((self.lines_read, text)))
    }

    /// Of an over-long line, only enough is kept to show that it is one.
    fn read(&mut self) -> std::io::Result<Option<Vec<u8>>> {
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
