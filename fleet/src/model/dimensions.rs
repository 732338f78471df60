//! The dimensions that no summary states, and that stores work out: `age` and `family`.

use loopscope_summary::Labels;
use regex::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

const HOUR_MS: u64 = crate::model::time::HOUR_MS as u64;

/// The values of `age`, youngest first, each with the least `ageMs` that it holds. They are narrow
/// enough for a comparison within one to be fair to an app that slows down by the hour.
pub const AGE_BANDS: [(&str, u64); 6] = [
    ("0-0.25h", 0),
    ("0.25-1h", HOUR_MS / 4),
    ("1-2h", HOUR_MS),
    ("2-4h", 2 * HOUR_MS),
    ("4-8h", 4 * HOUR_MS),
    ("8h+", 8 * HOUR_MS),
];

/// The position in [`AGE_BANDS`] of this age.
pub fn age_band_index(age_ms: u64) -> usize {
    AGE_BANDS[1..].partition_point(|(_, least_ms)| *least_ms <= age_ms)
}

/// The value of `age`; empty where the age is unknown.
pub fn age_band(age_ms: Option<u64>) -> &'static str {
    age_ms.map_or("", |ms| AGE_BANDS[age_band_index(ms)].0)
}

/// The label with which an app names the family itself.
pub const GIVEN_FAMILY: &str = "device.family";

/// Each brand's model names, as a pattern whose groups are the family's name. The first that
/// matches wins. `docs/report.md` has examples.
///
/// ClickHouse applies them to rows from before there were families, so they must mean the same in
/// RE2, and each must match the whole name.
pub const FAMILY_RULES: [(&str, &str); 13] = [
    // Samsung: type and region, size, then the series. `UN43TU8000FXZA`, `QE55Q80TATXXU`.
    ("Samsung", r"^(?:[UHG][AENU]|Q[AEN]|[GT]Q)[0-9]{2}([A-Z]{1,2}[0-9]{4})[A-Z0-9]*$"),
    ("Samsung", r"^(?:Q[AEN]|[GT]Q)[0-9]{2}((?:QN|Q|S|LS)[0-9]{1,3}[A-Z])[A-Z0-9]*$"),
    // Its user agents leave out the size: `UTU8000`.
    ("Samsung", r"^U([A-Z]U[0-9]{4})$"),
    // LG: `OLED55C1PUB`, `55UN7300PUF`, `65NANO86TNA.AEU`.
    ("LG", r"^(OLED)[0-9]{2}([A-Z][0-9X])[A-Z0-9]*(?:[.-][A-Z0-9]+)?$"),
    ("LG", r"^[0-9]{2}((?:NANO|QNED)[0-9]{2})[A-Z0-9]([A-Z])[A-Z0-9]*(?:[.-][A-Z0-9]+)?$"),
    ("LG", r"^[0-9]{2}([ULS][F-T][0-9]{2})[0-9][A-Z0-9]*(?:[.-][A-Z0-9]+)?$"),
    // Sony: `KD-55X85J`, `XBR-65X900H`, `XR-55A80K`, `K-55XR70`.
    ("Sony", r"^(?:KDL|KD|KE|XBR|XR|K)-?[0-9]{2,3}([A-Z]{1,2}[0-9]{1,4}[A-Z]?)[A-Z0-9]*$"),
    // Vizio: series, size, then the year's letter. `V505-J09`, `M55Q7-J01`, `D32h-G9`.
    ("Vizio", r"^(OLED|[DEMPV])[0-9]{2}([0-9]|Q[0-9X]{0,2}|[a-z])?[a-zM]?(-[A-Z])[0-9]{1,2}$"),
    // TCL: `55S435`, `65C735K`, `55QM851G`.
    ("TCL", r"^[0-9]{2}((?:QM|[CPQRS])[0-9]{3})[A-Z]{0,2}(?:-[A-Z]{2})?$"),
    ("TCL", r"^[0-9]{2}((?:QM|[CP])[0-9][A-Z])(?:-[A-Z]{2})?$"),
    // Hisense: `55A6G`, `65U8HQTUK`, `50A7100FTUK`, `H55B7500UK`.
    ("Hisense", r"^(?:H[EU]?)?[0-9]{2}([AEHU][0-9]{1,4}[A-Z])[A-Z0-9]*$"),
    ("Hisense", r"^H[0-9]{2}([A-Z]{1,2}[0-9]{4})[A-Z]*$"),
    ("Hisense", r"^[0-9]{2}(R[0-9]{1,4}[A-Z])[0-9]?$"),
];

static FAMILY_PATTERNS: LazyLock<[Regex; FAMILY_RULES.len()]> = LazyLock::new(|| {
    FAMILY_RULES.map(|(_, pattern)| Regex::new(pattern).expect("the tests use every rule"))
});

/// One piece of hardware, whatever its screen size and region: `Samsung TU8000` for both
/// `UN43TU8000FXZA` and `UE55TU8000UXXU`. A name that no rule knows is its own family.
pub fn family_of_model(model: &str) -> String {
    let mut rules = FAMILY_RULES.iter().zip(&*FAMILY_PATTERNS);
    let family = rules.find_map(|((brand, _), pattern)| {
        let groups = pattern.is_match(model).then(|| pattern.captures(model))??;
        let series: String = groups.iter().skip(1).flatten().map(|part| part.as_str()).collect();
        Some(format!("{brand} {series}"))
    });
    family.unwrap_or_else(|| model.into())
}

/// Finds the families of many summaries, and applies the rules once for each model.
#[derive(Default)]
pub struct Families(HashMap<String, String>);

impl Families {
    /// The value of `family` for a summary with these labels; empty where it has no model.
    pub fn of<'a>(&'a mut self, labels: &'a Labels) -> &'a str {
        if let Some(given) = labels.get("family").or(labels.get(GIVEN_FAMILY)) {
            return given;
        }
        let Some(model) = labels.get("model") else { return "" };
        if !self.0.contains_key(model) {
            self.0.insert(model.clone(), family_of_model(model));
        }
        &self.0[model]
    }

    /// Adds that value to the labels, unless it is empty.
    pub fn add_to(&mut self, labels: &mut Labels) {
        let family = self.of(labels).to_owned();
        labels.extend((!family.is_empty()).then(|| ("family".into(), family)));
    }
}

/// The value of `family` for one summary.
pub fn family(labels: &Labels) -> String {
    Families::default().of(labels).into()
}
