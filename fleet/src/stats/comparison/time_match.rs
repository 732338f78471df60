//! Makes the times of two sides alike, as far as they overlap.

use super::alike::Held;
use super::sides::{LEAST_KEPT_SHARE, Totals, add, information, sum};

const HOURS_PER_BLOCK: u32 = 6;
const HOURS_PER_WEEK: u32 = 7 * 24;

/// How the two sides' times were made alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeMatch {
    /// They ran side by side. Weekends are compared with weekends.
    SideBySide,
    /// One followed the other, so the same hours of different weeks are compared.
    SameHoursOfWeek,
    /// There is no such week, so only weekends and weekdays are kept apart.
    SameKindOfDay,
    /// One side has only weekends, and the other only weekdays.
    Unmatched,
}

impl TimeMatch {
    /// Rows are compared only with those of the same slot.
    pub(super) fn slot(self, hour: u32) -> u32 {
        match self {
            Self::SideBySide | Self::SameKindOfDay => is_weekend(hour / 24).into(),
            Self::SameHoursOfWeek => hour % HOURS_PER_WEEK / HOURS_PER_BLOCK,
            Self::Unmatched => 0,
        }
    }

    /// From the weight that each side has in each hour.
    pub(super) fn choose(hours: &Totals, held: Held) -> Self {
        let overlaps = |slot: &dyn Fn(u32) -> u32| {
            let mut slots = Totals::default();
            hours
                .iter()
                .for_each(|(hour, sides)| add(&mut slots, slot(*hour as u32).into(), *sides));
            let kept: f64 = slots.values().map(|sides| information(*sides)).sum();
            kept >= LEAST_KEPT_SHARE * information(sum(slots.values()))
        };
        if overlaps(&|hour| hour / 24) {
            return Self::SideBySide;
        }
        let coarser = held.hour_of_week.then_some(Self::SameHoursOfWeek).into_iter();
        let mut coarser = coarser.chain([Self::SameKindOfDay]);
        coarser.find(|level| overlaps(&|hour| level.slot(hour))).unwrap_or(Self::Unmatched)
    }
}

/// The first day of 1970 was a Thursday.
fn is_weekend(day: u32) -> bool {
    matches!(day % 7, 2 | 3)
}
