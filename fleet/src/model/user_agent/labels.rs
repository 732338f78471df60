//! Turns a user agent into labels.

use super::{browser, hardware, platform};
use crate::model::dimensions::{GIVEN_FAMILY, family_of_model};
use loopscope_summary::Labels;

/// The label that holds the user agent.
pub const USER_AGENT: &str = "device.userAgent";
/// Anything longer is not a name or a version.
const MAX_VALUE_BYTES: usize = 256;

/// Fills in what the user agent tells and the device did not.
pub fn derive_from_user_agent(labels: &mut Labels) {
    let Some(user_agent) = labels.get(USER_AGENT) else { return };
    let platform = platform::of(user_agent);
    let browser = browser::engine(user_agent).map(|(engine, major)| format!("{engine} {major}"));
    let hardware = hardware::of(user_agent, platform);
    let model = hardware.model;
    let is_own_family = !model.is_empty()
        && labels.get("model").is_none_or(|given| given == model)
        && !labels.contains_key(GIVEN_FAMILY)
        && is_lookalike(model, labels.get("brand").map_or(hardware.brand, String::as_str));
    let new_labels: Vec<_> = [
        ("platform", platform),
        ("browser", browser.as_deref().unwrap_or_default()),
        ("brand", hardware.brand),
        ("model", model),
        ("chipset", hardware.chipset),
        ("firmware", hardware.firmware),
        ("family", if is_own_family { model } else { "" }),
    ]
    .into_iter()
    .filter(|(_, value)| (1..=MAX_VALUE_BYTES).contains(&value.len()))
    .filter(|(name, _)| !labels.contains_key(*name))
    .map(|(name, value)| (name.to_owned(), value.to_owned()))
    .collect();
    labels.extend(new_labels);
}

/// Whether the rules for families would take this model for another brand's. Hundreds of small
/// brands name their sets as Hisense and LG do, with the size first.
fn is_lookalike(model: &str, brand: &str) -> bool {
    let family = family_of_model(model);
    let is_same_brand = |owner: &str| brand.to_lowercase().starts_with(&owner.to_lowercase());
    family != model && !family.split(' ').next().is_some_and(is_same_brand)
}
