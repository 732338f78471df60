//! What blocks the main thread: the `hangs` plugin's call stacks, resolved and grouped into signatures.

pub mod apple;
mod evidence;
pub mod flame;
pub mod groups;
pub mod growth;
pub mod logs;
mod mix;
pub mod signatures;
mod source_maps;
pub mod symbol;
pub mod text;
pub mod tree;
pub mod trend;

use crate::model::query::{BadRequest, CONTEXT, Condition, Dimension, Filter, Selection};
use crate::model::record::is_synthetic;
use crate::model::text::excerpt;
use crate::stats::releases::Releases;
use crate::store::{Attachment, Attachments, Store};
use anyhow::Result;
use loopscope_summary::Labels;
use mix::Mix;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use symbol::Symbol;

pub use evidence::Source;
pub use source_maps::SourceMaps;

const PLUGIN: &str = "hangs";
/// How many earlier versions a trend looks at.
const REFERENCE_VERSIONS: usize = 4;
const DAY_MS: i64 = 86_400_000;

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

/// The blocked time of one call stack, in one context of one window.
pub struct Stack {
    /// Which signature it counts towards.
    signature: signatures::Id,
    /// An index into its version's `windows`.
    window: usize,
    source: Source,
    /// Outermost first, and never empty.
    frames: Vec<Rc<Symbol>>,
    /// An index into `frames`.
    blame: usize,
    context: Labels,
    blocked_ms: u64,
    count: u64,
    longest_ms: u64,
}

/// Blocked time that has no signature.
struct Unnamed {
    /// An index into its version's `windows`.
    window: usize,
    /// `None` for what did not fit in the summary, which has lost its context.
    context: Option<Labels>,
    blocked_ms: u64,
}

/// The evidence of one version.
#[derive(Default)]
pub struct Version {
    /// As the app gave it.
    pub name: String,
    /// All that have a frame.
    pub stacks: Vec<Stack>,
    windows: Vec<Attachment>,
    unnamed: Vec<Unnamed>,
    unreadable: u64,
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
    earlier: Vec<Version>,
    /// What must be alike when versions are compared, beside the device.
    alike: Vec<Dimension>,
    mix: Mix,
}

fn label<'a>(window: &'a Attachment, name: &str) -> &'a str {
    window.labels.get(name).map_or("", String::as_str)
}

/// `None` if `dimension` is not a context's. Values are trimmed, as those of slices are.
fn context_value<'a>(context: &'a Labels, dimension: &Dimension) -> Option<&'a str> {
    dimension.0.strip_prefix(CONTEXT).map(|key| context.get(key).map_or("", |value| value.trim()))
}

fn blocked_ms(stacks: &[&Stack]) -> u64 {
    stacks.iter().map(|stack| stack.blocked_ms).sum()
}

fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.take(20).map(excerpt).collect::<Vec<_>>().join(", ")
}

fn releases(windows: &[Attachment]) -> Releases {
    let day = |window: &Attachment| (window.time_ms / DAY_MS) as u32;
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
        let filter = self.selection.resolve(&known, now_ms);
        let mut filter =
            filter.map_err(|error| anyhow::anyhow!(BadRequest(format!("{error:#}"))))?;
        filter
            .conditions
            .extend(self.app.iter().map(|app| Condition::equals(Dimension::named("app"), app)));
        let found = store.attachments(&filter, PLUGIN)?;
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
            let chosen = Version { name, ..Version::default() };
            return Ok(Hangs { app, versions, chosen, one_in: found.one_in, ..Hangs::default() });
        };
        let compared = &versions[place.saturating_sub(REFERENCE_VERSIONS)..=place];
        let resolve = |frame: &evidence::RawFrame, version: &str| {
            maps.resolve(frame, version, &name, &versions)
        };
        let contexts =
            known.iter().map(|name| Dimension::named(name)).filter(Dimension::is_context);
        let hangs = Hangs::read(found, &filter, compared, resolve)?.held_alike(
            store,
            &filter,
            contexts.collect(),
        )?;
        Ok(Hangs { app, versions, ..hangs })
    }
}

impl Hangs {
    /// The evidence of one app's `versions`, of which the last is the chosen one, without source maps.
    pub fn of_versions(
        store: &dyn Store,
        filter: &Filter,
        versions: &[String],
        alike: &[Dimension],
    ) -> Result<Self> {
        let found = store.attachments(filter, PLUGIN)?;
        let hangs = Self::read(found, filter, versions, |frame, _| Ok(Symbol::unresolved(frame)))?;
        hangs.held_alike(store, filter, alike.into())
    }

    fn read(
        found: Attachments,
        filter: &Filter,
        versions: &[String],
        resolve: impl Fn(&evidence::RawFrame, &str) -> Result<Symbol>,
    ) -> Result<Self> {
        let mut by_version = BTreeMap::<String, Vec<Attachment>>::new();
        for window in found.items {
            by_version.entry(label(&window, "version").into()).or_default().push(window);
        }
        let read = |name: &String| {
            Version::read(name, by_version.remove(name).unwrap_or_default(), filter, |frame| {
                resolve(frame, name)
            })
        };
        let mut earlier = versions.iter().map(read).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            chosen: earlier.pop().unwrap_or_default(),
            earlier,
            one_in: found.one_in,
            ..Self::default()
        })
    }

    /// The mix of contexts costs a scan of the store, so it is read only if there are earlier stacks to weigh by it.
    fn held_alike(self, store: &dyn Store, filter: &Filter, alike: Vec<Dimension>) -> Result<Self> {
        let is_needed = self.earlier.iter().any(|version| !version.stacks.is_empty());
        let mix = if is_needed { Mix::load(store, filter, &alike)? } else { Mix::default() };
        Ok(Self { alike, mix, ..self })
    }
}

/// The store has applied the other conditions.
fn accepts_context(filter: &Filter, context: &Labels) -> bool {
    let accepts = |condition: &Condition| {
        context_value(context, &condition.dimension).is_none_or(|value| condition.accepts(value))
    };
    filter.conditions.iter().all(accepts)
}

impl Version {
    fn read(
        name: &str,
        windows: Vec<Attachment>,
        filter: &Filter,
        resolve: impl Fn(&evidence::RawFrame) -> Result<Symbol>,
    ) -> Result<Self> {
        let mut version = Self { name: name.into(), ..Self::default() };
        let mut symbols = HashMap::<evidence::RawFrame, Rc<Symbol>>::new();
        let is_about_contexts =
            filter.conditions.iter().any(|condition| condition.dimension.is_context());
        for mut window in windows {
            let Some(evidence) =
                evidence::read(&std::mem::take(&mut window.json), window.duration_ms)
            else {
                version.unreadable += 1;
                continue;
            };
            for frame in evidence.frames.iter().flatten() {
                if !symbols.contains_key(frame) {
                    symbols.insert(frame.clone(), Rc::new(resolve(frame)?));
                }
            }
            let unnamed = |context, blocked_ms| Unnamed {
                window: version.windows.len(),
                context,
                blocked_ms,
            };
            if evidence.other_ms > 0 && !is_about_contexts {
                version.unnamed.push(unnamed(None, evidence.other_ms));
            }
            for stack in
                evidence.stacks.into_iter().filter(|stack| accepts_context(filter, &stack.context))
            {
                let raw_frames =
                    stack.frames.iter().filter_map(|index| evidence.frames[*index].as_ref());
                let frames: Vec<_> = raw_frames.map(|frame| symbols[frame].clone()).collect();
                if frames.is_empty() {
                    version.unnamed.push(unnamed(Some(stack.context), stack.blocked_ms.into()));
                    continue;
                }
                version.stacks.push(Stack {
                    signature: signatures::Id::of(signatures::naming_frames(
                        stack.source,
                        &frames,
                        stack.blame,
                    )),
                    window: version.windows.len(),
                    source: stack.source,
                    frames,
                    blame: stack.blame,
                    context: stack.context,
                    blocked_ms: stack.blocked_ms.into(),
                    count: stack.count.into(),
                    longest_ms: stack.longest_ms.into(),
                });
            }
            version.windows.push(window);
        }
        Ok(version)
    }

    /// Whether any of it is made up.
    pub fn is_synthetic(&self) -> bool {
        self.windows.iter().any(|window| is_synthetic(&window.labels))
    }

    /// How long the plugin watched.
    fn watched_ms(&self) -> u64 {
        self.windows.iter().map(|window| window.duration_ms).sum()
    }
}
