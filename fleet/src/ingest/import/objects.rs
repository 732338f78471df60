//! Cuts JSON text into its objects without parsing them: one a line, indented, in arrays, or in
//! pages of Datadog's API.
//!
//! A parser's stream would stop at the first fault and hold a value of any size. This holds one
//! object, and goes on.

use super::source::{Text, damaged_at};
use crate::ingest::limits::MAX_BODY_BYTES;
use anyhow::{Context, Result};
use regex::bytes::Regex;
use std::io::BufRead;
use std::sync::LazyLock;

static PAGE_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s-u)\A\{\s*("(meta|links)".*)?"data"\s*:\s*\[\z"#)
        .expect("the pattern is valid")
});

pub enum Piece<'a> {
    /// It may be cut short or otherwise invalid, which the parser will explain.
    Object(&'a [u8]),
    /// Text between objects.
    Stray(&'a [u8]),
    TooLong,
    /// The file ended inside an array.
    Unclosed,
}

#[derive(Default)]
struct Cutter {
    line: u64,
    first_line: u64,
    piece: Vec<u8>,
    /// Brackets open in the current object; 0 between objects.
    depth: u64,
    open_arrays: u64,
    is_in_page: bool,
    is_in_string: bool,
    is_escaped: bool,
    is_stray: bool,
    /// The piece was refused for its length, or is what follows a page's `data`.
    is_ignored: bool,
    /// The object has more than `{` on its first line, as in JSON Lines.
    is_compact: bool,
    is_line_start: bool,
    /// The last byte of the object that was not white space.
    last: u8,
}

/// Takes what is cut out, each with the line on which it starts.
pub trait Visitor {
    /// Offered a whole line that starts an object, which spares the cutting of it. Returns whether
    /// it took the line.
    fn line(&mut self, text: &[u8]) -> Result<bool>;

    fn piece(&mut self, line: u64, piece: Piece) -> Result<()>;
}

pub fn cut(mut text: Text, visit: &mut impl Visitor) -> Result<()> {
    let mut cutter = Cutter { line: 1, ..Cutter::default() };
    loop {
        let mut rest = text.fill_buf().with_context(|| damaged_at(cutter.line))?;
        let length = rest.len();
        if length == 0 {
            let is_unclosed = cutter.open_arrays > 0 && cutter.piece.is_empty();
            cutter.end_piece(visit)?;
            return if is_unclosed { visit.piece(cutter.line, Piece::Unclosed) } else { Ok(()) };
        }
        while !rest.is_empty() {
            if cutter.is_between_objects()
                && rest[0] == b'{'
                && let Some(end) = memchr::memchr(b'\n', rest)
                && visit.line(&rest[..end])?
            {
                rest = &rest[end..];
            }
            if cutter.is_in_string && !cutter.is_escaped {
                // Most bytes are in strings, and need only be copied.
                let plain = memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
                cutter.piece.extend_from_slice(&rest[..plain]);
                rest = &rest[plain..];
            }
            if let Some(byte) = rest.split_off_first() {
                cutter.step(*byte, visit)?;
            }
            if cutter.piece.len() > MAX_BODY_BYTES {
                cutter.piece.clear();
                if !std::mem::replace(&mut cutter.is_ignored, true) {
                    visit.piece(cutter.first_line, Piece::TooLong)?;
                }
            }
        }
        text.consume(length);
    }
}

impl Cutter {
    fn is_between_objects(&self) -> bool {
        self.is_line_start && self.depth == 0 && self.open_arrays == 0 && !self.is_stray
    }

    fn step(&mut self, byte: u8, visit: &mut impl Visitor) -> Result<()> {
        let is_line_start = std::mem::replace(&mut self.is_line_start, byte == b'\n');
        self.line += u64::from(byte == b'\n');
        if self.is_in_string {
            if byte == b'\n' {
                return self.end_piece(visit);
            }
            self.is_in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            self.piece.push(byte);
            return Ok(());
        }
        // A line that was cut short must not swallow the next.
        if self.depth > 0
            && is_line_start
            && byte == b'{'
            && (self.is_compact || !b"[,:".contains(&self.last))
        {
            self.end_piece(visit)?;
        }
        if self.depth == 0 { self.step_between(byte, visit) } else { self.step_inside(byte, visit) }
    }

    fn step_inside(&mut self, byte: u8, visit: &mut impl Visitor) -> Result<()> {
        self.piece.push(byte);
        if byte.is_ascii_whitespace() {
            return Ok(());
        }
        self.last = byte;
        self.is_compact |= self.line == self.first_line;
        match byte {
            b'"' => self.is_in_string = true,
            b'[' if self.depth == 1 && !self.is_in_page && PAGE_START.is_match(&self.piece) => {
                (self.is_in_page, self.is_ignored) = (true, true);
                self.open_arrays += 1;
                return self.end_piece(visit);
            }
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if self.depth == 1 => return self.end_piece(visit),
            b'}' | b']' => self.depth -= 1,
            _ => {}
        }
        Ok(())
    }

    fn step_between(&mut self, byte: u8, visit: &mut impl Visitor) -> Result<()> {
        if self.is_stray {
            if byte != b'\n' && !(self.open_arrays > 0 && b",]".contains(&byte)) {
                self.piece.push(byte);
                return Ok(());
            }
            self.end_piece(visit)?;
        }
        self.first_line = self.line;
        match byte {
            b',' | b' ' | b'\t' | b'\r' | b'\n' => {}
            b'[' => self.open_arrays += 1,
            b']' if self.open_arrays > 0 => {
                self.open_arrays -= 1;
                if std::mem::take(&mut self.is_in_page) {
                    (self.depth, self.is_ignored) = (1, true);
                }
            }
            b'{' => {
                (self.depth, self.last) = (1, byte);
                self.piece.push(byte);
            }
            _ => {
                self.is_stray = true;
                self.piece.push(byte);
            }
        }
        Ok(())
    }

    fn end_piece(&mut self, visit: &mut impl Visitor) -> Result<()> {
        // Files that were joined keep their byte-order marks, each in front of a good line.
        let text = self.piece.trim_ascii_end();
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let is_remark = ["//", "#", "```"].iter().any(|start| text.starts_with(start.as_bytes()));
        if !self.is_ignored && !text.is_empty() && !is_remark {
            visit.piece(
                self.first_line,
                if text[0] == b'{' { Piece::Object(text) } else { Piece::Stray(text) },
            )?;
        }
        self.piece.clear();
        self.depth = 0;
        (self.is_in_string, self.is_escaped, self.is_stray, self.is_ignored, self.is_compact) =
            Default::default();
        Ok(())
    }
}
