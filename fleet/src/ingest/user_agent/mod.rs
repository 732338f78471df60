//! What a user agent tells of a device. It runs for every summary, so it only searches for fixed
//! tokens.

mod browser;
mod hardware;
mod token;

use super::limits::MAX_VALUE_CHARS;

/// The first match wins. Sets carry the tokens of others: Titan OS says `WhaleTV`, Vizio `CrKey`,
/// and most `HbbTV`.
const PLATFORMS: [(&str, &[&str]); 14] = [
    ("tizen", &["Tizen"]),
    ("webos", &["Web0S", "webOS.TV", "WEBOS"]),
    ("vidaa", &["VIDAA"]),
    ("titanos", &["TitanOS"]),
    ("tivoos", &["TiVoOS"]),
    ("whaleos", &["WhaleTV", "WHALEOS"]),
    ("smartcast", &["SmartCast", "VIZIO"]),
    ("vega", &["Kepler"]),
    ("firetv", &["; AFT"]),
    ("chromecast", &["CrKey"]),
    ("xbox", &["Xbox"]),
    ("playstation", &["PlayStation"]),
    ("wpe", &["WPE"]),
    ("androidtv", &["Andr0id"]),
];
/// Android TV has no token of its own, and may even say `Mobile`.
const TELEVISION: [&str; 9] =
    ["TV", "BRAVIA", "SHIELD", "MiBOX", "MIBOX", "Chromecast", "Nexus Player", "STB", "Smart"];

/// The dimensions that `user_agent` gives values for.
pub fn describe(user_agent: &str) -> Vec<(&'static str, String)> {
    let platform = platform(user_agent);
    let browser = browser::engine(user_agent).map(|(engine, major)| format!("{engine} {major}"));
    let (brand, model) = hardware::brand_and_model(user_agent, platform).unwrap_or_default();
    [
        ("platform", platform),
        ("browser", browser.as_deref().unwrap_or_default()),
        ("brand", brand),
        ("model", model),
    ]
    .into_iter()
    .map(|(dimension, value)| (dimension, value.trim()))
    .filter(|(_, value)| !value.is_empty() && value.chars().count() <= MAX_VALUE_CHARS)
    .map(|(dimension, value)| (dimension, value.into()))
    .collect()
}

/// Empty if it is unknown.
fn platform(user_agent: &str) -> &'static str {
    let has_any = |tokens: &[&str]| tokens.iter().any(|token| user_agent.contains(token));
    match PLATFORMS.iter().find(|(_, tokens)| has_any(tokens)) {
        Some((platform, _)) => platform,
        None if has_any(&["Android"]) && has_any(&TELEVISION) => "androidtv",
        None if has_any(&["HbbTV"]) => "hbbtv",
        None if has_any(&["Android", "iPhone", "iPad"]) => "mobile",
        // Many sets say `X11; Linux` too, but on ARM or with a word for what they are.
        None if has_any(&["Windows NT", "Macintosh", "CrOS", "Linux x86_64", "Linux i686"])
            && !has_any(&TELEVISION) =>
        {
            "desktop"
        }
        None => "",
    }
}
