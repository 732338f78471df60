//! Turns a user agent into labels.

use super::android;
use super::reading::Reading;
use crate::model::dimensions::{GIVEN_FAMILY, family_of_model};
use loopscope_summary::Labels;

/// The label that holds the user agent.
pub const USER_AGENT: &str = "device.userAgent";
/// Anything longer is not a name or a version.
const MAX_VALUE_BYTES: usize = 256;

/// Fills in what the user agent tells and the device did not.
pub fn derive_from_user_agent(labels: &mut Labels) {
    let Some(user_agent) = labels.get(USER_AGENT) else { return };
    let reading = Reading::of(user_agent);
    let given_model = labels.get("model").map(String::as_str);
    // Where the string hides the model, the probe has it from a client hint.
    let (platform, brand, model) = match (reading.platform, &*reading.model, given_model) {
        ("android", "", Some(model)) => (android::platform(model), &*reading.brand, model),
        ("desktop", _, Some(model)) if model.starts_with("Xbox") => ("xbox", "Microsoft", model),
        (platform, model, _) => (platform, &*reading.brand, model),
    };
    let is_own_family = !model.is_empty()
        && given_model.is_none_or(|given| given == model)
        && !labels.contains_key(GIVEN_FAMILY)
        && is_lookalike(model, labels.get("brand").map_or(brand, String::as_str));
    let new_labels: Vec<_> = [
        ("platform", platform),
        ("browser", &reading.browser),
        ("brand", brand),
        ("model", model),
        ("chipset", &reading.chipset),
        ("firmware", &reading.firmware),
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
