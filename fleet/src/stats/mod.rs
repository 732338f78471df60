//! Statistics over merged distributions, as pure functions. `docs/statistics.md` gives the reasons.

pub mod budget;
pub mod changes;
pub mod comparison;
pub mod floor;
pub mod gate;
pub mod grades;
pub mod impostors;
pub mod interval;
pub mod leaks;
pub mod modes;
pub mod order;
pub mod releases;
pub mod significance;
pub mod table;

use crate::model::histogram::Histogram;

/// The clock step, in milliseconds, to allow for: the coarsest that took a noticeable share of the
/// samples.
pub fn clock_step_ms(clock_steps: &Histogram) -> f64 {
    if clock_steps.is_empty() { 0.0 } else { clock_steps.ms_at(0.98) }
}

/// One histogram for each session group that occurs in `parts`.
pub fn merge_session_groups<'a>(
    parts: impl Iterator<Item = &'a (u8, Histogram)>,
) -> Vec<Histogram> {
    let mut by_group = std::collections::BTreeMap::<u8, Vec<_>>::new();
    parts.for_each(|(group, part)| by_group.entry(*group).or_default().push(part));
    by_group.into_values().map(Histogram::merged).collect()
}
