//! Reads a JSON file, each of whose objects is a summary or a vendor's event.

use super::assemble::Assembler;
use super::objects::{Piece, Visitor, cut};
use super::output::Output;
use super::progress::Place;
use super::source::NOT_UTF8;
use super::source::Text;
use super::vendor;
use crate::ingest::{data_frame, limits::MAX_BODY_BYTES, read_summary};
use crate::model::record::Record;
use crate::model::text::excerpt;
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

enum Item {
    Summary(Record),
    Event(Value),
}

struct Reader<'a, 'b> {
    file: usize,
    assembler: &'a mut Assembler,
    output: &'a mut Output<'b>,
    expects_event: bool,
}

pub fn read(text: Text, file: usize, assembler: &mut Assembler, output: &mut Output) -> Result<()> {
    cut(text, &mut Reader { file, assembler, output, expects_event: false })
}

impl Visitor for Reader<'_, '_> {
    fn line(&mut self, text: &[u8]) -> Result<bool> {
        if !self.expects_event
            && let Ok(text) = std::str::from_utf8(text)
            && let Ok(record) = read_summary(text, None)
        {
            self.output.store(record, 1)?;
            return Ok(true);
        }
        Ok(false)
    }

    fn piece(&mut self, mut line: u64, piece: Piece) -> Result<()> {
        let item = match piece {
            Piece::Object(bytes) => parse(bytes, self.expects_event, &mut line),
            Piece::Stray(bytes) => Err(anyhow!(
                "\"{}\" is not a JSON object",
                excerpt(&String::from_utf8_lossy(bytes))
            )),
            Piece::TooLong => Err(anyhow!(
                "this is past the limit of {MAX_BODY_BYTES} bytes for a summary or event"
            )),
            Piece::Unclosed => {
                Err(anyhow!("the file ends inside an array, so it may have been cut short"))
            }
        };
        let place = Place { file: self.file, line };
        self.expects_event = matches!(item, Ok(Item::Event(_)));
        match item {
            Ok(Item::Summary(record)) => self.output.store(record, 1)?,
            Ok(Item::Event(event)) => {
                self.assembler.take(vendor::from_json(&event), place, self.output)?
            }
            Err(error) => self.output.refuse(place, error),
        }
        Ok(())
    }
}

/// Tries first what the previous object was, so that each is parsed once. Moves `line` to a fault
/// of syntax.
fn parse(bytes: &[u8], expects_event: bool, line: &mut u64) -> Result<Item> {
    let text = &*data_frame::without_nan(std::str::from_utf8(bytes).ok().context(NOT_UTF8)?);
    if !expects_event && let Ok(record) = read_summary(text, None) {
        return Ok(Item::Summary(record));
    }
    let value: Value = serde_json::from_str(text).map_err(|error| {
        *line += (error.line() as u64).saturating_sub(1);
        if error.is_eof() {
            return anyhow!("not valid JSON: the object is cut short");
        }
        anyhow!("not valid JSON: {}", without_position(&error.to_string()))
    })?;
    if vendor::is_event(&value) {
        return Ok(Item::Event(value));
    }
    ensure!(
        !data_frame::is_by_column(&value),
        "this is a data frame by columns: write one summary a line, as with orient='records'"
    );
    read_summary(text, None)
        .map(Item::Summary)
        .map_err(|error| anyhow!("{}", without_position(&format!("{error:#}"))))
}

/// The parser counts from the object's start, which would contradict the file's line.
fn without_position(message: &str) -> &str {
    message.rsplit_once(" at line ").map_or(message, |(cause, _)| cause)
}
