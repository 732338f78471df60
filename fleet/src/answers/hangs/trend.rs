//! Says how each signature has moved since earlier versions: by a test where there are the sessions for one.

use super::id::Id;
use super::load::Hangs;
use super::past::Reference;
use crate::stats::blocking::Shift;
use crate::stats::significance::discovery_limit;
use serde::Serialize;
use std::collections::BTreeMap;

/// Without a test, a rate must differ from the earlier ones' mean by this factor to have a direction.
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
    shifts: BTreeMap<Id, Shift>,
    limit: f64,
    /// Whether there were the sessions for them.
    pub are_tested: bool,
}

impl Trends {
    pub fn of(hangs: &Hangs) -> Self {
        let sessions = hangs.sessions();
        let compared =
            sessions.sides(&["firmware"], |session| Some(sessions.is_chosen(session))).compare();
        let shifts: BTreeMap<_, _> =
            compared.into_iter().map(|growth| (growth.name.id, growth.shift)).collect();
        let limit = discovery_limit(
            shifts.values().filter_map(|shift| Some(shift.test?.p_value)).collect(),
        );
        Self { are_tested: shifts.values().any(Shift::has_enough_sessions), shifts, limit }
    }

    /// The trend of a signature that now has `rate`, and the earlier rate that it was compared with.
    pub fn judge(&self, id: Id, rate: f64, references: &[Reference]) -> (Trend, Option<f64>) {
        if self.are_tested {
            let Some(shift) = self.shifts.get(&id).filter(|shift| shift.test.is_some()) else {
                return (Trend::Unknown, None);
            };
            let trend = match (shift.is_found(self.limit), shift.before == 0.0) {
                (true, true) => Trend::New,
                (true, false) if shift.gain() > 0.0 => Trend::Up,
                (true, false) => Trend::Down,
                (false, true) => Trend::Unknown,
                (false, false) => Trend::Steady,
            };
            return (trend, Some(shift.before));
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
