//! Insights as sentences, links, terminal text and JSON.

mod json;
mod links;
mod notes;
mod sentences;
mod text;

pub use json::{insight_json, json};
pub use links::{link, link_text, signature_link};
pub use notes::note;
pub use sentences::summary;
pub use text::{affected, change, function, heading, leads, text};
