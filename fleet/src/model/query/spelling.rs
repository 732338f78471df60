//! Finds the dimension that a user means, or says which is nearest.

use super::dimension::{BUILT_IN, CONTEXT, Dimension};
use crate::model::record::{PLUGINS_LABEL, SYNTHETIC_LABEL};
use crate::model::text::excerpt;
use anyhow::{Result, bail};
use std::collections::BTreeSet;

const PREFIXES: [&str; 5] = [CONTEXT, "tags.", "device.", "app.", "probe."];

/// Built-in dimensions by their places in a summary.
const FIELDS: [(&str, &str); 12] = [
    ("app.name", "app"),
    ("app.version", "version"),
    ("app.env", "env"),
    ("app.build", "build"),
    ("device.platform", "platform"),
    ("device.brand", "brand"),
    ("device.model", "model"),
    ("device.family", "family"),
    ("device.chipset", "chipset"),
    ("device.firmware", "firmware"),
    ("device.browser", "browser"),
    ("probe.engine", "engine"),
];

/// Labels whose names we chose. A store that lacks one has not been asked for a misspelt one.
const OWN_LABELS: [&str; 5] =
    [SYNTHETIC_LABEL, PLUGINS_LABEL, "probe.version", "device.userAgent", "context.boot"];

/// A store can have hundreds of dimensions.
const MOST_LISTED: usize = 40;
/// No dimension's name is as long, and a distance takes time for each character.
const MOST_COMPARED_CHARS: usize = 100;

/// The error for a name that is no dimension of the store.
#[derive(Debug)]
pub struct UnknownDimension {
    name: String,
    choices: Vec<String>,
    nearest: String,
    /// Whether the nearest differs by no more than a slip of the fingers.
    pub is_misspelt: bool,
}

impl std::fmt::Display for UnknownDimension {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let listed = self.choices.iter().take(MOST_LISTED).map(|name| excerpt(name));
        let more = (self.choices.len() > MOST_LISTED).then(|| "and more".into());
        let choices = listed.chain(more).collect::<Vec<_>>().join(", ");
        let (name, nearest) = (excerpt(&self.name), excerpt(&self.nearest));
        write!(
            formatter,
            "there is no dimension {name:?}; this store has {choices}. The nearest is {nearest}"
        )
    }
}

impl std::error::Error for UnknownDimension {}

/// A label's name without its prefix.
fn key_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, key)| key)
}

impl UnknownDimension {
    fn new(name: &str, known: &BTreeSet<String>) -> Self {
        let typed = name.chars().take(MOST_COMPARED_CHARS).collect::<String>().to_lowercase();
        // By key first, so that `tags.screen` finds `context.screen`.
        let distance = |other: &str| {
            let other = other.to_lowercase();
            let whole = strsim::osa_distance(&typed, &other);
            (strsim::osa_distance(key_of(&typed), key_of(&other)).min(whole), whole)
        };
        let labels = known.iter().map(String::as_str).filter(|label| label.contains('.'));
        let choices: Vec<_> = BUILT_IN.into_iter().chain(labels).map(String::from).collect();
        let nearest =
            choices.iter().min_by_key(|other| distance(other)).cloned().unwrap_or_default();
        let most_slips = key_of(&typed).chars().count().div_ceil(4).min(2);
        Self {
            name: name.into(),
            is_misspelt: distance(&nearest).0 <= most_slips,
            choices,
            nearest,
        }
    }
}

impl Dimension {
    /// The dimension that a user means by `name`, among the built-in ones and the labels that are
    /// `known`. One that the store has never seen is an [`UnknownDimension`].
    pub fn resolve(name: &str, known: &BTreeSet<String>) -> Result<Self> {
        let name = name.trim();
        if known.contains(name) {
            return Ok(Self::named(name));
        }
        let own = BUILT_IN.into_iter().chain(OWN_LABELS).map(|own| (own, own));
        if let Some((_, dimension)) =
            own.chain(FIELDS).find(|(spelling, _)| spelling.eq_ignore_ascii_case(name))
        {
            return Ok(Self::named(dimension));
        }
        let has_prefix = PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        // An empty store has no labels yet, and any answer from it is empty.
        if known.is_empty() && !name.is_empty() {
            return Ok(Self(if has_prefix { name.into() } else { format!("{CONTEXT}{name}") }));
        }
        let lowercase = name.to_lowercase();
        let is_meant = |label: &&String| {
            let label = label.to_lowercase();
            label == lowercase || !has_prefix && key_of(&label) == lowercase
        };
        match known.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [only] => Ok(Self::named(only)),
            [] => bail!(UnknownDimension::new(name, known)),
            ref several => {
                let choices: Vec<_> = several.iter().map(|label| excerpt(label)).collect();
                bail!("{:?} is ambiguous: write {}", excerpt(name), choices.join(" or "))
            }
        }
    }
}
