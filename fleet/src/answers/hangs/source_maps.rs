//! The source maps that a user gives as files. A frame only chooses among them: its URL is never
//! opened.

use super::script_map::ScriptMap;
use super::script_name::file_name;
use crate::ingest::source_map::{self, Header};
use anyhow::{Context, Result};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

/// The maps of `--source-map`.
#[derive(Default)]
pub struct SourceMaps {
    pub(super) files: Vec<MapFile>,
}

/// A folder can hold the maps of many releases, so each is read only when a frame needs it.
pub(super) struct MapFile {
    pub path: PathBuf,
    /// The file names of scripts that it is for.
    pub scripts: Vec<String>,
    /// The folders that it is in, from the one that the user gave.
    pub folders: Vec<String>,
    debug_id: OnceCell<String>,
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl MapFile {
    fn read<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let parsed = || parse(&source_map::read_file(&self.path)?);
        parsed().with_context(|| format!("cannot read {} as a source map", self.path.display()))
    }

    /// Empty if it has none. If the file is unreadable, that is for [`Self::load`] to say.
    pub fn debug_id(&self) -> &str {
        self.debug_id.get_or_init(|| {
            self.read(|json| Ok(Header::parse(json)?.debug_id())).unwrap_or_default()
        })
    }

    pub fn load(&self) -> Result<ScriptMap> {
        self.read(ScriptMap::new)
    }
}

impl SourceMaps {
    /// Each path is a map, or a folder with `*.map` files at any depth.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut files = Vec::new();
        for given in paths {
            for path in source_map::find_files(given)? {
                let is_named = path == *given;
                let inside = |folder: &&Path| {
                    folder.starts_with(given) || is_named && given.parent() == Some(folder)
                };
                let folders = path.ancestors().skip(1).take_while(inside).map(name_of).collect();
                let scripts = vec![name_of(&path.with_extension(""))];
                let mut file = MapFile { path, scripts, folders, debug_id: OnceCell::new() };
                if is_named {
                    let stated = file.read(|json| {
                        Ok(source_map::decode(json)?
                            .get_file()
                            .map(|script| file_name(script).to_owned()))
                    })?;
                    file.scripts.extend(stated);
                }
                files.push(file);
            }
        }
        Ok(Self { files })
    }
}
