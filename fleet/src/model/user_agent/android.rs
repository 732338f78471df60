//! Android names the model and nothing else, so the model is often all that tells a set from a
//! phone.

use super::token::{after, pattern};
use regex::Regex;
use std::sync::LazyLock;

/// Ranges that belong to one brand.
const RANGES: [(&str, &str); 7] = [
    ("BRAVIA", "Sony"),
    ("SHIELD", "Nvidia"),
    ("MiTV", "Xiaomi"),
    ("MiBOX", "Xiaomi"),
    ("MIBOX", "Xiaomi"),
    ("Chromecast", "Google"),
    ("Nexus Player", "Google"),
];

/// The large ranges of phones and tablets. Some have a tuner, and `TV` in their names.
static PHONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u) ^(?: (?:SAMSUNG[\ -])? (?:SM-[A-Z]\d{3} | GT-[A-Z]\d{4}) | Pixel | Nexus\ \d
            | Redmi\ (?:Note|Pad|[A-Z]?\d) | POCO | Mi\ (?:Note|MIX|[A-Z]?\d) | M\d{4}[A-Z]\d
            | 2\d{3,7}[A-Z] | moto[\ r] | XT\d{4} | LM-[A-Z]\d{3} | LG-[A-Z]\d{3} | CPH\d{4}
            | RMX\d{4} | vivo\  | V\d{4}[A-Z]?$ | ONEPLUS\ [A-Z]\d{4} | Infinix\ X\d
            | TECNO\ [A-Z]{2}\d | itel\ [A-Z]\d | Nokia\ [CGX]?\d | XQ-[A-Z]{2}\d | Lenovo\ TB
            | KF[A-Z]{2,6}$ | [A-Z]{3}\d?-(?:LX?|NX?|[ADT]L|AN|W)\d{1,2}[A-Z]?$ )",
    )
});

static TELEVISION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u) TV | (?i: \btv\b | box | stick | dongle | projector ) | STB | UHD | \b[48]K\b | DVB
            | BRAVIA | SHIELD | Chromecast | Nexus\ Player
            # A panel with its size, as in `H-LED43`, or the size in inches before a series.
            | LED-?\d\d
            | (?:^|[-_\ ]) (?:24|28|32|39|40|42|43|49|50|55|58|60|65|70|75|85) [A-Z]{1,4} [-_]? \d",
    )
});
/// Phones with a tuner say `Twist TV` or `G5 DTV`, and tablets `Tab TV`.
static TUNER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u) H?DTV\b|(?i:phone|\btab|\bdual\b|\btwist\b)"));

/// From `Android 11; [locale;] model [Build/id][; wv])`.
pub fn model(user_agent: &str) -> Option<&str> {
    let rest = after(user_agent, "Android").or_else(|| after(user_agent, "Andr0id"))?;
    let (system, _) = rest.split_at(end_of_bracket(rest));
    // Chromium's reduced user agent calls every model `K`, and Firefox names only a kind.
    let is_no_model = |field: &str| {
        ["", "U", "K", "wv", "Mobile", "Tablet", "TV"].contains(&field)
            || field.starts_with("rv:")
            || is_locale(field)
    };
    let field = system.split(';').skip(1).map(str::trim).find(|field| !is_no_model(field))?;
    // Some strings have lost their brackets on the way.
    let name = field.split("Build/").next()?.split(" AppleWebKit").next()?;
    Some(name.trim()).filter(|name| !is_no_model(name))
}

/// Where the bracket that is open at the start of `text` closes. A model can have its own.
fn end_of_bracket(text: &str) -> usize {
    let mut depth = 1;
    let closes = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    text.bytes().position(closes).unwrap_or(text.len())
}

/// `en`, `en-gb` or `zh_CN`.
fn is_locale(field: &str) -> bool {
    let (language, region) = field.split_once(['-', '_']).unwrap_or((field, ""));
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && region.len() <= 2
}

pub fn brand(model: &str) -> Option<&'static str> {
    RANGES.iter().find(|(range, _)| model.starts_with(range)).map(|(_, brand)| *brand)
}

/// The platform, as far as the model tells.
pub fn platform(model: &str) -> &'static str {
    if PHONE.is_match(model) {
        "mobile"
    } else if TELEVISION.is_match(model) && !TUNER.is_match(model) {
        "androidtv"
    } else {
        // Many sets send what a phone would, down to the word `Mobile`.
        "android"
    }
}
