//! Gives labels that the first release stored the reading that they would get today.
//!
//! A store does not record which labels the device gave and which came from its user agent. So a
//! label is only replaced if it is one of that release's own misreadings.

use super::hardware::is_no_model;
use super::labels::{USER_AGENT, derive_from_user_agent};
use super::platform::DESKTOP;
use super::token::has_any;
use loopscope_summary::Labels;

/// The labels that [`reread`] can change.
pub const REREAD_LABELS: [&str; 6] =
    ["platform", "brand", "model", "chipset", "firmware", "family"];

/// Corrects what was misread, and adds what was missed. A second call changes nothing.
pub fn reread(labels: &mut Labels) {
    let Some(user_agent) = labels.get(USER_AGENT).cloned() else { return };
    labels.retain(|name, value| !is_misread(&user_agent, name, value));
    derive_from_user_agent(labels);
}

fn is_misread(user_agent: &str, name: &str, value: &str) -> bool {
    match (name, value) {
        // These were what was left when no token of a TV's system was known.
        ("platform", "mobile" | "hbbtv") => user_agent.contains("Android"),
        ("platform", "desktop") => has_any(user_agent, &DESKTOP),
        ("brand", _) => value.starts_with("CUS:") && user_agent.contains(value),
        ("model", _) => {
            (is_no_model(value) || value.contains(" AppleWebKit")) && user_agent.contains(value)
        }
        _ => false,
    }
}
