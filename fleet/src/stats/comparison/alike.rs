//! What must be alike on the two sides of a comparison.

use crate::model::query::{Dimension, comparable_within};
use crate::stats::table::{Catalog, Label, Measure};

/// What must be alike in every comparison of one analysis.
#[derive(Clone, Debug)]
pub struct Alike {
    /// The device's and the context's.
    pub labels: Vec<Label>,
    /// Whether the band of the session's age must be.
    pub age: bool,
    /// Whether the time of the week must be.
    pub time_of_week: bool,
    /// Whether even the day must be.
    pub day: bool,
    /// Whether the cohort must be, where that leaves enough to compare.
    pub cohort: bool,
}

impl Alike {
    /// The app, the hardware, the session's age, the time of the week, and `further` dimensions.
    pub fn new(catalog: &Catalog, measure: Measure, further: &[Dimension]) -> Self {
        let within = match measure {
            Measure::Latency(signal) => comparable_within(signal),
            // The browser decides what kind of evidence there is.
            Measure::Blocked | Measure::Memory => vec![Dimension::named("browser")],
            _ => Vec::new(),
        };
        let always =
            [Label::APP, Label::ENV, Label::PLATFORM, Label::CHIPSET, Label::FAMILY, Label::BOOT];
        let given = further.iter().chain(&within).filter_map(|each| catalog.label(&each.0));
        let day = further.iter().any(|dimension| dimension.0 == "day");
        // Sets differ far more in speed than in how often they fail, so only speed is worth
        // pairing.
        let cohort = matches!(measure, Measure::Latency(_) | Measure::Blocked);
        let labels = always.into_iter().chain(given).collect();
        Self { labels, age: true, time_of_week: true, day, cohort }
    }
}

/// The possible causes of a change that one comparison holds constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Held {
    /// The app's version, or whatever else divides a gate's two sides.
    pub version: bool,
    /// The firmware, and the browser that comes with it.
    pub firmware: bool,
    /// The day.
    pub day: bool,
    /// The hour of the week, if the sides did not run side by side and both have it.
    pub hour_of_week: bool,
    /// The first and the last day of an incident, which are compared only among themselves.
    pub incident: Option<(u32, u32)>,
}

impl Held {
    /// The version and the firmware, so that no roll-out has a part in a comparison.
    pub const ROLL_OUTS: Self =
        Self { version: true, firmware: true, day: false, hour_of_week: false, incident: None };

    /// What either holds.
    pub fn and(self, other: Self) -> Self {
        Self {
            version: self.version || other.version,
            firmware: self.firmware || other.firmware,
            day: self.day || other.day,
            hour_of_week: self.hour_of_week || other.hour_of_week,
            incident: self.incident.or(other.incident),
        }
    }
}
