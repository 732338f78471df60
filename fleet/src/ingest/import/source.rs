//! Opens a file as text, and tells JSON from a table.

use super::progress::Progress;
use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use regex::bytes::Regex;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::LazyLock;

pub const NOT_UTF8: &str = "the text is not UTF-8: save the file as UTF-8";
const HEAD_BYTES: u64 = 16 * 1024;
/// On any early line, since the first may be damaged. A quoted CSV cell would have `{""`.
static JSON_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m-u)^[ \t]*(\[\s*)*\{\s*"[^"]|\A\s*(\{|\[\s*(\]|\{|\z))"#)
        .expect("the pattern is valid")
});

pub type Text = BufReader<Box<dyn Read>>;

#[derive(PartialEq)]
pub enum Kind {
    Json,
    Table,
}

pub fn open(path: &Path, progress: &Progress) -> Result<(Kind, Text)> {
    ensure!(!path.is_dir(), "this is a folder: name the files in it");
    let bytes: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(path).context("cannot open it")?),
    };
    let (magic, mut bytes) = peek(progress.watch(bytes), 4)?;
    ensure!(
        magic != b"PK\x03\x04",
        "this is a zip file or a workbook: unpack it, or save the sheet as CSV"
    );
    if magic.starts_with(&[0x1f, 0x8b]) {
        bytes = Box::new(MultiGzDecoder::new(bytes));
    }
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let (head, text) = peek(text, HEAD_BYTES)?;
    ensure!(head.len() as u64 == HEAD_BYTES || !head.trim_ascii().is_empty(), "the file is empty");
    let kind = if JSON_START.is_match(&head) { Kind::Json } else { Kind::Table };
    Ok((kind, BufReader::with_capacity(64 * 1024, text)))
}

/// The first bytes, and a reader that still has them.
fn peek(mut input: impl Read + 'static, length: u64) -> Result<(Vec<u8>, Box<dyn Read>)> {
    let mut head = Vec::new();
    let rest: Box<dyn Read> = match input.by_ref().take(length).read_to_end(&mut head) {
        Ok(_) => Box::new(input),
        Err(error) if head.is_empty() => return Err(error).context("cannot read it"),
        // What came before the damage is still good.
        Err(error) => Box::new(Failed(error)),
    };
    Ok((head.clone(), Box::new(Cursor::new(head).chain(rest))))
}

struct Failed(io::Error);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(self.0.kind(), self.0.to_string()))
    }
}

/// The context of an error in the middle of a file.
pub fn damaged_at(line: u64) -> String {
    format!("line {line}: the file is damaged or cut short")
}
