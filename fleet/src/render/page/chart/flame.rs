//! Call stacks as a flame graph that hangs down: callers on top, each as wide as its blocked time.

use super::canvas::along;
use crate::answers::hangs::tree::Node;
use crate::model::text::percent;
use maud::{Markup, html};

const ROW_PX: usize = 26;
/// A narrower frame could not be seen.
const LEAST_SHARE: f64 = 0.002;

struct Frame<'a> {
    node: &'a Node,
    depth: usize,
    left: f64,
    width: f64,
}

fn lay_out<'a>(nodes: &'a [Node], all_ms: f64, (mut left, depth): (f64, usize)) -> Vec<Frame<'a>> {
    let mut frames = Vec::new();
    for node in nodes {
        let width = node.blocked_ms as f64 / all_ms;
        if width >= LEAST_SHARE {
            frames.push(Frame { node, depth, left, width });
            frames.extend(lay_out(&node.children, all_ms, (left, depth + 1)));
        }
        left += width;
    }
    frames
}

pub fn flame_graph(tree: &[Node]) -> Markup {
    let all_ms = tree.iter().map(|node| node.blocked_ms).sum::<u64>() as f64;
    let frames = lay_out(tree, all_ms, (0.0, 0));
    let rows = frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(0);
    html! {
        svg.flame height=(rows * ROW_PX) role="img"
            aria-label="Call stacks, as wide as their blocked time" {
            @for Frame { node, depth, left, width } in frames {
                // An inner drawing cuts off a name that is too long for it.
                svg class=(if node.is_blamed { "orange" } else { "blue" })
                    x=(along(left)) y=(depth * ROW_PX) width=(along(width)) height=(ROW_PX) {
                    title { (node.symbol) ": " (percent(width)) }
                    rect width="100%" height="100%" rx="4" {}
                    text x="7" y="17" { (node.symbol.title()) }
                }
            }
        }
    }
}
