//! Insights for the terminal.

use super::{Grown, Insight, Insights, errors, hangs, leaks};
use crate::model::text::{excerpt, figure, printable};
use crate::model::time::HOUR_MS;
use std::fmt::Write;

/// `text` as one word of a shell command.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A heading such as "regression, app".
pub fn heading(insight: &Insight) -> String {
    let is_change =
        !matches!(insight.kind, super::Kind::Impostor | super::Kind::Leak | super::Kind::Budget);
    let cause = if is_change { format!(", cause: {:?}", insight.cause) } else { String::new() };
    format!("{:?}{}", insight.kind, cause.to_lowercase())
}

/// The affected time in words.
pub fn affected(insight: &Insight) -> String {
    format!("{} hours affected", figure(insight.affected_ms as f64 / HOUR_MS as f64))
}

/// What its link leads to.
pub fn link_text(insight: &Insight) -> &'static str {
    match insight.signal.as_str() {
        leaks::SIGNAL => "See the memory",
        errors::SIGNAL => "See the error rate",
        hangs::SIGNAL => "See the call stacks",
        _ if insight.evidence.has_sides() => "See the distributions",
        _ => "See the distribution",
    }
}

/// The signatures to list under it. One that is about a signature has said it all.
pub fn leads(insight: &Insight) -> &[Grown] {
    if insight.signal == hangs::SIGNAL { &[] } else { &insight.details.signatures }
}

/// A signature's function and place.
pub fn function(lead: &Grown) -> String {
    let (name, place) = (excerpt(&lead.name.signature), excerpt(&lead.name.place));
    if place.is_empty() { name } else { format!("{name} ({place})") }
}

/// The first `limit` insights, with links to the dashboard at `dashboard`.
pub fn render(answer: &Insights, dashboard: &str, limit: usize) -> String {
    let (mut text, dashboard) = (String::new(), printable(dashboard.trim_end_matches('/')));
    for (insight, number) in answer.insights.iter().take(limit).zip(1..) {
        let synthetic = if insight.synthetic { ", synthetic" } else { "" };
        let _ = writeln!(
            text,
            "{number}. {} ({}{synthetic})\n   {}",
            heading(insight),
            affected(insight),
            insight.summary
        );
        let _ = writeln!(text, "   {dashboard}{}", insight.link);
        for lead in leads(insight) {
            let _ = writeln!(
                text,
                "   - {}: {}\n     {dashboard}{}",
                function(lead),
                lead.change(),
                lead.link
            );
        }
        text.push('\n');
    }
    if answer.insights.is_empty() {
        text += "No insights.\n";
    } else if answer.insights.len() > limit {
        let _ =
            writeln!(text, "{} more; raise --limit to see them.", answer.insights.len() - limit);
    }
    answer.notes.iter().for_each(|note| _ = writeln!(text, "{note}"));
    if answer.synthetic {
        text += "This includes synthetic data.\n";
    }
    text
}
