//! Reads source maps, and packs them for a store.

use crate::model::source_map::StoredMap;
use crate::model::text::excerpt;
use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::Deserialize;
use sourcemap::{DecodedMap, SourceMap};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The largest map, as JSON.
pub const MAX_MAP_BYTES: usize = 64 << 20;
/// The largest that a store keeps, compressed.
const MAX_PACKED_BYTES: usize = 32_000_000;
const MAX_NAME_CHARS: usize = 256;
/// Also ends a loop of symbolic links.
const MAX_FOLDER_DEPTH: usize = 8;

/// A function in a source: its first line and column, its last line and the column after its end,
/// all from 0, and its name.
pub type Function = (u32, u32, u32, u32, String);

/// What `loopscope-bundler` adds to a map, since a minifier drops and inlines names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Extension {
    /// For each source of the app, its functions, the outer ones first.
    pub functions: Vec<Option<Vec<Function>>>,
    /// Of the script's lines, in UTF-16 units, with their line feeds.
    pub line_lengths: Vec<u32>,
}

/// The fields of a map that are not its mappings.
#[derive(Deserialize)]
pub struct Header {
    version: Option<u32>,
    #[serde(rename = "debugId")]
    id: Option<String>,
    /// The convention's first spelling. Some tools write both.
    debug_id: Option<String>,
    /// Empty unless our bundler wrote the map.
    #[serde(default, rename = "x_loopscope")]
    pub extension: Extension,
}

impl Header {
    /// Reads it from a map.
    pub fn parse(json: &str) -> Result<Self> {
        let header: Self =
            serde_json::from_str(without_guard(json)).context("it is not a map's JSON")?;
        ensure!(header.version == Some(3), "it is not a source map of version 3");
        Ok(header)
    }

    /// The id that the build gave to both the script and the map, in lower case; empty if none.
    pub fn debug_id(&self) -> String {
        self.id.as_ref().or(self.debug_id.as_ref()).map(|id| id.to_lowercase()).unwrap_or_default()
    }
}

/// A map's mappings and sources.
pub fn decode(json: &str) -> Result<SourceMap> {
    match sourcemap::decode_slice(json.as_bytes())? {
        DecodedMap::Regular(map) => Ok(map),
        DecodedMap::Index(index) => Ok(index.flatten()?),
        DecodedMap::Hermes(_) => bail!("it is for Hermes bytecode"),
    }
}

/// The text of a map, up to [`MAX_MAP_BYTES`].
pub fn read_text(source: impl Read) -> Result<String> {
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
    let text = std::io::read_to_string(decoded.take(MAX_MAP_BYTES as u64 + 1))?;
    ensure!(text.len() <= MAX_MAP_BYTES, "it is past the limit of {MAX_MAP_BYTES} bytes");
    Ok(text)
}

/// The map at `path`, made whole: an offset into a script needs the lengths of its lines, so those
/// of the script beside the map are added if the map lacks them.
pub fn read_file(path: &Path) -> Result<String> {
    let json = read_text(std::fs::File::open(path)?)?;
    let extension = Header::parse(&json)?.extension;
    let Some(lengths) = line_lengths_beside(path).filter(|_| extension.line_lengths.is_empty())
    else {
        return Ok(json);
    };
    let mut map: serde_json::Map<_, _> = serde_json::from_str(without_guard(&json))?;
    map.insert(
        "x_loopscope".into(),
        serde_json::json!({ "functions": extension.functions, "lineLengths": lengths }),
    );
    Ok(serde_json::to_string(&map)?)
}

/// A server may put this in front of a map, so that it cannot be run as a script.
fn without_guard(json: &str) -> &str {
    json.trim_start_matches(")]}'")
}

/// The lengths of the lines of the script beside the map at `path`, if it is there.
fn line_lengths_beside(path: &Path) -> Option<Vec<u32>> {
    let script = std::fs::read_to_string(path.with_extension("")).ok()?;
    Some(script.split_inclusive('\n').map(|line| line.encode_utf16().count() as u32).collect())
}

/// `path` itself if it is a file. If it is a folder, the maps of scripts in it at any depth.
pub fn find_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let found = files_in(path, 1).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!found.is_empty(), "there is no .map file of a script in {}", path.display());
    Ok(found)
}

fn files_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut found = Vec::new();
    for path in paths {
        let name = path.to_string_lossy();
        if path.is_dir() {
            if depth < MAX_FOLDER_DEPTH && !path.ends_with("node_modules") {
                found.extend(files_in(&path, depth + 1)?);
            }
        } else if name.ends_with(".map")
            && !name.ends_with(".css.map")
            && !name.ends_with(".d.ts.map")
        {
            found.push(path);
        }
    }
    Ok(found)
}

/// Checks the map of `script` in a version of an app, and gives what a store keeps of it.
pub fn pack(
    [app, version, script]: [&str; 3],
    json: &str,
    now_ms: i64,
) -> Result<(StoredMap, Vec<u8>)> {
    // As the labels of a summary are.
    let [app, version, script] = [app, version, script].map(|name| name.trim().to_owned());
    let debug_id = Header::parse(json)?.debug_id();
    ensure!(
        ![&app, &version, &script].iter().any(|name| name.is_empty()),
        "it needs an app, a version and a script's name"
    );
    for name in [&app, &version, &script, &debug_id] {
        ensure!(
            name.chars().count() <= MAX_NAME_CHARS,
            "{:?} is past the limit of {MAX_NAME_CHARS} characters",
            excerpt(name)
        );
    }
    decode(json)?;
    let mut packed = Vec::new();
    GzEncoder::new(json.as_bytes(), Compression::fast()).read_to_end(&mut packed)?;
    ensure!(
        packed.len() <= MAX_PACKED_BYTES,
        "compressed, it is past the limit of {MAX_PACKED_BYTES} bytes"
    );
    Ok((StoredMap { app, version, script, debug_id, uploaded_ms: now_ms }, packed))
}

/// The JSON that [`pack`] was given.
pub fn unpack(packed: &[u8]) -> Result<String> {
    read_text(GzDecoder::new(packed))
}
