//! Reads the evidence of the chosen version, and of those before it.

use super::evidence;
use super::mix::Mix;
use super::resolver::Resolver;
use super::source_maps::SourceMaps;
use super::stacks::{PLUGIN, Version, label};
use crate::model::attachment::{Attachment, Attachments};
use crate::model::query::{BadRequest, CONTEXT, Condition, Dimension, Filter, Selection};
use crate::model::text::excerpt;
use crate::model::time::day_number;
use crate::stats::releases::Releases;
use crate::store::Store;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// How many earlier versions a trend looks at.
const REFERENCE_VERSIONS: usize = 4;

/// Whose hangs, as the user wrote it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The app, if the store has several
    pub app: Option<String>,
    /// The app's version [default: the latest]
    pub version: Option<String>,
    /// Which data counts.
    pub selection: Selection,
}

/// The evidence of the chosen version, and of those before it.
#[derive(Default)]
pub struct Hangs {
    /// The app's name.
    pub app: String,
    /// Every version that has evidence, oldest first.
    pub versions: Vec<String>,
    /// It has no name if there is no evidence at all.
    pub chosen: Version,
    /// Above 1, only one session in so many was read.
    pub one_in: u64,
    /// The maps that were supplied for it and resolved nothing.
    pub(super) unused_maps: Vec<String>,
    pub(super) earlier: Vec<Version>,
    pub(super) mix: Mix,
}

/// Each version is sampled apart from the others, and evenly, so that its windows can be added up.
fn by_version(store: &dyn Store, filter: &Filter) -> Result<Attachments> {
    store.attachments_by(filter, PLUGIN, &["app", "version"].map(Dimension::named))
}

/// A stall can be in a context that has no samples, and so is not among the store's labels.
fn contexts_in_evidence(store: &dyn Store) -> Result<BTreeSet<String>> {
    let windows = by_version(store, &Filter::default())?.items;
    let read = windows.iter().filter_map(|window| evidence::read(&window.json, window.duration_ms));
    let keys =
        read.flat_map(|evidence| evidence.stacks).flat_map(|stack| stack.context.into_keys());
    Ok(keys.map(|key| format!("{CONTEXT}{key}")).collect())
}

fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.take(20).map(excerpt).collect::<Vec<_>>().join(", ")
}

fn releases(windows: &[Attachment]) -> Releases {
    let day = |window: &Attachment| day_number(window.time_ms) as u32;
    let sessions: BTreeMap<_, _> = windows
        .iter()
        .map(|window| ((label(window, "version"), &window.session), day(window)))
        .collect();
    Releases::new(sessions.into_iter().map(|((version, _), day)| (version, day, 1.0)))
}

impl Request {
    /// Reads the evidence. A mistake in the request is a [`BadRequest`].
    pub fn load(&self, store: &dyn Store, maps: &SourceMaps, now_ms: i64) -> Result<Hangs> {
        let known = store.label_names()?;
        let mut filter = self.selection.resolve(&known, now_ms).or_else(|_| {
            self.selection.resolve(&(&known | &contexts_in_evidence(store)?), now_ms)
        })?;
        filter
            .conditions
            .extend(self.app.iter().map(|app| Condition::equals(Dimension::named("app"), app)));
        let found = by_version(store, &filter)?;
        let apps: BTreeSet<_> = found.items.iter().map(|window| label(window, "app")).collect();
        if apps.len() > 1 {
            anyhow::bail!(BadRequest(format!(
                "choose an app: there are hangs of {}",
                choices(apps.into_iter())
            )));
        }
        let app = apps.first().map(|app| app.to_string()).or(self.app.clone()).unwrap_or_default();
        let Releases { names: versions, latest, .. } = releases(&found.items);
        let name = self.version.clone().or(versions.get(latest).cloned()).unwrap_or_default();
        let Some(place) = versions.iter().position(|version| *version == name) else {
            let unused_maps = Resolver::new(store)?
                .with_files(maps, &name, &[])
                .unused(&(app.clone(), name.clone()));
            let chosen = Version { name, ..Version::default() };
            return Ok(Hangs {
                app,
                versions,
                chosen,
                unused_maps,
                one_in: found.one_in,
                ..Hangs::default()
            });
        };
        let compared = &versions[place.saturating_sub(REFERENCE_VERSIONS)..=place];
        let mut resolver = Resolver::new(store)?.with_files(maps, &name, &versions);
        let contexts =
            known.iter().map(|name| Dimension::named(name)).filter(Dimension::is_context);
        let hangs = Hangs::read(found, &filter, compared, &mut resolver)?.held_alike(
            store,
            &filter,
            contexts.collect(),
        )?;
        let unused_maps = resolver.unused(&(app.clone(), name.clone()));
        Ok(Hangs { app, versions, unused_maps, ..hangs })
    }
}

impl Hangs {
    /// The evidence of one app's `versions`, of which the last is the chosen one.
    pub fn of_versions(
        store: &dyn Store,
        filter: &Filter,
        versions: &[String],
        alike: &[Dimension],
    ) -> Result<Self> {
        let found = by_version(store, filter)?;
        let hangs = Self::read(found, filter, versions, &mut Resolver::new(store)?)?;
        hangs.held_alike(store, filter, alike.into())
    }

    fn read(
        found: Attachments,
        filter: &Filter,
        versions: &[String],
        resolver: &mut Resolver,
    ) -> Result<Self> {
        let mut by_version = BTreeMap::<String, Vec<Attachment>>::new();
        for window in found.items {
            by_version.entry(label(&window, "version").into()).or_default().push(window);
        }
        let read = |name: &String| {
            Version::read(name, by_version.remove(name).unwrap_or_default(), filter, resolver)
        };
        let mut earlier = versions.iter().map(read).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            chosen: earlier.pop().unwrap_or_default(),
            earlier,
            one_in: found.one_in,
            ..Self::default()
        })
    }

    /// The mix of contexts costs a scan of the store, so it is read only if there are earlier
    /// stacks to weigh by it.
    fn held_alike(self, store: &dyn Store, filter: &Filter, alike: Vec<Dimension>) -> Result<Self> {
        if self.earlier.iter().all(|version| version.stacks.is_empty()) {
            return Ok(self);
        }
        let versions = self.earlier.iter().chain([&self.chosen]);
        let mix = Mix::load(store, filter, &alike, versions.flat_map(|version| &version.windows))?;
        Ok(Self { mix, ..self })
    }
}
