//! Insights as sentences, links, terminal text and JSON.

mod json;
mod links;
mod notes;
mod problems;
mod sentences;
mod text;

pub use json::{insight_json, json};
pub use links::{link, link_text, signature_anchor, signature_link};
pub use notes::{NO_COHORTS, SAMPLED, note};
pub use problems::{extent, title};
pub use sentences::summary;
pub use text::{affected, change, function, heading, leads, shown, text};
