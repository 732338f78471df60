//! The functions that grew between the finding's two sides, with their source and call stacks.

use super::comparison::two_bars;
use super::finding::side_names;
use crate::answers::insights::{Grown, Insight};
use crate::answers::problem::Stacks;
use crate::model::text::label;
use crate::render::hangs::sources::map_notes;
use crate::render::insights::signature_anchor;
use crate::render::page::parts::{card, explained, notes};
use crate::render::page::{code, glossary};
use maud::{Markup, html};

pub fn section(insight: &Insight, stacks: &Stacks) -> Markup {
    let rates = insight.signatures.iter().flat_map(|grown| [grown.before, grown.after]);
    let (names, most) = (side_names(insight), rates.fold(0.0, f64::max));
    let content = html! {
        @for grown in &insight.signatures {
            article.function id=(signature_anchor(grown)) {
                div {
                    h3 {
                        code { (grown.name.signature) } " " span.place { (grown.name.place) }
                        @if grown.before == 0.0 { " " span.pill.poor { "new" } }
                    }
                    (two_bars(&names, Some("s/h"), [grown.before, grown.after], None, most))
                    @if !grown.is_tested {
                        p.note {
                            "Too few sessions have call stacks to be sure: take it as a lead."
                        }
                    }
                }
                div { (evidence(grown, stacks)) }
            }
        }
        (notes(map_notes(&stacks.scripts, &[])))
    };
    card("functions", explained("The functions that block more", glossary::BLOCKED), content)
}

fn evidence(grown: &Grown, stacks: &Stacks) -> Markup {
    html! {
        @if let Some(lines) = &grown.name.source_lines { (code::source(lines)) }
        @if let Some(tree) = stacks.trees.get(&grown.name.id).filter(|tree| !tree.is_empty()) {
            p.note {
                "Its call stacks in version " (label(&grown.version)) (glossary::CALL_STACKS.help())
            }
            (code::call_tree(tree))
        }
    }
}
