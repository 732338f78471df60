//! Reads the plugin's evidence, which comes from strangers: what has the wrong shape is skipped,
//! and the rest bounded.

use crate::model::text::printable;
use loopscope_summary::Labels;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Several times what the plugin sends, so that a later one may send more.
const MAX_STACKS: usize = 500;
/// Bounds the recursion of everything that walks a tree.
const MAX_DEPTH: usize = 48;
const MAX_TEXT_CHARS: usize = 200;
const MAX_CONTEXT_LABELS: usize = 32;
/// A window can hold stalls from before it opened, and a freeze can last five minutes.
const CARRY_OVER_MS: u64 = 360_000;

/// Where a stack came from, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "docs/hangs.md describes them")]
pub enum Source {
    Profile,
    Checkpoint,
    Span,
    Callback,
    AnimationFrame,
    LongTask,
    Stall,
}

impl Source {
    /// As in the evidence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::Checkpoint => "checkpoint",
            Self::Span => "span",
            Self::Callback => "callback",
            Self::AnimationFrame => "animation-frame",
            Self::LongTask => "long-task",
            Self::Stall => "stall",
        }
    }
}

/// A frame as the device saw it. Lines and columns count from 1, and `position` in UTF-16 units
/// from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct RawFrame {
    pub name: String,
    #[serde(default)]
    pub url: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub position: Option<u32>,
    /// Of its script; empty if the build gave it none.
    #[serde(default, rename = "debugId")]
    pub debug_id: String,
}

/// The blocked time of one call stack in one context.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RawStack {
    pub source: Source,
    /// Each is the index of a frame that could be read.
    pub frames: Vec<usize>,
    /// An index into `frames`, unless that is empty.
    pub blame: usize,
    #[serde(default)]
    pub context: Labels,
    pub blocked_ms: u32,
    pub count: u32,
    pub longest_ms: u32,
}

/// One window's evidence.
pub struct Evidence {
    pub frames: Vec<Option<RawFrame>>,
    pub stacks: Vec<RawStack>,
    pub other_ms: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    v: u32,
    #[serde(borrow)]
    frames: Vec<&'a RawValue>,
    #[serde(borrow)]
    stacks: Vec<&'a RawValue>,
    #[serde(default)]
    other_ms: u32,
}

/// The start of `text`, safe for a terminal and for XML, which forbids two noncharacters.
pub fn tame(text: &str) -> String {
    printable(&text.chars().take(MAX_TEXT_CHARS).collect::<String>())
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn read_frame(json: &RawValue) -> Option<RawFrame> {
    let frame: RawFrame = serde_json::from_str(json.get()).ok()?;
    let url = tame(frame.url.split(['?', '#']).next().unwrap_or_default());
    Some(RawFrame {
        name: tame(&frame.name),
        url,
        debug_id: tame(&frame.debug_id).to_lowercase(),
        ..frame
    })
}

/// `None` if it is not evidence of version 1. It holds no more blocked time than its window can.
pub fn read(json: &str, duration_ms: u64) -> Option<Evidence> {
    let envelope =
        serde_json::from_str::<Envelope>(json).ok().filter(|envelope| envelope.v == 1)?;
    let frames: Vec<_> = envelope.frames.into_iter().map(read_frame).collect();
    let mut room_ms = duration_ms.saturating_add(CARRY_OVER_MS);
    let read_stack = |json: &RawValue| {
        let stack: RawStack = serde_json::from_str(json.get()).ok()?;
        let is_sound = stack.frames.len() <= MAX_DEPTH
            && stack.frames.iter().all(|index| frames.get(*index).is_some_and(Option::is_some))
            && stack.blame < stack.frames.len().max(1)
            && stack.context.len() <= MAX_CONTEXT_LABELS
            && stack.blocked_ms > 0;
        room_ms = room_ms.checked_sub(is_sound.then_some(stack.blocked_ms)?.into())?;
        Some(stack)
    };
    let stacks = envelope.stacks.into_iter().take(MAX_STACKS).filter_map(read_stack).collect();
    Some(Evidence { frames, stacks, other_ms: room_ms.min(envelope.other_ms.into()) })
}
