//! A problem as a Slack message.

use crate::answers::insights::Insight;
use crate::model::text::printable;
use crate::render::insights as words;
use serde_json::{Value, json};

const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// The body of a post about the problem with these `symptoms`, with links to the dashboard at
/// `dashboard`.
pub fn of(symptoms: &[Insight], dashboard: &str) -> Value {
    let link = |path: &str| {
        escape(&format!("{}{path}", dashboard.trim_end_matches('/'))).replace('|', "%7C")
    };
    let (title, heading) = (inert(&words::title(symptoms)), words::heading(&symptoms[0]));
    let mut text = format!("*{heading}*: {title} ({})", words::extent(symptoms));
    let (shown, more) = words::shown(symptoms);
    for insight in shown {
        let (target, see) = (link(&words::link(insight)), words::link_text(insight));
        text += &format!("\n{}\n<{target}|{see}>", inert(&words::summary(insight)));
        for lead in words::leads(insight) {
            let (function, change) = (inert(&words::function(lead)), words::change(lead));
            let target = link(&words::signature_link(insight, lead));
            text += &format!("\n• {function}: {change} <{target}|See the call stacks>");
        }
    }
    if more > 0 {
        text += &format!("\nIt has {more} more symptoms.");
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
