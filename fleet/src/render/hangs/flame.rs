//! Draws a call-stack tree as a flame graph.

use crate::answers::hangs::tree::Node;
use anyhow::{Result, ensure};
use inferno::flamegraph::{Options, from_lines};

const STILL_WIDTH: usize = 1100;

/// A name that inferno's folded format cannot take for a separator, a comment, a count or an
/// annotation.
fn folded_name(node: &Node) -> String {
    let name = node.symbol.to_string().replace(';', ",");
    let name = name.trim();
    let is_plain =
        !name.starts_with('#') && name.ends_with(|last: char| last.is_alphabetic() || last == ')');
    if is_plain { name.into() } else { format!("‘{name}’") }
}

fn fold(nodes: &[Node], callers: &str, lines: &mut Vec<String>) {
    for node in nodes {
        let path = format!("{callers}{}", folded_name(node));
        let own_ms =
            node.blocked_ms - node.children.iter().map(|child| child.blocked_ms).sum::<u64>();
        if own_ms > 0 {
            lines.push(format!("{path} {own_ms}"));
        }
        fold(&node.children, &(path + ";"), lines);
    }
}

/// An SVG document. One that `is_interactive` has a script to zoom and search; the other can be
/// shown as an image.
pub fn draw(tree: &[Node], title: &str, is_interactive: bool) -> Result<String> {
    let mut lines = Vec::new();
    fold(tree, "", &mut lines);
    ensure!(!lines.is_empty(), "there are no call stacks to draw");
    let mut options = Options::default();
    options.title = crate::answers::hangs::tame(title);
    options.count_name = "ms".into();
    options.deterministic = true;
    options.no_javascript = !is_interactive;
    options.image_width = (!is_interactive).then_some(STILL_WIDTH);
    options.text_truncate_direction = inferno::flamegraph::TextTruncateDirection::Right;
    let mut svg = Vec::new();
    from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
    Ok(String::from_utf8(svg)?)
}
