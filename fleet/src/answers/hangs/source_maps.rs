//! Finds the source map of a frame's script, and the frame's place and name in the source.

use super::evidence::{RawFrame, tame};
use super::symbol::{Symbol, file_name, without_hash};
use anyhow::{Context, Result, bail, ensure};
use sourcemap::{DecodedMap, SourceMap};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

/// Also ends a loop of symbolic links.
const MAX_FOLDER_DEPTH: usize = 8;
/// What a minifier leaves between a function's name and its parameters, where engines say that it begins.
const NAME_GAPS: [&str; 6] = ["", "=", ":", "=function", ":function", "=async"];

struct Loaded {
    map: SourceMap,
    /// Where each line of the script begins, in UTF-16 units. Empty if that is unknown.
    line_starts: Vec<u32>,
}

struct MapFile {
    path: PathBuf,
    /// The file names of scripts that it is for.
    scripts: Vec<String>,
    /// The folders that it is in, from the one that the user gave.
    folders: Vec<String>,
    /// A folder can hold the maps of many releases, so each is read when a frame needs it.
    loaded: OnceCell<Result<Loaded>>,
}

/// The maps that the user gave. A frame only chooses among them: its URL is never opened.
#[derive(Default)]
pub struct SourceMaps {
    files: Vec<MapFile>,
}

fn load(path: &Path) -> Result<Loaded> {
    let map = match sourcemap::decode_slice(&std::fs::read(path)?)? {
        DecodedMap::Regular(map) => map,
        DecodedMap::Index(index) => index.flatten()?,
        DecodedMap::Hermes(_) => bail!("it is for Hermes bytecode"),
    };
    let line_starts = match std::fs::read_to_string(path.with_extension("")) {
        Ok(script) => {
            let ends = script.encode_utf16().zip(1..).filter(|(unit, _)| *unit == u16::from(b'\n'));
            std::iter::once(0).chain(ends.map(|(_, next)| next)).collect()
        }
        Err(_) if map.tokens().all(|token| token.get_dst_line() == 0) => vec![0],
        Err(_) => Vec::new(),
    };
    Ok(Loaded { map, line_starts })
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl MapFile {
    fn new(path: PathBuf, folders: Vec<String>) -> Self {
        Self {
            scripts: vec![name_of(&path.with_extension(""))],
            path,
            folders,
            loaded: OnceCell::new(),
        }
    }

    fn loaded(&self) -> Result<&Loaded> {
        let loaded = self.loaded.get_or_init(|| load(&self.path)).as_ref();
        loaded.map_err(|error| {
            anyhow::anyhow!("cannot read {} as a source map: {error}", self.path.display())
        })
    }
}

impl Loaded {
    /// The frame's line and column in the script, from 0.
    fn place_of(&self, frame: &RawFrame) -> Option<(u32, u32)> {
        if let Some((line, column)) = frame.line.zip(frame.column) {
            return line.checked_sub(1).zip(column.checked_sub(1));
        }
        let position = frame.position?;
        let line = self.line_starts.iter().rposition(|start| *start <= position)?;
        Some((line as u32, position - self.line_starts[line]))
    }

    fn resolve(&self, frame: &RawFrame) -> Option<Symbol> {
        let (line, column) = self.place_of(frame)?;
        let token =
            self.map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?;
        let original_name = NAME_GAPS.iter().filter(|_| !frame.name.is_empty()).find_map(|gap| {
            let start =
                column.checked_sub((frame.name.encode_utf16().count() + gap.len()) as u32)?;
            self.map
                .lookup_token(line, start)
                .filter(|name| name.get_dst() == (line, start))?
                .get_name()
        });
        let source = token.get_source()?;
        Some(Symbol {
            name: original_name.map_or_else(|| frame.name.clone(), tame),
            // How far the map lay from the sources differs between builds.
            file: tame(source.trim_start_matches("../").trim_start_matches("./")),
            line: token.get_src_line().checked_add(1),
            column: token.get_src_col().checked_add(1),
            is_resolved: true,
        })
    }
}

impl SourceMaps {
    /// Each path is a map, or a folder with `*.map` files at any depth.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut maps = Self::default();
        for path in paths {
            if path.is_dir() {
                let before = maps.files.len();
                maps.add_folder(path, &[])
                    .with_context(|| format!("cannot read {}", path.display()))?;
                ensure!(maps.files.len() > before, "there is no .map file in {}", path.display());
            } else {
                let mut file =
                    MapFile::new(path.clone(), path.parent().map(name_of).into_iter().collect());
                let stated =
                    file.loaded()?.map.get_file().map(|script| file_name(script).to_owned());
                file.scripts.extend(stated);
                maps.files.push(file);
            }
        }
        Ok(maps)
    }

    fn add_folder(&mut self, folder: &Path, outer: &[String]) -> Result<()> {
        let folders = [outer, &[name_of(folder)]].concat();
        let mut paths =
            folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        for path in paths {
            if path.is_dir() && folders.len() < MAX_FOLDER_DEPTH && !path.ends_with("node_modules")
            {
                self.add_folder(&path, &folders)?;
            } else if path.extension().is_some_and(|extension| extension == "map") {
                self.files.push(MapFile::new(path, folders.clone()));
            }
        }
        Ok(())
    }

    /// The frame in the source, or as it is. Another build's map gives wrong answers that look right. So a map in a
    /// folder named as one of `versions` is for that version, and any other is for the `chosen` one, unless a hash in
    /// the script's name ties the two together.
    pub(super) fn resolve(
        &self,
        frame: &RawFrame,
        version: &str,
        chosen: &str,
        versions: &[String],
    ) -> Result<Symbol> {
        let script = file_name(&frame.url);
        let candidates =
            || self.files.iter().filter(|file| file.scripts.iter().any(|name| name == script));
        let is_loose =
            |file: &&MapFile| !file.folders.iter().any(|folder| versions.contains(folder));
        let file = candidates()
            .find(|file| file.folders.iter().any(|folder| folder == version))
            .or_else(|| candidates().find(is_loose).filter(|_| version == chosen))
            .or_else(|| candidates().find(|_| without_hash(script).len() < script.len()));
        let resolved =
            file.map(MapFile::loaded).transpose()?.and_then(|loaded| loaded.resolve(frame));
        Ok(resolved.unwrap_or_else(|| Symbol::unresolved(frame)))
    }
}
