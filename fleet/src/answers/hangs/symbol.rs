//! A frame as people read it, and what makes it the same function in another build.

use super::evidence::RawFrame;
use serde::Serialize;

/// A minifier's names are no longer than this.
const MINIFIED_CHARS: usize = 2;
const LEAST_HASH_CHARS: usize = 6;

/// A function. Its texts are safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    /// Empty if it has none.
    pub name: String,
    /// The source file if it is resolved, else the script's URL; empty if it has neither.
    pub file: String,
    /// From 1.
    pub line: Option<u32>,
    /// From 1. Without a line, an offset into the script from 0.
    pub column: Option<u32>,
    /// Whether a source map gave the place.
    pub is_resolved: bool,
}

/// The last part of a path or URL.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A script's file name without the hash that a bundler puts in it: `main.3fa9c1d2.js` is `main.js`.
pub fn without_hash(file: &str) -> String {
    let is_hash = |part: &str| {
        part.len() >= LEAST_HASH_CHARS && part.bytes().any(|byte| !byte.is_ascii_lowercase())
    };
    let parts =
        file.split(['.', '-']).enumerate().filter(|(index, part)| *index == 0 || !is_hash(part));
    parts.map(|(_, part)| part).collect::<Vec<_>>().join(".")
}

impl Symbol {
    pub(super) fn unresolved(frame: &RawFrame) -> Self {
        let column = if frame.line.is_some() { frame.column } else { frame.position };
        Self {
            name: frame.name.clone(),
            file: frame.url.clone(),
            line: frame.line,
            column,
            is_resolved: false,
        }
    }

    /// Whether its name says which function it is, so that it can be found in another build.
    pub fn is_named(&self) -> bool {
        self.file.is_empty() || self.name.chars().count() > MINIFIED_CHARS
    }

    /// Equal for the same function. It leaves out the place where the name will do, since code moves between builds.
    pub fn identity(&self) -> String {
        let Self { name, file, line, column, .. } = self;
        match (self.is_named(), self.is_resolved) {
            (true, true) => format!("{name}\0{file}"),
            (true, false) => format!("{name}\0{}", without_hash(file_name(file))),
            (false, true) => format!("\0{file}\0{line:?}"),
            (false, false) => format!("\0{}\0{line:?}\0{column:?}", file_name(file)),
        }
    }

    /// Its name, never empty.
    pub fn title(&self) -> &str {
        if self.name.trim().is_empty() { "(anonymous)" } else { &self.name }
    }

    /// Such as `src/grid.js:12`, `app.min.js:1:3401` or `app.min.js@3400`.
    pub fn place(&self) -> String {
        let file = if self.is_resolved { &self.file } else { file_name(&self.file) };
        match (self.line, self.column) {
            (Some(line), Some(column)) if !self.is_resolved => format!("{file}:{line}:{column}"),
            (Some(line), _) => format!("{file}:{line}"),
            (None, Some(offset)) => format!("{file}@{offset}"),
            (None, None) => file.into(),
        }
    }
}

impl std::fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.place().as_str() {
            "" => formatter.write_str(self.title()),
            place => write!(formatter, "{} ({place})", self.title()),
        }
    }
}
