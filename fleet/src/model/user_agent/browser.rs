//! The browser engine and its major version.

use super::token::after;

/// The first match wins: EdgeHTML also says `Chrome/`, and LG's browser spells it with a zero.
const TOKENS: [(&str, &str); 7] = [
    ("Edge/", "EdgeHTML"),
    ("Chrome/", "Chromium"),
    ("Chr0me/", "Chromium"),
    ("Chromium/", "Chromium"),
    ("Cobalt/", "Cobalt"),
    ("Presto/", "Presto"),
    ("Firefox/", "Gecko"),
];

pub fn engine(user_agent: &str) -> Option<(&'static str, u32)> {
    let version = |token| after(user_agent, token).and_then(major);
    (TOKENS.iter().find_map(|(token, engine)| Some((*engine, version(*token)?))))
        .or_else(|| Some(("Chromium", chromium_of_tizen(user_agent)?)))
        .or_else(|| Some(("WebKit", version("AppleWebKit/").or_else(|| version("AppleWebkit/"))?)))
}

/// Tizen's apps have no `Chrome/` token. From 5.5 the version stands bare, and before that it
/// follows from Tizen's.
fn chromium_of_tizen(user_agent: &str) -> Option<u32> {
    let tizen = after(user_agent, "Tizen")?.trim_start_matches([' ', '/']);
    after(user_agent, "like Gecko) ").and_then(major).or(match tizen.get(..3)? {
        "3.0" => Some(47),
        "4.0" => Some(56),
        "5.0" => Some(63),
        "5.5" => Some(69),
        "6.0" => Some(76),
        "6.5" => Some(85),
        "7.0" => Some(94),
        "8.0" => Some(108),
        "9.0" => Some(120),
        "10." => Some(130),
        _ => None,
    })
}

fn major(version: &str) -> Option<u32> {
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
