//! The platform: a TV's system where the string names one, else the kind of device.

use super::android;
use super::token::has_any;

/// The first match wins. Sets carry the tokens of others: Titan OS says `WhaleTV`, Vizio `CrKey`,
/// and most `HbbTV`.
const PLATFORMS: [(&str, &[&str]); 15] = [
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
    ("playstation", &["PlayStation", "PLAYSTATION", "Playstation"]),
    ("nintendo", &["Nintendo"]),
    ("wpe", &["WPE"]),
    ("androidtv", &["Andr0id", "GoogleTV"]),
];
/// Standards and browsers that only televisions and their boxes have.
const TELEVISION: [&str; 27] = [
    "SmartTV",
    "SMART-TV",
    "SmartTvA",
    "Smart TV",
    "CE-HTML",
    "NETTV",
    "NetCast",
    "Opera TV",
    " OMI/",
    "Large Screen",
    "avui/tv",
    "InettvBrowser",
    "(DTV",
    "Viera",
    "AQUOSBrowser",
    "SonyCEBrowser",
    "Coolita",
    "stbapp",
    "AppleTV",
    "Roku",
    "BrightSign",
    "(Sky,",
    " TV Safari",
    "TV Bro/",
    "Quick Search TV/",
    "wired)",
    "wireless)",
];
/// Many sets say `X11; Linux` too, but on ARM or with a word for what they are.
pub const DESKTOP: [&str; 5] = ["Windows NT", "Macintosh", "CrOS", "Linux x86_64", "Linux i686"];

/// Empty if it is unknown.
pub fn of(user_agent: &str) -> &'static str {
    let has = |tokens: &[&str]| has_any(user_agent, tokens);
    if let Some((platform, _)) = PLATFORMS.iter().find(|(_, tokens)| has(tokens)) {
        return platform;
    }
    let is_hbbtv = has(&["HbbTV", "HBBTV"]);
    // Cobalt also has a build for desktops.
    let is_cobalt = has(&["Cobalt/"]) && !has(&["_DESKTOP_"]);
    if has(&["Android"]) {
        of_android(user_agent, is_hbbtv || is_cobalt)
    } else if is_hbbtv {
        "hbbtv"
    } else if is_cobalt {
        "cobalt"
    } else if has(&["iPhone", "iPad", "iPod"]) {
        "mobile"
    } else if has(&TELEVISION) {
        "smarttv"
    } else if has(&DESKTOP) {
        "desktop"
    } else {
        ""
    }
}

fn of_android(user_agent: &str, has_tv_browser: bool) -> &'static str {
    // Yandex's browser for TVs puts the word last.
    let says_tv = has_any(user_agent, &TELEVISION)
        || (user_agent.ends_with(" TV") && user_agent.contains("YaBrowser/"));
    match android::platform(android::model(user_agent).unwrap_or_default()) {
        "android" if has_tv_browser || says_tv => "androidtv",
        platform => platform,
    }
}
