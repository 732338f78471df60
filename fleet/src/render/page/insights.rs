//! The list of insights.

use super::address::Address;
use super::filters;
use super::frame::{Frame, Medium, synthetic_badge};
use crate::answers::insights::{Insight, Insights, Kind};
use crate::model::text::{figure, percent, printable};
use crate::render::hangs::sources::listing;
use crate::render::insights as words;
use crate::stats::changes::Cause;
use maud::{Markup, html};

/// The whole document. `standing` are the budgets that the server always checks.
pub fn render(address: &Address, answer: &Insights, standing: &[String]) -> String {
    let content = html! {
        (filters::bar(address, Medium::Served))
        section.card id="insights" {
            header {
                h1 { "Insights" (synthetic_badge(answer.synthetic)) }
                @if answer.insights.len() > 1 { small { "The most affected viewing time first" } }
            }
            @if answer.insights.is_empty() {
                p { "No insights. The notes say if there is too little data to tell." }
            } @else {
                @for symptoms in answer.problems() {
                    h2.problem { (words::title(symptoms)) " " small { (words::extent(symptoms)) } }
                    ol.insights { @for insight in symptoms { (entry(insight)) } }
                }
            }
        }
        section.card id="notes" {
            header {
                h2 { "Notes" }
                a href=(Address::distributions(address.request.clone()).href()) {
                    "Browse this data"
                }
            }
            ul.notes {
                @for note in &answer.notes { li { (words::note(note)) } }
                @for budget in standing { li { "Standing budget: " (printable(budget)) "." } }
            }
        }
    };
    Frame {
        title: "Insights",
        path: address.path,
        medium: Medium::Served,
        is_synthetic: answer.synthetic,
    }
    .around(content)
}

fn amount(insight: &Insight) -> String {
    let [before, after] = [insight.before, insight.after].map(|value| match insight.details.unit {
        Some("share") => percent(value),
        _ => figure(value),
    });
    let unit = insight.details.unit.map_or("ms", |unit| unit.trim_start_matches("share"));
    match insight.kind {
        Kind::Budget => format!("{after} > {before} {unit}"),
        Kind::Impostor => format!("{after} vs {before} {unit}"),
        Kind::Leak => format!("{after} {unit}"),
        _ => format!("{before} → {after} {unit}"),
    }
}

fn entry(insight: &Insight) -> Markup {
    let kind = format!("{:?}", insight.kind);
    let is_change = matches!(insight.kind, Kind::Regression | Kind::Improvement | Kind::Trend);
    let source = insight.signatures.first().and_then(|lead| lead.name.source_lines.as_ref());
    let cause = match insight.cause {
        Cause::App => "Cause: app",
        Cause::Firmware => "Cause: firmware",
        Cause::Confounded => "Cause: confounded",
        Cause::Unknown => "Cause: unknown",
    };
    html! {
        li class=(kind.to_lowercase()) {
            div {
                span.kind { (kind) }
                @if is_change { small.cause { (cause) } }
            }
            div {
                p { (words::summary(insight)) (synthetic_badge(insight.synthetic)) }
                @for lead in words::leads(insight) {
                    div.lead {
                        "Hang signature "
                        a href=(words::signature_link(insight, lead)) { (words::function(lead)) }
                        " " (words::change(lead))
                    }
                }
                @if let Some(lines) = source {
                    pre { (listing(lines, "")) }
                }
                a href=(words::link(insight)) { (words::link_text(insight)) }
            }
            div.amount {
                b { (amount(insight)) }
                small { (insight.stat) " " (insight.signal) " · " (words::affected(insight)) }
            }
        }
    }
}
