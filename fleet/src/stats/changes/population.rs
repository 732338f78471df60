//! A part of the fleet, by its labels.

use crate::stats::table::{Catalog, Label, MISSING, Row, divide};
use loopscope_summary::Labels;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// What divides a fleet, the widest first.
pub(super) const LEVELS: [Label; 5] =
    [Label::PLATFORM, Label::CHIPSET, Label::FAMILY, Label::MODEL, Label::SCREEN];

/// The labels that its rows have. With none, it is the whole fleet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Population(pub Vec<(Label, u32)>);

impl Population {
    /// The fleet and each of its parts at `levels`, with what `keep` makes of their rows. Where two
    /// have the same rows, only the earlier is given.
    pub fn all<'a, T: Send>(
        catalog: &Catalog,
        rows: &[&'a Row],
        levels: &[Label],
        keep: impl Fn(Vec<&'a Row>) -> Option<T> + Sync,
    ) -> Vec<(Self, T)> {
        let address = |row: &&Row| std::ptr::from_ref(*row) as usize;
        let kept = |population: Self, rows: Vec<&'a Row>| {
            let fingerprint = (rows.len(), rows.iter().map(address).fold(0, usize::wrapping_add));
            Some((fingerprint, (population, keep(rows)?)))
        };
        let parts = levels.par_iter().flat_map_iter(|&label| {
            let named = move |(value, rows)| kept(Self(vec![(label, value)]), rows);
            divide(catalog, rows, label).into_iter().filter_map(named)
        });
        let (fleet, parts): (_, Vec<_>) =
            rayon::join(|| kept(Self::default(), rows.to_vec()), || parts.collect());
        let all = fleet.into_iter().chain(parts);
        let mut seen = FxHashSet::default();
        all.filter_map(|(fingerprint, part)| seen.insert(fingerprint).then_some(part)).collect()
    }

    /// Whether `row` is in it.
    pub fn includes(&self, catalog: &Catalog, row: &Row) -> bool {
        self.0.iter().all(|(label, value)| row.value(catalog, *label) == *value)
    }

    /// Those of `rows` that are in it.
    pub fn select<'a>(&self, catalog: &Catalog, rows: &[&'a Row]) -> Vec<&'a Row> {
        rows.iter().copied().filter(|row| self.includes(catalog, row)).collect()
    }

    /// The part of it that has one more label.
    pub fn and(&self, label: Label, value: u32) -> Self {
        Self(self.0.iter().copied().chain([(label, value)]).collect())
    }

    /// The fleet and the wider hardware that it belongs to among `rows`, the widest first.
    pub(super) fn wider(&self, catalog: &Catalog, rows: &[&Row]) -> Vec<Self> {
        let Some(depth) = self.hardware().depth().checked_sub(1) else {
            return vec![Self::default()];
        };
        let example = rows.iter().find(|row| self.includes(catalog, row));
        let labels = LEVELS[..depth].iter().filter_map(|label| {
            Self::shared_by(catalog, &[example?], *label).map(|label| Self(vec![label]))
        });
        [Self::default()].into_iter().chain(labels).collect()
    }

    /// Its hardware, on any screen.
    pub fn hardware(&self) -> Self {
        Self(self.0.iter().copied().filter(|(label, _)| *label != Label::SCREEN).collect())
    }

    /// How far down it is: 0 for the fleet.
    pub(super) fn depth(&self) -> usize {
        let level = |label| LEVELS.iter().position(|level| *level == label).map_or(0, |at| at + 1);
        self.0.iter().map(|(label, _)| level(*label)).max().unwrap_or(0)
    }

    /// `label` with its value, if all `rows` have the same.
    pub fn shared_by(catalog: &Catalog, rows: &[&Row], label: Label) -> Option<(Label, u32)> {
        let value = rows.first()?.value(catalog, label);
        let is_shared = rows.iter().all(|row| row.value(catalog, label) == value);
        (is_shared && value != MISSING).then_some((label, value))
    }

    /// Its narrowest true name, given its `own` rows that were compared among those of the `fleet`.
    /// A release that only webOS sets have had yet was not seen to change any others.
    pub fn narrowest(&self, catalog: &Catalog, own: &[&Row], fleet: &[&Row]) -> Self {
        let shared_by = |rows, label| Self::shared_by(catalog, rows, label);
        let of_hardware = [Label::MODEL, Label::FAMILY].map(|label| shared_by(own, label));
        let mut narrowest = of_hardware.into_iter().flatten().next().map(|name| vec![name]);
        if narrowest.is_none() && self.hardware().0.is_empty() {
            let platform = shared_by(own, Label::PLATFORM);
            let is_one_of_several = shared_by(fleet, Label::PLATFORM).is_none();
            narrowest = platform.filter(|_| is_one_of_several).map(|name| vec![name]);
        }
        let screen = self.0.iter().copied().filter(|(label, _)| *label == Label::SCREEN);
        Self(narrowest.unwrap_or(self.hardware().0).into_iter().chain(screen).collect())
    }

    /// Its dimensions and values.
    pub fn labels(&self, catalog: &Catalog) -> Labels {
        let named = |&(label, value): &(Label, u32)| {
            let name = if label == Label::SCREEN { "screen" } else { catalog.name(label) };
            (name.into(), catalog.text(label, value).into())
        };
        self.0.iter().map(named).collect()
    }
}
