//! Says how each signature has moved since earlier versions: by a test where there are the sessions
//! for one.

use super::growth::{Blocking, Growth};
use super::id::Id;
use super::load::Hangs;
use super::past::Reference;
use crate::stats::comparison::Held;
use crate::stats::significance::FALSE_ALARM_RATE;
use crate::stats::table::{Catalog, Label, Row};
use serde::Serialize;
use std::collections::BTreeMap;

/// Without a test, a rate must differ from the earlier ones' mean by this factor to have a
/// direction.
const UNTESTED_FACTOR: f64 = 1.25;

/// How a signature's rate compares with earlier versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Trend {
    New,
    Up,
    Down,
    Steady,
    /// No earlier version could have shown it, or it is too rare to tell.
    Unknown,
}

/// The tests of one version's signatures, which are one family.
pub(super) struct Trends {
    growths: BTreeMap<Id, Growth>,
    limit: f64,
    /// Whether there were the sessions for them.
    pub are_tested: bool,
}

impl Trends {
    pub fn of(hangs: &Hangs) -> Self {
        let mut catalog = Catalog::new([]);
        let signatures = hangs.blocking(&mut catalog);
        let chosen = catalog.number(Label::VERSION, &hangs.chosen.name);
        let is_chosen = |row: &Row| Some(Some(row.value(&catalog, Label::VERSION)) == chosen);
        let compare = |signature: &Blocking| {
            let (rows, held) = (&signature.series.rows, Held { firmware: true, ..Held::default() });
            let rows = rows.iter().collect();
            let growth = signature.compare(&catalog, rows, |all| all.matched(held, is_chosen))?;
            Some((signature.name.id, growth))
        };
        let growths: BTreeMap<_, _> = signatures.iter().filter_map(compare).collect();
        let tested = growths.values().filter(|growth| growth.is_tested);
        Self {
            limit: FALSE_ALARM_RATE / tested.count() as f64,
            are_tested: growths.values().any(|growth| growth.has_enough_sessions),
            growths,
        }
    }

    /// The trend of a signature that now has `rate`, and the earlier rate that it was compared
    /// with.
    pub fn judge(&self, id: Id, rate: f64, references: &[Reference]) -> (Trend, Option<f64>) {
        if self.are_tested {
            let Some(growth) = self.growths.get(&id).filter(|growth| growth.is_tested) else {
                return (Trend::Unknown, None);
            };
            let trend = match (growth.is_found(self.limit), growth.shift.before == 0.0) {
                (true, true) => Trend::New,
                (true, false) if growth.gain() > 0.0 => Trend::Up,
                (true, false) => Trend::Down,
                (false, true) => Trend::Unknown,
                (false, false) => Trend::Steady,
            };
            return (trend, Some(growth.shift.before));
        }
        if references.is_empty() {
            return (Trend::Unknown, None);
        }
        let before = references.iter().map(|reference| reference.rate).sum::<f64>()
            / references.len() as f64;
        let trend = match before {
            0.0 => Trend::New,
            _ if rate > before * UNTESTED_FACTOR => Trend::Up,
            _ if rate < before / UNTESTED_FACTOR => Trend::Down,
            _ => Trend::Steady,
        };
        (trend, Some(before))
    }
}
