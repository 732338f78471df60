//! An insight as a Slack message.

use crate::answers::insights::Insight;
use crate::model::text::printable;
use crate::render::insights as words;
use serde_json::{Value, json};

const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// The body of a post about `insight`, with a link to the dashboard at `dashboard`.
pub fn of(insight: &Insight, dashboard: &str) -> Value {
    let synthetic = if insight.synthetic { ", synthetic data" } else { "" };
    let link = |path: &str| {
        escape(&format!("{}{path}", dashboard.trim_end_matches('/'))).replace('|', "%7C")
    };
    let (heading, affected, summary) =
        (words::heading(insight), words::affected(insight), inert(&words::summary(insight)));
    let (target, see) = (link(&words::link(insight)), words::link_text(insight));
    let mut text = format!("*{heading}* ({affected}{synthetic})\n{summary}\n<{target}|{see}>");
    for lead in words::leads(insight) {
        let function = inert(&words::function(lead));
        text += &format!(
            "\n• {function}: {} <{}|See the call stacks>",
            words::change(lead),
            link(&words::signature_link(insight, lead))
        );
    }
    json!({ "text": text, "unfurl_links": false })
}

/// Slack's mentions and links are written between `<` and `>`.
fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Slack can also find mentions, channels, URLs and host names in bare text, so those are broken up
/// invisibly.
fn inert(text: &str) -> String {
    let mut broken = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        broken.push(c);
        let is_joint = chars.peek().is_some_and(|next| match c {
            '@' | '#' | ':' => !next.is_whitespace(),
            '.' => next.is_alphabetic(),
            _ => false,
        });
        broken.extend(is_joint.then_some(ZERO_WIDTH_SPACE));
    }
    escape(&broken)
}
