//! A frame as people read it, and what makes it the same function in another build.

use super::evidence::RawFrame;
use super::script_name::{file_name, without_hash};
use serde::Serialize;

/// A minifier's names are no longer than this.
const MINIFIED_CHARS: usize = 2;
/// The probe's package, the start of its scripts' names, and a part of its wrappers' names.
const PROBE: &str = "loopscope";

/// Whose code a function is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Owner {
    /// The app's, as far as is known.
    #[default]
    App,
    /// A dependency's, with its package's name.
    Library(String),
    /// Ours.
    Probe,
}

/// A few lines of a source, safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceLines {
    /// The number of the first, from 1.
    pub first_line: u32,
    /// Without their line ends.
    pub lines: Vec<String>,
}

/// A function. Its texts are safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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
    /// If the map lists the source's functions, how many before this one have the same name.
    #[serde(skip)]
    pub namesakes_before: Option<usize>,
    /// Whose it is.
    #[serde(skip)]
    pub owner: Owner,
    /// How it begins, if the map has the source's text.
    #[serde(skip)]
    pub source_lines: Option<SourceLines>,
}

impl Owner {
    /// Of the function `name` in `file`, which is a source's path or a script's URL.
    pub(super) fn of(name: &str, file: &str) -> Self {
        let package = file.rsplit_once("node_modules/").map(|(_, inside)| {
            let parts = if inside.starts_with('@') { 2 } else { 1 };
            inside.split('/').take(parts).collect::<Vec<_>>().join("/")
        });
        let is_own_script =
            file_name(file).starts_with(&format!("{PROBE}.")) && file.ends_with(".min.js");
        if is_own_script
            || name.contains(&format!("__{PROBE}"))
            || package.as_deref() == Some(PROBE)
        {
            return Self::Probe;
        }
        package.map_or(Self::App, Self::Library)
    }
}

impl Symbol {
    pub(super) fn unresolved(frame: &RawFrame) -> Self {
        Self {
            name: frame.name.clone(),
            file: frame.url.clone(),
            line: frame.line,
            column: if frame.line.is_some() { frame.column } else { frame.position },
            owner: Owner::of(&frame.name, &frame.url),
            ..Self::default()
        }
    }

    /// Stands for a run of frames of one dependency.
    pub(super) fn folded(package: &str) -> Self {
        Self {
            name: format!("({package})"),
            owner: Owner::Library(package.into()),
            ..Self::default()
        }
    }

    /// Whether its name says which function it is, so that it can be found in another build.
    pub fn is_named(&self) -> bool {
        self.namesakes_before.is_some()
            || self.file.is_empty()
            || self.name.chars().count() > MINIFIED_CHARS
    }

    /// Equal for the same function. It leaves out the place where the name will do, since code
    /// moves between builds.
    pub fn identity(&self) -> String {
        let Self { name, file, line, column, .. } = self;
        match (self.is_named(), self.is_resolved, self.namesakes_before) {
            (.., Some(before @ 1..)) => format!("{name}\0{file}\0{before}"),
            (true, true, _) => format!("{name}\0{file}"),
            (true, false, _) => format!("{name}\0{}", without_hash(file_name(file))),
            (false, true, _) => format!("\0{file}\0{line:?}"),
            (false, false, _) => format!("\0{}\0{line:?}\0{column:?}", file_name(file)),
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
