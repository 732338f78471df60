//! One version's evidence, as stacks of resolved frames.

use super::evidence::{self, Source};
use super::id::{Id, naming_frames};
use super::symbol::Symbol;
use crate::model::query::{CONTEXT, Condition, Dimension, Filter};
use crate::model::record::is_synthetic;
use crate::store::Attachment;
use anyhow::Result;
use loopscope_summary::Labels;
use serde::Serialize;
use std::collections::HashMap;
use std::rc::Rc;

pub(super) const PLUGIN: &str = "hangs";

/// The blocked time of one call stack, in one context of one window.
pub struct Stack {
    /// Which signature it counts towards.
    pub(super) signature: Id,
    /// An index into its version's `windows`.
    pub(super) window: usize,
    pub(super) source: Source,
    /// Outermost first, and never empty.
    pub(super) frames: Vec<Rc<Symbol>>,
    /// An index into `frames`.
    pub(super) blame: usize,
    pub(super) context: Labels,
    pub(super) blocked_ms: u64,
    pub(super) count: u64,
    pub(super) longest_ms: u64,
}

/// Blocked time that has no signature.
pub(super) struct Unnamed {
    /// An index into its version's `windows`.
    pub(super) window: usize,
    /// `None` for what did not fit in the summary, which has lost its context.
    pub(super) context: Option<Labels>,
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
}

/// What a signature is called in reports and insights. Its texts are safe to print.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "as in Signature")]
pub struct Name {
    pub id: Id,
    pub signature: String,
    /// Where the function is; empty if that is unknown.
    pub place: String,
}

impl Name {
    pub(super) fn of(stack: &Stack) -> Self {
        let frames = naming_frames(stack.source, &stack.frames, stack.blame);
        let titles: Vec<_> = frames.iter().rev().map(|symbol| symbol.title()).collect();
        Self {
            id: stack.signature,
            signature: titles.join(" ← "),
            place: stack.frames[stack.blame].place(),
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

impl Version {
    pub(super) fn read(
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
                    signature: Id::of(naming_frames(stack.source, &frames, stack.blame)),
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
    pub(super) fn watched_ms(&self) -> u64 {
        self.windows.iter().map(|window| window.duration_ms).sum()
    }
}
