//! Insights for the terminal.

use super::links::{link, signature_link};
use super::notes::note;
use super::problems::{extent, title};
use super::sentences::summary;
use crate::answers::insights::{Grown, HANGS, Insight, Insights, Kind};
use crate::model::text::{excerpt, figure, printable};
use crate::model::time::HOUR_MS;
use crate::render::hangs::sources::listing;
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

/// The signatures to list under it. One that is about a signature has said it all, but for the
/// place of its source.
pub fn leads(insight: &Insight) -> &[Grown] {
    let has_source = insight.signatures.iter().any(|each| each.name.source_lines.is_some());
    if insight.signal == HANGS && !has_source { &[] } else { &insight.signatures }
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

/// The symptoms of a problem that are worth a line each, and how many more it has.
pub fn shown(symptoms: &[Insight]) -> (&[Insight], usize) {
    const MOST_SHOWN: usize = 6;
    let (shown, others) = symptoms.split_at(symptoms.len().min(MOST_SHOWN));
    (shown, others.len())
}

fn problem(symptoms: &[Insight], dashboard: &str) -> String {
    let (title, heading, extent) = (title(symptoms), heading(&symptoms[0]), extent(symptoms));
    let mut text = format!("{title}\n   {heading} ({extent})\n");
    let (shown, more) = shown(symptoms);
    for insight in shown {
        let _ = writeln!(text, "   * {}\n     {dashboard}{}", summary(insight), link(insight));
        for lead in leads(insight) {
            let (function, link) = (function(lead), signature_link(insight, lead));
            let _ = writeln!(text, "     - {function}: {}\n       {dashboard}{link}", change(lead));
        }
    }
    let first_lead = shown.iter().find_map(|insight| insight.signatures.first());
    let source = first_lead.and_then(|lead| lead.name.source_lines.as_ref());
    text.extend(source.map(|lines| listing(lines, "     ")));
    if more > 0 {
        let _ = writeln!(text, "   * {more} more symptoms are in --format json.");
    }
    text
}

/// The first `limit` problems, with links to the dashboard at `dashboard`.
pub fn text(answer: &Insights, dashboard: &str, limit: usize) -> String {
    let (mut text, dashboard) = (String::new(), printable(dashboard.trim_end_matches('/')));
    for (symptoms, number) in answer.problems().take(limit).zip(1..) {
        let _ = writeln!(text, "{number}. {}", problem(symptoms, &dashboard));
    }
    match answer.problems().count() {
        0 => text += "No insights.\n",
        all if all > limit => {
            _ = writeln!(text, "{} more; raise --limit to see them.", all - limit)
        }
        _ => {}
    }
    answer.notes.iter().for_each(|each| _ = writeln!(text, "{}", note(each)));
    if answer.synthetic {
        text += "This includes synthetic data.\n";
    }
    text
}
