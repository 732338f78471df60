//! Insights for the terminal.

use super::links::{link, signature_link};
use super::notes::note;
use super::sentences::summary;
use crate::answers::insights::{Grown, HANGS, Insight, Insights, Kind};
use crate::model::text::{excerpt, figure, printable};
use crate::model::time::HOUR_MS;
use std::fmt::Write;

/// A heading such as "regression, app".
pub fn heading(insight: &Insight) -> String {
    let is_change = !matches!(insight.kind, Kind::Impostor | Kind::Leak | Kind::Budget);
    let cause = if is_change { format!(", cause: {:?}", insight.cause) } else { String::new() };
    format!("{:?}{}", insight.kind, cause.to_lowercase())
}

/// The affected time in words.
pub fn affected(insight: &Insight) -> String {
    format!("{} hours affected", figure(insight.affected_ms as f64 / HOUR_MS as f64))
}

/// The signatures to list under it. One that is about a signature has said it all.
pub fn leads(insight: &Insight) -> &[Grown] {
    if insight.signal == HANGS { &[] } else { &insight.signatures }
}

/// A signature's function and place.
pub fn function(lead: &Grown) -> String {
    let (name, place) = (excerpt(&lead.name.signature), excerpt(&lead.name.place));
    if place.is_empty() { name } else { format!("{name} ({place})") }
}

/// How a signature changed, in words.
pub fn change(lead: &Grown) -> String {
    let from =
        if lead.before == 0.0 { "new, ".into() } else { format!("{} → ", figure(lead.before)) };
    let doubt = if lead.is_tested { "" } else { ", too few sessions to test" };
    format!("{from}{} s/h{doubt}", figure(lead.after))
}

/// The first `limit` insights, with links to the dashboard at `dashboard`.
pub fn text(answer: &Insights, dashboard: &str, limit: usize) -> String {
    let (mut text, dashboard) = (String::new(), printable(dashboard.trim_end_matches('/')));
    for (insight, number) in answer.insights.iter().take(limit).zip(1..) {
        let synthetic = if insight.synthetic { ", synthetic" } else { "" };
        let _ = writeln!(
            text,
            "{number}. {} ({}{synthetic})\n   {}",
            heading(insight),
            affected(insight),
            summary(insight)
        );
        let _ = writeln!(text, "   {dashboard}{}", link(insight));
        for lead in leads(insight) {
            let _ = writeln!(
                text,
                "   - {}: {}\n     {dashboard}{}",
                function(lead),
                change(lead),
                signature_link(insight, lead)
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
    answer.notes.iter().for_each(|each| _ = writeln!(text, "{}", note(each)));
    if answer.synthetic {
        text += "This includes synthetic data.\n";
    }
    text
}
