//! The dashboard's path and query for an insight. A link repeats the request that found it, so the
//! page has the same figures as the text that it was in.

use crate::answers::insights::{Grown, Insight, Kind};
use crate::render::paths::PROBLEM;

/// Its problem's page, with this symptom in front.
pub fn link(insight: &Insight) -> String {
    // Budgets change no other finding, and each costs a scan.
    let is_needed = |(name, _): &&(&str, String)| *name != "budget" || insight.kind == Kind::Budget;
    let query = form_urlencoded::Serializer::new(String::new())
        .append_pair("id", &insight.id)
        .extend_pairs(insight.asked.iter().filter(is_needed))
        .finish();
    format!("{PROBLEM}?{query}")
}

/// What [`link`] leads to.
pub fn link_text(insight: &Insight) -> &'static str {
    if insight.signatures.is_empty() { "See the evidence" } else { "See the evidence and the code" }
}

/// The id of a function's part of that page.
pub fn signature_anchor(grown: &Grown) -> String {
    format!("function-{}", grown.name.id)
}

/// Where one of its signatures is shown, between the same two sides.
pub fn signature_link(insight: &Insight, grown: &Grown) -> String {
    format!("{}#{}", link(insight), signature_anchor(grown))
}
