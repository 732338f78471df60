//! Made-up evidence of the hangs plugin, as a TV gives it: spans inside timed callbacks.

use super::dice::Dice;
use loopscope_summary::Slice;
use serde_json::{Value, json};

const LEAST_STALL_MS: f64 = 50.0;
const MEAN_EXCESS_MS: f64 = 70.0;
/// The share of the time that is blocked, for each millisecond of typical `lag`.
const BLOCKED_SHARE_PER_MS: f64 = 0.0006;

/// A call stack, outermost first, and its share of the usual blocked time.
type Work = (&'static [&'static str], f64);

const HOME: [Work; 3] =
    [(&["onTimer", "rotateHero"], 0.5), (&["onResponse", "parseCatalog"], 0.4), (&[], 0.1)];
const GRID: [Work; 3] =
    [(&["onKeyDown", "layOut"], 0.6), (&["onFrame", "decodePosters"], 0.3), (&[], 0.1)];
const PLAYER: [Work; 3] =
    [(&["onTimeUpdate", "drawSubtitles"], 0.5), (&["onKeyDown", "layOut"], 0.4), (&[], 0.1)];
/// All that the last release adds on a model that it slows.
const PLANTED: &[&str] = &["onFrame", "measureTitles"];

/// For the window that has these `slices`, with their usual `lag` before a release's `slowdown`.
pub fn evidence(
    dice: &mut Dice,
    slices: &[Slice],
    typical_ms: impl Fn(&Slice) -> f64,
    slowdown: f64,
) -> Value {
    let (mut names, mut stacks) = (Vec::new(), Vec::new());
    for slice in slices {
        let usual = match slice.context.get("screen").map(String::as_str) {
            Some("home") => HOME,
            Some("grid") => GRID,
            _ => PLAYER,
        };
        let typical_ms = typical_ms(slice);
        let usual_stalls =
            slice.active_ms * typical_ms * BLOCKED_SHARE_PER_MS / (LEAST_STALL_MS + MEAN_EXCESS_MS);
        let planted = (PLANTED, slowdown - 1.0);
        for (stack, share) in usual.into_iter().chain([planted]) {
            let count = dice.round(usual_stalls * share);
            let stall = |_| (LEAST_STALL_MS - MEAN_EXCESS_MS * dice.uniform().ln()) as u64;
            let stalls_ms: Vec<_> = (0..count).map(stall).collect();
            let Some(longest_ms) = stalls_ms.iter().max() else { continue };
            let frames: Vec<_> = stack.iter().map(|name| index_of(&mut names, name)).collect();
            stacks.push(json!({
                "source": if frames.is_empty() { "stall" } else { "span" },
                "frames": frames,
                "blame": frames.len().saturating_sub(1),
                "context": slice.context,
                "blockedMs": stalls_ms.iter().sum::<u64>(),
                "count": count,
                "longestMs": longest_ms,
            }));
        }
    }
    let frames: Vec<_> = names.iter().map(|name| json!({ "name": name })).collect();
    json!({"v": 1, "otherMs": 0, "frames": frames, "stacks": stacks})
}

fn index_of(names: &mut Vec<&'static str>, name: &'static str) -> usize {
    names.iter().position(|known| *known == name).unwrap_or_else(|| {
        names.push(name);
        names.len() - 1
    })
}
