//! One version's evidence, as stacks of resolved frames.

use super::blame::Blamed;
use super::evidence::{self, RawFrame, Source};
use super::id::Id;
use super::resolver::{Release, Resolver, Script};
use super::symbol::SourceLines;
use crate::model::attachment::Attachment;
use crate::model::query::{CONTEXT, Condition, Dimension, Filter};
use crate::model::record::is_synthetic;
use anyhow::Result;
use loopscope_summary::Labels;
use serde::Serialize;
use std::collections::HashMap;
use std::rc::Rc;

pub(super) const PLUGIN: &str = "hangs";
/// The version of Chromium that brought long animation frames.
const FIRST_WITH_ANIMATION_FRAMES: u32 = 123;

/// The blocked time of one call stack, in one context of one window.
pub struct Stack {
    /// Which signature it counts towards.
    pub(super) signature: Id,
    /// An index into its version's `windows`.
    pub(super) window: usize,
    pub(super) source: Source,
    /// Equal stacks share it.
    pub(super) calls: Rc<Blamed>,
    /// Equal contexts share it.
    pub(super) context: Rc<Labels>,
    pub(super) blocked_ms: u64,
    pub(super) count: u64,
    pub(super) longest_ms: u64,
}

/// Blocked time that has no signature.
pub(super) struct Unnamed {
    /// An index into its version's `windows`.
    pub(super) window: usize,
    /// `None` for what did not fit in the summary, which has lost its context.
    pub(super) context: Option<Rc<Labels>>,
    pub(super) blocked_ms: u64,
}

/// The evidence of one version.
#[derive(Default)]
pub struct Version {
    /// As the app gave it.
    pub name: String,
    /// All that have a frame.
    pub stacks: Vec<Stack>,
    pub(super) windows: Vec<Attachment>,
    pub(super) unnamed: Vec<Unnamed>,
    pub(super) unreadable: u64,
    /// Which map resolved each script, or why none did.
    pub scripts: Vec<Script>,
}

/// What a signature is called in reports and insights. Its texts are safe to print.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "as in Signature")]
pub struct Name {
    pub id: Id,
    pub signature: String,
    /// Where the function is; empty if that is unknown.
    pub place: String,
    #[serde(rename = "sourceLines", skip_serializing_if = "Option::is_none")]
    pub source_lines: Option<SourceLines>,
}

impl Name {
    pub(super) fn of(stack: &Stack) -> Self {
        let titles: Vec<_> = stack.calls.naming_frames().map(|symbol| symbol.title()).collect();
        let culprit = stack.calls.culprit();
        Self {
            id: stack.signature,
            signature: titles.join(" ← "),
            place: culprit.place(),
            source_lines: culprit.source_lines.clone(),
        }
    }
}

pub(super) fn label<'a>(window: &'a Attachment, name: &str) -> &'a str {
    window.labels.get(name).map_or("", String::as_str)
}

/// `None` if `dimension` is not a context's. Values are trimmed, as those of slices are.
pub(super) fn context_value<'a>(context: &'a Labels, dimension: &Dimension) -> Option<&'a str> {
    dimension.0.strip_prefix(CONTEXT).map(|key| context.get(key).map_or("", |value| value.trim()))
}

pub(super) fn blocked_ms(stacks: &[&Stack]) -> u64 {
    stacks.iter().map(|stack| stack.blocked_ms).sum()
}

/// The store has applied the other conditions.
fn accepts_context(filter: &Filter, context: &Labels) -> bool {
    let accepts = |condition: &Condition| {
        context_value(context, &condition.dimension).is_none_or(|value| condition.accepts(value))
    };
    filter.conditions.iter().all(accepts)
}

/// Numbers the distinct frames of each release, so that each is resolved once.
#[derive(Default)]
struct FrameNumbers {
    numbers: HashMap<Release, HashMap<RawFrame, usize>>,
    count: usize,
}

impl FrameNumbers {
    fn of(&mut self, window: &Attachment, frames: Vec<Option<RawFrame>>) -> Vec<Option<usize>> {
        let release = (label(window, "app").into(), label(window, "version").into());
        let numbers = self.numbers.entry(release).or_default();
        let mut number = |frame| {
            let number = *numbers.entry(frame).or_insert(self.count);
            self.count = self.count.max(number + 1);
            number
        };
        frames.into_iter().map(|frame| frame.map(&mut number)).collect()
    }

    fn in_order(&self) -> Vec<(&Release, &RawFrame)> {
        let mut all = Vec::new();
        for (release, frames) in &self.numbers {
            all.extend(frames.iter().map(|(frame, number)| (*number, (release, frame))));
        }
        all.sort_by_key(|(number, _)| *number);
        all.into_iter().map(|(_, frame)| frame).collect()
    }
}

impl Version {
    pub(super) fn read(
        name: &str,
        windows: Vec<Attachment>,
        filter: &Filter,
        resolver: &mut Resolver,
    ) -> Result<Self> {
        let mut version = Self { name: name.into(), ..Self::default() };
        let is_about_contexts =
            filter.conditions.iter().any(|condition| condition.dimension.is_context());
        let (mut frames, mut stacks) = (FrameNumbers::default(), Vec::new());
        let mut contexts = HashMap::new();
        for mut attachment in windows {
            let json = std::mem::take(&mut attachment.json);
            let Some(evidence) = evidence::read(&json, attachment.duration_ms) else {
                version.unreadable += 1;
                continue;
            };
            let (window, numbers) =
                (version.windows.len(), frames.of(&attachment, evidence.frames));
            if evidence.other_ms > 0 && !is_about_contexts {
                version.unnamed.push(Unnamed {
                    window,
                    context: None,
                    blocked_ms: evidence.other_ms,
                });
            }
            for mut stack in evidence.stacks {
                if accepts_context(filter, &stack.context) {
                    stack.frames =
                        stack.frames.iter().filter_map(|index| numbers[*index]).collect();
                    let context = contexts
                        .entry(std::mem::take(&mut stack.context))
                        .or_insert_with_key(|context| Rc::new(Labels::clone(context)));
                    stacks.push((window, Rc::clone(context), stack));
                }
            }
            version.windows.push(attachment);
        }

        let (symbols, scripts) = resolver.resolve(&frames.in_order())?;
        let symbols: Vec<_> = symbols.into_iter().map(Rc::new).collect();
        let mut distinct = HashMap::new();
        for (window, context, stack) in stacks {
            let calls = distinct
                .entry((stack.source, stack.frames, stack.blame))
                .or_insert_with_key(|(source, frames, blame)| {
                    let frames: Vec<_> =
                        frames.iter().map(|number| symbols[*number].clone()).collect();
                    Blamed::new(*source, &frames, *blame).map(Rc::new)
                });
            let blocked_ms = stack.blocked_ms.into();
            match calls.clone() {
                None => {
                    version.unnamed.push(Unnamed { window, context: Some(context), blocked_ms })
                }
                Some(calls) => version.stacks.push(Stack {
                    signature: calls.signature,
                    window,
                    source: stack.source,
                    calls,
                    context,
                    blocked_ms,
                    count: stack.count.into(),
                    longest_ms: stack.longest_ms.into(),
                }),
            }
        }
        Ok(Self { scripts, ..version })
    }

    /// The blocked time in scripts that an engine with long animation frames would not name, as it
    /// does not for another origin without `crossorigin`, or on `file://`.
    pub(super) fn nameless_ms(&self) -> u64 {
        let is_nameless = |stack: &&Stack| match (stack.source, stack.calls.culprit()) {
            (Source::AnimationFrame, culprit) => {
                culprit.name.is_empty() && (culprit.file.is_empty() || culprit.column.is_none())
            }
            (Source::LongTask, culprit) => {
                let browser = label(&self.windows[stack.window], "browser");
                let major = browser.strip_prefix("Chromium ").and_then(|major| major.parse().ok());
                culprit.file.is_empty() && major >= Some(FIRST_WITH_ANIMATION_FRAMES)
            }
            _ => false,
        };
        self.stacks.iter().filter(is_nameless).map(|stack| stack.blocked_ms).sum()
    }

    /// Whether any of it is made up.
    pub fn is_synthetic(&self) -> bool {
        self.windows.iter().any(|window| is_synthetic(&window.labels))
    }

    /// How long the plugin watched.
    pub(super) fn watched_ms(&self) -> u64 {
        self.windows.iter().map(|window| window.duration_ms).sum()
    }
}
