//! A function's source lines and call stacks.

use super::chart;
use crate::answers::hangs::symbol::SourceLines;
use crate::answers::hangs::tree::Node;
use crate::model::text::percent;
use maud::{Markup, html};

/// A tree with more functions than this shows those that have a hundredth of its time.
const MOST_FUNCTIONS: usize = 60;

/// How a function begins, with the numbers of its lines.
pub fn source(lines: &SourceLines) -> Markup {
    html! {
        pre.source tabindex="0" { code {
            @for (text, number) in lines.lines.iter().zip(u64::from(lines.first_line)..) {
                span.line { span.line-number { (number) " " } (text) "\n" }
            }
        } }
    }
}

fn size(nodes: &[Node]) -> usize {
    nodes.iter().map(|node| 1 + size(&node.children)).sum()
}

/// Each function under its caller, with its share of the blocked time.
pub fn call_tree(tree: &[Node]) -> Markup {
    let all_ms = tree.iter().map(|node| node.blocked_ms).sum::<u64>() as f64;
    let is_large = size(tree) > MOST_FUNCTIONS;
    html! {
        div.calls { (calls(tree, all_ms, if is_large { 0.01 } else { 0.0 })) }
        @if is_large { p.note { "Calls with under 1% of the blocked time are left out." } }
    }
}

fn calls(nodes: &[Node], all_ms: f64, least_share: f64) -> Markup {
    let shares = nodes.iter().map(|node| (node, node.blocked_ms as f64 / all_ms));
    let shown: Vec<_> = shares.filter(|(_, share)| *share >= least_share).collect();
    html! {
        @if !shown.is_empty() {
            ul {
                @for (node, share) in shown {
                    li {
                        div.call.blamed[node.is_blamed] {
                            span.share { (percent(share)) }
                            (chart::bar(share, chart::SERIES[usize::from(node.is_blamed)]))
                            span {
                                code { (node.symbol.title()) } " "
                                span.place { (node.symbol.place()) }
                                @if node.is_blamed { " " span.pill.fair { "blamed" } }
                            }
                        }
                        (calls(&node.children, all_ms, least_share))
                    }
                }
            }
        }
    }
}
