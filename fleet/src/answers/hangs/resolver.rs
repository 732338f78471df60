//! Chooses the source map of each script, from the user's files and the store, and records why.
//!
//! Another build's map gives wrong answers that look right. So a map is used only if its debug id
//! is the script's, it is for the script's version, or a hash in the name ties the two together.

use super::evidence::{RawFrame, tame};
use super::script_map::{Miss, ScriptMap};
use super::script_name::{file_name, has_hash};
use super::source_maps::{MapFile, SourceMaps};
use super::symbol::{Owner, Symbol};
use crate::ingest::source_map::unpack;
use crate::model::source_map::StoredMap;
use crate::store::Store;
use anyhow::Result;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// What came of looking for a script's map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MapOutcome {
    /// The map resolved some or all of its frames.
    Resolved,
    /// No map has its debug id or its name.
    NoMap,
    /// The map with its name has another debug id.
    OtherBuild,
    /// The map with its name is for another version.
    OtherVersion,
    /// Its frames have no line or offset.
    NoPlace,
    /// Its frames have offsets, which need the script beside the map.
    NeedsScript,
    /// The map has nothing at its frames' places.
    NotInMap,
}

/// One script of a version.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/source-maps.md defines each field")]
pub struct Script {
    pub script: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub debug_id: String,
    pub outcome: MapOutcome,
    /// The one that was used, or else the one that was passed over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<String>,
    pub frames: usize,
    pub resolved_frames: usize,
}

/// The app and the version that a frame is from.
pub type Release = (String, String);

#[derive(Clone, Copy)]
enum Candidate<'a> {
    File(&'a MapFile),
    Stored(&'a StoredMap),
}

impl<'a> Candidate<'a> {
    fn debug_id(self) -> &'a str {
        match self {
            Self::File(file) => file.debug_id(),
            Self::Stored(map) => &map.debug_id,
        }
    }

    fn name(self) -> String {
        match self {
            Self::File(file) => crate::model::text::printable(&file.path.display().to_string()),
            Self::Stored(map) => {
                tame(&format!("{}.map in the store, of {}", map.script, map.version))
            }
        }
    }
}

pub struct Resolver<'a> {
    store: &'a dyn Store,
    files: &'a [MapFile],
    /// The latest upload first.
    stored: Vec<StoredMap>,
    /// The version that is shown, and all that have evidence.
    versions: (&'a str, &'a [String]),
    /// The names of the maps that were chosen for a script.
    used: BTreeSet<String>,
}

impl<'a> Resolver<'a> {
    /// With only the maps in `store`.
    pub fn new(store: &'a dyn Store) -> Result<Self> {
        let mut stored = store.source_maps()?;
        stored.sort_by_key(|map| std::cmp::Reverse(map.uploaded_ms));
        Ok(Self { store, files: &[], stored, versions: ("", &[]), used: BTreeSet::new() })
    }

    /// With `maps` too, which go first. One in a folder that is named as one of `versions` is for
    /// that version, and any other is for the `chosen` one.
    pub fn with_files(self, maps: &'a SourceMaps, chosen: &'a str, versions: &'a [String]) -> Self {
        Self { files: &maps.files, versions: (chosen, versions), ..self }
    }

    /// The user's files, and the stored maps of `release`, that were chosen for no script.
    pub fn unused(&self, (app, version): &Release) -> Vec<String> {
        let stored = self.stored.iter().filter(|map| map.app == *app && map.version == *version);
        let all = self.files.iter().map(Candidate::File).chain(stored.map(Candidate::Stored));
        Vec::from_iter(&all.map(Candidate::name).collect::<BTreeSet<_>>() - &self.used)
    }

    /// How well a map with the script's name suits `version`: 0 is best, and `None` is not at all.
    fn rank(&self, candidate: Candidate, script: &str, version: &str) -> Option<u8> {
        let (chosen, versions) = self.versions;
        let is_loose = |file: &MapFile| !file.folders.iter().any(|name| versions.contains(name));
        match candidate {
            Candidate::File(file) if file.folders.iter().any(|name| name == version) => Some(0),
            Candidate::File(file) if version == chosen && is_loose(file) => Some(1),
            Candidate::Stored(map) if map.version == version => Some(2),
            _ => has_hash(script).then_some(3),
        }
    }

    fn choose(
        &self,
        (app, version): &Release,
        script: &str,
        debug_id: &str,
    ) -> (MapOutcome, Option<Candidate<'_>>) {
        let all =
            self.files.iter().map(Candidate::File).chain(self.stored.iter().map(Candidate::Stored));
        let (named, others): (Vec<_>, Vec<_>) = all.partition(|candidate| match candidate {
            Candidate::File(file) => file.scripts.iter().any(|name| name == script),
            Candidate::Stored(map) => map.app == *app && map.script == script,
        });
        let has_the_id = |each: &&Candidate| !debug_id.is_empty() && each.debug_id() == debug_id;
        if let Some(same) = named.iter().chain(&others).find(has_the_id) {
            return (MapOutcome::Resolved, Some(*same));
        }
        let may_be_its_build =
            |each: &&Candidate| debug_id.is_empty() || each.debug_id().is_empty();
        let ranked = named
            .iter()
            .filter(may_be_its_build)
            .filter_map(|each| Some((self.rank(*each, script, version)?, *each)));
        match (ranked.min_by_key(|(rank, _)| *rank), named.first()) {
            (Some((_, best)), _) => (MapOutcome::Resolved, Some(best)),
            (None, Some(near)) if may_be_its_build(&near) => {
                (MapOutcome::OtherVersion, Some(*near))
            }
            (None, Some(near)) => (MapOutcome::OtherBuild, Some(*near)),
            (None, None) => (MapOutcome::NoMap, None),
        }
    }

    /// `None` if retention has just deleted it.
    fn load(&self, candidate: Candidate) -> Result<Option<ScriptMap>> {
        match candidate {
            Candidate::File(file) => file.load().map(Some),
            Candidate::Stored(map) => self
                .store
                .source_map_body(map)?
                .map(|packed| ScriptMap::new(&unpack(&packed)?))
                .transpose(),
        }
    }

    /// The symbol of each frame, and what became of each script. A map can take a hundred
    /// megabytes, so they are read one at a time.
    pub fn resolve(
        &mut self,
        frames: &[(&Release, &RawFrame)],
    ) -> Result<(Vec<Symbol>, Vec<Script>)> {
        let mut symbols: Vec<_> =
            frames.iter().map(|(_, frame)| Symbol::unresolved(frame)).collect();
        let mut by_script = BTreeMap::<_, Vec<_>>::new();
        for (index, (release, frame)) in frames.iter().enumerate() {
            let name =
                percent_encoding::percent_decode_str(file_name(&frame.url)).decode_utf8_lossy();
            if !frame.url.is_empty() && symbols[index].owner != Owner::Probe {
                by_script.entry((*release, name, &frame.debug_id)).or_default().push(index);
            }
        }
        let mut scripts = Vec::new();
        for ((release, name, debug_id), indexes) in by_script {
            let (outcome, candidate) = self.choose(release, &name, debug_id);
            let mut script = Script {
                script: tame(&name),
                debug_id: debug_id.clone(),
                outcome,
                map: candidate.map(Candidate::name),
                frames: indexes.len(),
                resolved_frames: 0,
            };
            let has_place =
                |index: &usize| symbols[*index].line.or(symbols[*index].column).is_some();
            if !indexes.iter().any(has_place) {
                script.outcome = MapOutcome::NoPlace;
            } else if let (MapOutcome::Resolved, Some(candidate)) = (outcome, candidate) {
                script.outcome = MapOutcome::NoMap;
                let map = self.load(candidate)?;
                for (map, index) in map.iter().flat_map(|map| std::iter::repeat(map).zip(&indexes))
                {
                    match map.resolve(frames[*index].1) {
                        Ok(symbol) => {
                            symbols[*index] = symbol;
                            script.resolved_frames += 1;
                        }
                        Err(Miss::NoPlace) => {}
                        Err(Miss::NeedsScript) => script.outcome = MapOutcome::NeedsScript,
                        Err(Miss::NotInMap) => script.outcome = MapOutcome::NotInMap,
                    }
                }
                if script.resolved_frames > 0 {
                    script.outcome = MapOutcome::Resolved;
                }
                self.used.extend(script.map.clone());
            }
            scripts.push(script);
        }
        Ok((symbols, scripts))
    }
}
