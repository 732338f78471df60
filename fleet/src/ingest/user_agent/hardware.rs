//! The brand and the model, which each platform puts in a place of its own.

use super::token::after;

/// Makers write their names in several ways, and a brand must be one group in a report.
const SPELLINGS: [(&str, &str); 11] = [
    ("LGE", "LG"),
    ("TPVision", "Philips"),
    ("Philips", "Philips"),
    ("Vestel", "Vestel"),
    ("Samsung", "Samsung"),
    ("Sony", "Sony"),
    ("Hisense", "Hisense"),
    ("Panasonic", "Panasonic"),
    ("Toshiba", "Toshiba"),
    ("Sharp", "Sharp"),
    ("TCL", "TCL"),
];
/// Android names only the model, but some ranges belong to one brand.
const ANDROID_RANGES: [(&str, &str); 6] = [
    ("BRAVIA", "Sony"),
    ("SHIELD", "Nvidia"),
    ("MiTV", "Xiaomi"),
    ("MiBOX", "Xiaomi"),
    ("MIBOX", "Xiaomi"),
    ("Chromecast", "Google"),
];
/// Amazon's own sticks and boxes. Other `AFT` codes can be televisions of any brand.
const AMAZON_MODELS: [&str; 14] = [
    "AFTA", "AFTB", "AFTGAZL", "AFTKA", "AFTKM", "AFTKRT", "AFTM", "AFTMM", "AFTN", "AFTR", "AFTS",
    "AFTSS", "AFTSSS", "AFTT",
];

/// Either can be empty.
type Identity<'a> = (&'a str, &'a str);

pub fn brand_and_model<'a>(user_agent: &'a str, platform: &str) -> Option<Identity<'a>> {
    let (brand, model) = of_platform(user_agent, platform)
        .or_else(|| hbbtv(user_agent))
        .or_else(|| with_connection(user_agent))
        .or_else(|| (platform == "tizen").then_some(("Samsung", "")))?;
    // Other brands that ship webOS write `LGE/maker/brand`.
    let brand = brand.rsplit('/').next()?.trim();
    let spelling = SPELLINGS.iter().find(|(written, _)| written.eq_ignore_ascii_case(brand));
    Some((spelling.map_or(brand, |(_, usual)| usual), model))
}

fn of_platform<'a>(user_agent: &'a str, platform: &str) -> Option<Identity<'a>> {
    match platform {
        "vidaa" => {
            let mut fields = bracket_after(user_agent, "VIDAA/")?.split(';');
            Some((fields.next()?, fields.nth(1)?))
        }
        "titanos" | "tivoos" => {
            // `(maker board brand)`: the board is all that these sets tell of their model.
            let fields = bracket_after(
                user_agent,
                if platform == "titanos" { "TitanOS/" } else { "TiVoOS/" },
            )?;
            let (board, brand) = fields.split_once(' ')?.1.split_once(' ')?;
            (!fields.contains([',', ';'])).then_some((brand, board))
        }
        "whaleos" => with_connection(user_agent).or_else(|| {
            // The maker, with the number of its board attached.
            let maker = bracket_after(user_agent, "Model/")?.split(';').next()?;
            Some((maker.trim_end_matches(|c: char| c.is_ascii_digit()), ""))
        }),
        "smartcast" => Some((
            "Vizio",
            after(user_agent, "Model/")
                .and_then(|rest| rest.split([')', ' ']).next())
                .unwrap_or(""),
        )),
        "firetv" | "vega" => {
            let model = user_agent.split([' ', ';', ')']).find(|word| word.starts_with("AFT"))?;
            Some((
                if platform == "vega" || AMAZON_MODELS.contains(&model) { "Amazon" } else { "" },
                model,
            ))
        }
        "androidtv" => {
            let model = android_model(user_agent)?;
            let range = ANDROID_RANGES.iter().find(|(range, _)| model.starts_with(range));
            Some((
                range.map(|(_, brand)| *brand).or_else(|| Some(hbbtv(user_agent)?.0)).unwrap_or(""),
                model,
            ))
        }
        // Televisions of other brands have Cast built in, and say so with another device type.
        "chromecast" => (after(user_agent, "DeviceType/")
            .is_none_or(|kind| kind.starts_with("Chromecast")))
        .then_some(("Google", "")),
        "xbox" => Some((
            "Microsoft",
            first_of(user_agent, &["Xbox Series X", "Xbox Series S", "Xbox One"]),
        )),
        "playstation" => Some((
            "Sony",
            first_of(user_agent, &["PlayStation 5", "PlayStation 4", "PlayStation 3"]),
        )),
        _ => None,
    }
}

/// `HbbTV/1.5.1 (options; vendor; model; ...)`.
fn hbbtv(user_agent: &str) -> Option<Identity<'_>> {
    let mut fields = bracket_after(user_agent, "HbbTV/")?.split(';');
    let (vendor, model) = (fields.nth(1)?.trim(), fields.next()?.trim());
    // Samsung puts the year's range first: `SmartTV2022:model`.
    let model = model.rsplit(':').next()?;
    (!vendor.is_empty() || !model.is_empty()).then_some((vendor, model))
}

/// `(brand, model, wired)`, on LG's browser, Philips sets and operators' boxes.
fn with_connection(user_agent: &str) -> Option<Identity<'_>> {
    user_agent.split('(').skip(1).find_map(|bracket| {
        let mut fields = bracket.split(')').next()?.split(',');
        let (brand, model, connection) = (fields.next()?, fields.next()?, fields.next()?.trim());
        ["wired", "wireless"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(connection))
            .then_some((brand, model))
    })
}

/// `Android 11; [locale;] model [Build/id][; wv])`.
fn android_model(user_agent: &str) -> Option<&str> {
    let is_locale = |field: &str| {
        field.len() == 5 && field.as_bytes()[0].is_ascii_lowercase() && field.contains('-')
    };
    let fields = after(user_agent, "Andr")?.split(')').next()?.split(';').skip(1);
    // Chromium's reduced user agent calls every model `K`.
    let field = fields
        .map(str::trim)
        .find(|field| !is_locale(field) && !["U", "K", "wv"].contains(field))?;
    field.split("Build/").next()
}

fn bracket_after<'a>(user_agent: &'a str, token: &str) -> Option<&'a str> {
    let (version, rest) = after(user_agent, token)?.split_once('(')?;
    (!version.trim().contains(' ')).then(|| rest.split(')').next()).flatten()
}

fn first_of(user_agent: &str, models: &[&'static str]) -> &'static str {
    models.iter().find(|model| user_agent.contains(**model)).unwrap_or(&"")
}
