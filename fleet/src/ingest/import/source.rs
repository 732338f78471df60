//! Opens a file as text, and tells what kind of text it is.

use super::progress::Progress;
use anyhow::{Context, Result, bail, ensure};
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

/// An interval with its histogram, or one of the comments that only such a log starts with.
static INTERVAL_LOG: LazyLock<Regex> = LazyLock::new(|| {
    let interval = r"(Tag=[^,]*,)?[0-9.]+,[0-9.]+,[0-9.]+,D?HIST";
    Regex::new(&format!(r"(?mR-u)^[ \t]*({interval}|#\[(Histogram log|StartTime:|BaseTime:))"))
        .expect("the pattern is valid")
});
/// How the files start that are no text and that cannot be unpacked here, and what to do.
const OTHER_FORMATS: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a zip file or a workbook: unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an Excel 97 workbook: save the sheet as CSV"),
    (b"BZh9", "packed with bzip2: unpack it first"),
    (b"\xfd7zXZ\0", "packed with xz: unpack it first"),
    (b"7z\xbc\xaf", "packed with 7-Zip: unpack it first"),
    (b"\x04\x22\x4d\x18", "packed with LZ4: unpack it first"),
    (b"PAR1", "a Parquet file: write it as JSON Lines or CSV"),
    (b"SQLite format 3", "a SQLite database: `loopscope copy` reads a store"),
];
const TAR_MARK_AT: usize = 257;

pub type Text = BufReader<Box<dyn Read>>;

pub enum Kind {
    Json,
    IntervalLog,
    Table,
}

pub fn open(path: &Path, progress: &Progress) -> Result<(Kind, Text)> {
    ensure!(!path.is_dir(), "this is a folder: name the files in it");
    let bytes: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(path).context("cannot open it")?),
    };
    let bytes = unpack(progress.watch(bytes))?;
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let (head, text) = peek(text, HEAD_BYTES)?;
    ensure!(head.len() as u64 == HEAD_BYTES || !head.trim_ascii().is_empty(), "the file is empty");
    let kind = if JSON_START.is_match(&head) {
        Kind::Json
    } else if INTERVAL_LOG.is_match(&head) {
        Kind::IntervalLog
    } else {
        Kind::Table
    };
    Ok((kind, BufReader::with_capacity(64 * 1024, text)))
}

fn unpack(bytes: impl Read + 'static) -> Result<Box<dyn Read>> {
    let (magic, bytes) = peek(bytes, 4)?;
    let unpacked: Box<dyn Read> = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(bytes)),
        // The second is a frame without data, which zstd's parallel packer puts first.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(bytes)?)
        }
        _ => bytes,
    };
    let (head, unpacked) = peek(unpacked, 512)?;
    if let Some((_, what)) = OTHER_FORMATS.iter().find(|(magic, _)| head.starts_with(magic)) {
        bail!("this is {what}");
    }
    let is_tar = head.get(TAR_MARK_AT..).is_some_and(|rest| rest.starts_with(b"ustar"));
    ensure!(!(is_tar && head.contains(&0)), "this is a tar archive: unpack it first");
    Ok(unpacked)
}

/// The first bytes, and a reader that still has them.
fn peek(mut input: impl Read + 'static, length: u64) -> Result<(Vec<u8>, Box<dyn Read>)> {
    let mut head = Vec::new();
    let rest: Box<dyn Read> = match input.by_ref().take(length).read_to_end(&mut head) {
        Ok(_) => Box::new(input),
        Err(error) if head.is_empty() => {
            return Err(error).context("it is damaged or cannot be read");
        }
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
