//! The brand, model, chipset and firmware, which each platform puts in places of its own.

use super::android;
use super::token::{after, pattern};
use regex::{Regex, RegexSet};
use std::sync::LazyLock;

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
/// Amazon's own sticks and boxes. Other `AFT` codes can be televisions of any brand.
const AMAZON_MODELS: [&str; 14] = [
    "AFTA", "AFTB", "AFTGAZL", "AFTKA", "AFTKM", "AFTKRT", "AFTM", "AFTMM", "AFTN", "AFTR", "AFTS",
    "AFTSS", "AFTSSS", "AFTT",
];

/// Each is a form in which sets describe themselves. A set can use several, and for each label the
/// first that has it wins. `~` stands for a field: any text without a separator or a bracket.
const FORMS: [&str; 20] = [
    // `VIDAA/6.0(brand;SmartTV;model;chipset/firmware;…)`
    r"VIDAA/[^ (]* ?\((?<brand>~);~;(?<model>~)(?:;(?<chipset>[^;/)]*)/(?<firmware>~))?",
    // `TitanOS/3.0 (maker board brand)`: the board is all that these sets tell of their model.
    r"(?:Titan|TiVo)OS/[^ (]* ?\([^ ,;)]+ (?<model>[^ ,;)]+) (?<brand>~)\)",
    // `SmartCast(Conjure/… FW/firmware Model/model)`
    r"SmartCast ?\((?:[^)]*?FW/(?<firmware>[^ )]+))?[^)]*?Model/(?<model>[^ )]+)",
    // Cobalt and RDK: `operator_TV_chipset_year/firmware (brand, model[, connection])`
    r"_(?:TV|ATV|STB|OTT|BDP|GAME)_(?<chipset>[^ _/]+)_[0-9]{4}/(?<firmware>[^ (]*) \(",
    r"Starboard/[^(]*\((?<brand>~),(?<model>~)[,)]",
    // Hisense, before VIDAA, puts a range where HbbTV has the model, and the model two fields on.
    r"HbbTV/[^ (]* ?\(~;~;~; ?V0+\.~;(?<model>~)",
    // LG's sets for hotels have one field more.
    r"HbbTV/[^ (]* ?\(~;~; ?HOTEL-TV;(?<model>~); ?WEBOS[^ ;]* (?<firmware>~)",
    // `HbbTV/1.5.1 (options; brand; model; firmware; …)`. Samsung puts the year's range before the
    // model, and LG its system before the firmware.
    concat!(
        r"(?i:HbbTV)/[^ (]* ?\([^;()]*;(?<brand>[^;()]*);(?:~:)?(?<model>[^;()]*)",
        r"(?:; ?(?:WEBOS[^ ;]* )?(?<firmware>~))?"
    ),
    // `(brand, model, wired)`, on LG's browser, Philips sets and operators' boxes.
    r"\((?<brand>~),(?<model>~), ?(?i:wired|wireless)? ?\)",
    // `LG Browser/8.0(…LGE; model; firmware; …)`
    r"LG Browser/[^(]*\((?:~; )?(?<brand>LGE);(?<model>~);(?<firmware>~)",
    // Whale OS: `Model/board (brand;model;firmware;…)`. A maker's name can end in its board's.
    r"Model/[^ (]+ ?\((?<brand>[^;,()]*?)[0-9]*;(?<model>~);(?<firmware>~)",
    // Freeview Play: `FVC/5.0 (brand; family; …)`
    r"FVC/[^ (]* ?\((?<brand>~);",
    // Vestel builds for many brands, and names its board.
    r"(?:Model/Vestel-| )(?<model>MB[0-9]{2,3})(?:/(?<firmware>[0-9][^ ]*)| VSTVB)",
    r"SonyCEBrowser/[^ (]* ?\((?:BDPlayer; )?(?<model>~);",
    r"AQUOS-AS/[^ ]* (?<model>[^ ]+)",
    r"BrightSign/(?:[^ /]*/)?(?<firmware>[^ ]+) \((?<model>~)\)",
    r"(?<model>MAG[0-9]{3}) stbapp",
    r"\((?:New )?(?<model>(?<brand>Nintendo) [^;,()]+)",
    // Without brackets, at the end: `brand,model,wired`
    r" (?<brand>[^ ,()]+),(?<model>[^ ,()]+),wire(?:d|less)$",
    // Some app stores ask for a range's name: `avdn/brand.range`
    r"avdn/(?<brand>[A-Za-z]+)[-.](?<model>[^;() ]+)",
];

static PATTERNS: LazyLock<(RegexSet, [Regex; FORMS.len()])> = LazyLock::new(|| {
    let forms = FORMS.map(|form| form.replace('~', "[^;,()]*"));
    (RegexSet::new(&forms).expect("the forms are valid"), forms.map(|form| pattern(&form)))
});

/// What stands in a model's place and is none: a processor, a tuner, a system or a bare kind.
static NO_MODEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:arm(?:_64)?|(?:Si|Mxl)[0-9]{3,4}L.*|WHALEOS.*|SmartTV(?:_.*)?|HOTEL-TV|-*)$")
});

/// Any can be empty.
#[derive(Default)]
pub struct Hardware<'a> {
    pub brand: &'a str,
    pub model: &'a str,
    pub chipset: &'a str,
    pub firmware: &'a str,
}

pub fn of<'a>(user_agent: &'a str, platform: &str) -> Hardware<'a> {
    if ["desktop", "mobile"].contains(&platform) {
        return Hardware::default();
    }
    let (brand, model) = of_platform(user_agent, platform).unwrap_or_default();
    let mut hardware = Hardware { brand, model, ..Hardware::default() };
    let (all, each) = &*PATTERNS;
    for form in all.matches(user_agent).iter().filter_map(|index| each[index].captures(user_agent))
    {
        let fill = |label: &mut &'a str, name: &str| {
            let value = form.name(name).map_or("", |found| found.as_str().trim());
            if label.is_empty() && !(name == "model" && is_no_model(value)) {
                *label = value;
            }
        };
        fill(&mut hardware.brand, "brand");
        fill(&mut hardware.model, "model");
        fill(&mut hardware.chipset, "chipset");
        fill(&mut hardware.firmware, "firmware");
    }
    hardware.brand = match (usual_brand(hardware.brand), platform) {
        ("", "tizen") => "Samsung",
        (brand, _) => brand,
    };
    hardware
}

pub fn is_no_model(text: &str) -> bool {
    NO_MODEL.is_match(text)
}

fn usual_brand(written: &str) -> &str {
    // Other brands that ship webOS write `LGE/maker/brand`, and Vestel's customers `CUS:brand`.
    let brand = written.rsplit(['/', ':']).next().unwrap_or_default().trim();
    let spelling = SPELLINGS.iter().find(|(written, _)| written.eq_ignore_ascii_case(brand));
    spelling.map_or(brand, |(_, usual)| usual)
}

/// The brand and the model, where the platform settles them.
fn of_platform<'a>(user_agent: &'a str, platform: &str) -> Option<(&'a str, &'a str)> {
    let first_of = |models: &[&'static str]| {
        models.iter().copied().find(|model| user_agent.contains(model)).unwrap_or_default()
    };
    match platform {
        "smartcast" => Some(("Vizio", "")),
        "firetv" | "vega" => {
            let model = user_agent.split([' ', ';', ')']).find(|word| word.starts_with("AFT"))?;
            let is_amazon = platform == "vega" || AMAZON_MODELS.contains(&model);
            Some((if is_amazon { "Amazon" } else { "" }, model))
        }
        "android" | "androidtv" => {
            let model = android::model(user_agent)?;
            Some((android::brand(model).unwrap_or_default(), model))
        }
        // Televisions of other brands have Cast built in, and say so with another device type.
        "chromecast" => {
            let is_own =
                after(user_agent, "DeviceType/").is_none_or(|kind| kind.starts_with("Chromecast"));
            let model = android::model(user_agent).unwrap_or_default();
            Some((if is_own { "Google" } else { "" }, model))
        }
        "xbox" => Some(("Microsoft", first_of(&["Xbox Series X", "Xbox Series S", "Xbox One"]))),
        "playstation" => {
            let mut numbers = ["PlayStation ", "PLAYSTATION "].into_iter();
            let model = match numbers.find_map(|name| after(user_agent, name)?.chars().next()) {
                Some('5') => "PlayStation 5",
                Some('4') => "PlayStation 4",
                Some('3') => "PlayStation 3",
                _ => first_of(&["PlayStation Vita", "PlayStation Portable"]),
            };
            Some(("Sony", model))
        }
        _ => None,
    }
}
