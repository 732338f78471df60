//! What blocks the main thread: the `hangs` plugin's call stacks, resolved and grouped into signatures.

pub mod apple;
mod evidence;
pub mod flame;
pub mod logs;
pub mod signatures;
mod source_maps;
pub mod symbol;
pub mod text;
pub mod tree;

use crate::analysis::releases::Releases;
use crate::query::{BadRequest, CONTEXT, Condition, Dimension, Filter, Selection};
use crate::record::SYNTHETIC_LABEL;
use crate::store::{Attachment, Store};
use crate::text::excerpt;
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use symbol::Symbol;

pub use evidence::Source;
pub use source_maps::SourceMaps;

/// How many earlier versions a trend looks at.
const REFERENCE_VERSIONS: usize = 4;
const DAY_MS: i64 = 86_400_000;

/// Whose hangs, as the user wrote it.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Request {
    /// The app, if the store has several
    #[arg(long, value_name = "NAME")]
    pub app: Option<String>,
    /// The app's version [default: the latest]
    #[arg(long, value_name = "VERSION")]
    pub version: Option<String>,
    /// Which data counts.
    #[command(flatten)]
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

/// The evidence of one version.
#[derive(Default)]
pub struct Version {
    /// As the app gave it.
    pub name: String,
    /// All that have a frame.
    pub stacks: Vec<Stack>,
    windows: Vec<Attachment>,
    unattributed_ms: u64,
    other_ms: u64,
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
    earlier: Vec<Version>,
    one_in: u64,
}

fn label<'a>(window: &'a Attachment, name: &str) -> &'a str {
    window.labels.get(name).map_or("", String::as_str)
}

fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.take(20).map(excerpt).collect::<Vec<_>>().join(", ")
}

fn releases(windows: &[Attachment]) -> Releases {
    let day = |window: &Attachment| (window.time_ms / DAY_MS) as u32;
    let sessions: BTreeMap<_, _> =
        windows.iter().map(|window| ((label(window, "version"), &window.session), day(window))).collect();
    Releases::new(sessions.into_iter().map(|((version, _), day)| (version, day, 1.0)))
}

impl Request {
    /// Reads the evidence. A mistake in the request is a [`BadRequest`].
    pub fn load(&self, store: &dyn Store, maps: &SourceMaps, now_ms: i64) -> Result<Hangs> {
        let filter = self.selection.resolve(&store.label_names()?, now_ms);
        let mut filter = filter.map_err(|error| anyhow::anyhow!(BadRequest(format!("{error:#}"))))?;
        filter.conditions.extend(self.app.iter().map(|app| Condition::equals(Dimension::named("app"), app)));
        let found = store.attachments(&filter, "hangs")?;
        let apps: BTreeSet<_> = found.items.iter().map(|window| label(window, "app")).collect();
        if apps.len() > 1 {
            anyhow::bail!(BadRequest(format!("choose an app: there are hangs of {}", choices(apps.into_iter()))));
        }
        let app = apps.first().map(|app| app.to_string()).or(self.app.clone()).unwrap_or_default();
        let Releases { names: versions, latest, .. } = releases(&found.items);
        let name = self.version.clone().or(versions.get(latest).cloned()).unwrap_or_default();
        let Some(place) = versions.iter().position(|version| *version == name) else {
            let chosen = Version { name, ..Version::default() };
            return Ok(Hangs { app, versions, chosen, earlier: Vec::new(), one_in: found.one_in });
        };

        let mut by_version = BTreeMap::<String, Vec<Attachment>>::new();
        for window in found.items {
            by_version.entry(label(&window, "version").into()).or_default().push(window);
        }
        let mut read = |version: &String| {
            let resolve = |frame: &evidence::RawFrame| maps.resolve(frame, version, &name, &versions);
            Version::read(version, by_version.remove(version).unwrap_or_default(), &filter, resolve)
        };
        let chosen = read(&name)?;
        let earlier = versions[place.saturating_sub(REFERENCE_VERSIONS)..place].iter().map(read);
        let earlier = earlier.collect::<Result<_>>()?;
        Ok(Hangs { app, versions, chosen, earlier, one_in: found.one_in })
    }
}

/// The store has applied the other conditions.
fn accepts_context(filter: &Filter, context: &Labels) -> bool {
    filter.conditions.iter().all(|condition| {
        let key = condition.dimension.0.strip_prefix(CONTEXT);
        key.is_none_or(|key| condition.accepts(context.get(key).map_or("", String::as_str)))
    })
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
        let is_about_contexts = filter.conditions.iter().any(|condition| condition.dimension.is_context());
        for mut window in windows {
            let Some(evidence) = evidence::read(&std::mem::take(&mut window.json), window.duration_ms) else {
                version.unreadable += 1;
                continue;
            };
            for frame in evidence.frames.iter().flatten() {
                if !symbols.contains_key(frame) {
                    symbols.insert(frame.clone(), Rc::new(resolve(frame)?));
                }
            }
            // What did not fit has no context.
            version.other_ms += if is_about_contexts { 0 } else { evidence.other_ms };
            for stack in evidence.stacks.into_iter().filter(|stack| accepts_context(filter, &stack.context)) {
                let raw_frames = stack.frames.iter().filter_map(|index| evidence.frames[*index].as_ref());
                let frames: Vec<_> = raw_frames.map(|frame| symbols[frame].clone()).collect();
                if frames.is_empty() {
                    version.unattributed_ms += u64::from(stack.blocked_ms);
                    continue;
                }
                version.stacks.push(Stack {
                    signature: signatures::Id::of(signatures::naming_frames(stack.source, &frames, stack.blame)),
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
        self.windows.iter().any(|window| label(window, SYNTHETIC_LABEL) == "true")
    }

    /// How long the plugin watched.
    fn watched_ms(&self) -> u64 {
        self.windows.iter().map(|window| window.duration_ms).sum()
    }
}
