//! One script's source map: finds a frame's function, file and line in the source.

use super::evidence::{RawFrame, tame};
use super::symbol::{Owner, SourceLines, Symbol};
use crate::ingest::source_map::{self, Function, Header};
use anyhow::Result;
use sourcemap::SourceMap;

/// What a minifier leaves between a function's name and its parameters, where engines say that it
/// begins.
const NAME_GAPS: [&str; 6] = ["", "=", ":", "=function", ":function", "=async"];
const SHOWN_LINES: u32 = 5;

/// Why a map does not resolve a frame.
#[derive(Clone, Copy)]
pub enum Miss {
    NoPlace,
    /// It has an offset, and the lengths of the script's lines are unknown.
    NeedsScript,
    NotInMap,
}

pub struct ScriptMap {
    map: SourceMap,
    functions: Vec<Option<Vec<Function>>>,
    /// Where each line of the script begins, in UTF-16 units. Empty if that is unknown.
    line_starts: Vec<u32>,
}

/// A source's path without what differs between builds of the same code: how far the map lay from
/// it, webpack's name for the project, and a loader's query.
fn source_path(source: &str) -> String {
    let in_project = source.strip_prefix("webpack://").and_then(|rest| rest.split_once('/'));
    let path = in_project.map_or(source, |(_, path)| path).split('?').next().unwrap_or_default();
    tame(path.trim_start_matches("../").trim_start_matches("./"))
}

impl ScriptMap {
    pub fn new(json: &str) -> Result<Self> {
        let (extension, map) = (Header::parse(json)?.extension, source_map::decode(json)?);
        let start = |next: &mut u32, length: u32| {
            Some(std::mem::replace(next, next.saturating_add(length)))
        };
        let mut line_starts: Vec<_> = extension.line_lengths.into_iter().scan(0, start).collect();
        if line_starts.is_empty() && map.tokens().all(|token| token.get_dst_line() == 0) {
            line_starts.push(0);
        }
        Ok(Self { map, functions: extension.functions, line_starts })
    }

    /// The frame's line and column in the script, from 0.
    fn place_of(&self, frame: &RawFrame) -> Result<(u32, u32), Miss> {
        if let Some((line, column)) = frame.line.zip(frame.column) {
            return line.checked_sub(1).zip(column.checked_sub(1)).ok_or(Miss::NoPlace);
        }
        let position = frame.position.ok_or(Miss::NoPlace)?;
        let line = self
            .line_starts
            .iter()
            .rposition(|start| *start <= position)
            .ok_or(Miss::NeedsScript)?;
        Ok((line as u32, position - self.line_starts[line]))
    }

    /// The source's name for a function whose parameters begin at this place in the script.
    fn name_before(&self, frame: &RawFrame, line: u32, column: u32) -> Option<&str> {
        NAME_GAPS.iter().filter(|_| !frame.name.is_empty()).find_map(|gap| {
            let start =
                column.checked_sub((frame.name.encode_utf16().count() + gap.len()) as u32)?;
            self.map
                .lookup_token(line, start)
                .filter(|name| name.get_dst() == (line, start))?
                .get_name()
        })
    }

    /// Up to a few lines from `first` to `last`, which count from 0.
    fn lines(&self, source: u32, first: u32, last: u32) -> Option<SourceLines> {
        let text = self.map.get_source_view(source)?;
        let numbers = (first..=last).take(SHOWN_LINES as usize);
        let lines: Vec<_> = numbers
            .map_while(|number| text.get_line(number))
            .map(|line| tame(&line.trim_end().replace('\t', "  ")))
            .collect();
        (!lines.is_empty()).then(|| SourceLines { first_line: first + 1, lines })
    }

    pub fn resolve(&self, frame: &RawFrame) -> Result<Symbol, Miss> {
        let (line, column) = self.place_of(frame)?;
        let token = self
            .map
            .lookup_token(line, column)
            .filter(|token| token.get_dst_line() == line)
            .ok_or(Miss::NotInMap)?;
        let (source, file) =
            (token.get_src_id(), source_path(token.get_source().ok_or(Miss::NotInMap)?));

        let (mut start, mut last_line, mut namesakes_before) = (token.get_src(), u32::MAX, None);
        let functions =
            self.functions.get(source as usize).and_then(Option::as_deref).unwrap_or_default();
        let contains = |each: &Function| ((each.0, each.1)..(each.2, each.3)).contains(&start);
        let name = if let Some(index) = functions.iter().rposition(contains) {
            let (first_line, first_column, end_line, _, name) = &functions[index];
            (start, last_line) = ((*first_line, *first_column), *end_line);
            namesakes_before =
                Some(functions[..index].iter().filter(|other| other.4 == *name).count());
            tame(name)
        } else {
            self.name_before(frame, line, column).map_or_else(|| frame.name.clone(), tame)
        };
        let owner = match Owner::of(&frame.name, &file) {
            Owner::App if self.map.ignore_list().any(|ignored| *ignored == source) => {
                Owner::Library(file.clone())
            }
            owner => owner,
        };
        Ok(Symbol {
            name,
            file,
            line: start.0.checked_add(1),
            column: start.1.checked_add(1),
            is_resolved: true,
            namesakes_before,
            owner,
            source_lines: self.lines(source, start.0, last_line),
        })
    }
}
