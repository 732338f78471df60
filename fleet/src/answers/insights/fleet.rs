//! Loads one app's data as the numbered cells that the analyses take.

use super::impostors::Impostor;
use super::insight::Note;
use super::scope::Scope;
use crate::model::histogram::top_ms;
use crate::model::query::{BadRequest, Dimension, Query, comparable_within};
use crate::model::signal::Signal;
use crate::stats::changes::{Cell, Population};
use crate::stats::releases::Releases;
use crate::stats::{clock_step_ms, order};
use crate::store::{Group, Store, TooManyGroups};
use anyhow::{Result, ensure};
use loopscope_summary::Labels;
use std::collections::{BTreeMap, BTreeSet};

/// The start of every key. A session has one value of each.
const DEVICE: [&str; 6] = ["model", "chipset", "version", "firmware", "platform", "env"];
const MODEL: usize = 0;
const CHIPSET: usize = 1;
const VERSION: usize = 2;
const FIRMWARE: usize = 3;
const PLATFORM: usize = 4;

/// Gives labels numbers in their natural order.
#[derive(Default)]
pub struct Names(pub Vec<String>);

impl Names {
    fn of(groups: &[Group], column: usize) -> Self {
        let distinct: BTreeSet<_> = groups
            .iter()
            .filter_map(|group| group.key.get(column))
            .filter(|name| !name.is_empty())
            .collect();
        let mut names: Vec<_> = distinct.into_iter().cloned().collect();
        names.sort_by(|a, b| order::compare(a, b));
        Self(names)
    }

    fn number(&self, name: &str) -> Option<u32> {
        self.0.binary_search_by(|each| order::compare(each, name)).ok().map(|place| place as u32)
    }
}

/// How finely a device's data is divided.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    ContextsAndDays,
    Contexts,
    None,
    /// Not at all, and its error counts take the place of its samples.
    Errors,
}

/// One app's data, without its impostors.
pub struct Fleet {
    pub cells: Vec<Cell>,
    pub releases: Releases,
    pub models: Names,
    pub chipsets: Names,
    pub firmwares: Names,
    pub days: Names,
    /// The viewing time of each population, with its impostors.
    pub represented_ms: BTreeMap<Labels, u64>,
    /// The conditions that leave out the impostors of each population that has some.
    pub impostor_filters: BTreeMap<Labels, Vec<String>>,
    has_days: bool,
    is_latest_given: bool,
}

/// The groups of `query` without raw samples of unknown sessions, each with its share of the sessions. The first
/// `session_wide` dimensions do not change within a session, so they give the true number.
fn with_sessions(
    store: &dyn Store,
    query: &Query,
    session_wide: usize,
) -> Result<(Vec<Group>, Vec<f64>)> {
    let mut groups = store.groups(query)?;
    groups.retain(|group| group.samples > 0 && !group.has_sessionless);
    if groups.is_empty() {
        return Ok(Default::default());
    }
    let whole = store.groups(&Query { by: query.by[..session_wide].to_vec(), ..query.clone() })?;
    let per_sample: BTreeMap<_, _> = whole
        .iter()
        .map(|group| (&group.key[..], group.sessions as f64 / group.samples.max(1) as f64))
        .collect();
    // A collector may have stored more between the two queries, but never less.
    let shares = groups
        .iter()
        .map(|group| {
            per_sample.get(&group.key[..session_wide]).unwrap_or(&0.0) * group.samples as f64
        })
        .collect();
    Ok((groups, shares))
}

/// The viewing time that a group stands for. A launch has none, so there it is the time spent waiting.
fn affected_ms(group: &Group, signal: Signal) -> u64 {
    if signal != Signal::Launch {
        return group.lag.represented_ms;
    }
    group.histogram().buckets().map(|(bucket, launches)| top_ms(bucket) as u64 * launches).sum()
}

impl Fleet {
    /// Everything that the search for changes needs.
    pub fn load(scope: &Scope, impostors: &[Impostor]) -> Result<Self> {
        let mut fleet = Self::load_by_day(scope, impostors)?;
        if let Some(latest) = &scope.plan.latest {
            let is_found = fleet.choose_latest(latest);
            ensure!(
                is_found || scope.is_one_of_many,
                BadRequest(format!("no data that matches has version {latest:?}"))
            );
        }
        Ok(fleet)
    }

    /// The same for the signal of `scope`, if this fleet's latest version has it.
    pub fn other_signal(&self, scope: &Scope, impostors: &[Impostor]) -> Result<Option<Self>> {
        Ok(self.with_same_latest(Self::load_by_day(scope, impostors)?))
    }

    /// Likewise, with windows by their number of errors in place of samples.
    pub fn errors(&self, scope: &Scope, impostors: &[Impostor]) -> Result<Option<Self>> {
        Ok(self.with_same_latest(Self::load_cells(
            scope,
            scope.query(Vec::new()),
            impostors,
            Detail::Errors,
        )?))
    }

    fn with_same_latest(&self, mut other: Self) -> Option<Self> {
        other.choose_latest(self.releases.names.get(self.releases.latest)?).then_some(other)
    }

    /// Whether there is such a version.
    fn choose_latest(&mut self, version: &str) -> bool {
        let Some(latest) = self.releases.names.iter().position(|name| name == version) else {
            return false;
        };
        self.releases = Releases {
            names: std::mem::take(&mut self.releases.names),
            latest,
            ..Releases::default()
        };
        self.is_latest_given = true;
        true
    }

    fn load_by_day(scope: &Scope, impostors: &[Impostor]) -> Result<Self> {
        let load = |detail| Self::load_cells(scope, scope.query(Vec::new()), impostors, detail);
        match load(Detail::ContextsAndDays) {
            Err(error) if error.is::<TooManyGroups>() => load(Detail::Contexts),
            loaded => loaded,
        }
    }

    /// The data that `query` selects, by device and by `detail`.
    pub fn load_cells(
        scope: &Scope,
        mut query: Query,
        impostors: &[Impostor],
        detail: Detail,
    ) -> Result<Self> {
        let has_days = detail == Detail::ContextsAndDays;
        query.by = DEVICE.map(Dimension::named).into();
        query.by.extend(impostors.iter().filter_map(Impostor::dimension).collect::<BTreeSet<_>>());
        let session_wide = query.by.len();
        query.by.extend(
            scope.plan.alike.iter().filter(|_| has_days || detail == Detail::Contexts).cloned(),
        );
        query.by.extend(comparable_within(query.signal));
        let day = query.by.len();
        query.by.extend(has_days.then(|| Dimension::named("day")));
        let (groups, sessions) = with_sessions(scope.store, &query, session_wide)?;

        let [models, chipsets, firmwares, days] =
            [MODEL, CHIPSET, FIRMWARE, day].map(|column| Names::of(&groups, column));
        let day_of =
            |group: &Group| group.key.get(day).and_then(|name| days.number(name)).unwrap_or(0);
        let mut represented_ms = BTreeMap::new();
        for group in &groups {
            for column in [MODEL, CHIPSET] {
                *represented_ms
                    .entry([(DEVICE[column].into(), group.key[column].clone())].into())
                    .or_default() += group.lag.represented_ms;
            }
        }
        let is_wanted = |group: &Group| {
            (detail != Detail::Errors || !group.error_windows.is_empty())
                && !impostors.iter().any(|impostor| impostor.includes(&query.by, &group.key))
        };
        let real: Vec<_> =
            groups.into_iter().zip(sessions).filter(|(group, _)| is_wanted(group)).collect();
        let releases = Releases::new(
            real.iter()
                .map(|(group, sessions)| (group.key[VERSION].as_str(), day_of(group), *sessions)),
        );
        let versions: BTreeMap<_, _> = releases.names.iter().cloned().zip(0..).collect();

        // A label that a release introduced or dropped would leave it nothing in common with the others.
        let is_in_every_version = |column: &usize| {
            let having: BTreeSet<_> = real
                .iter()
                .filter(|(group, _)| !group.key[*column].is_empty())
                .map(|(group, _)| &group.key[VERSION])
                .collect();
            let compared = releases.compared();
            releases
                .names
                .iter()
                .take(compared.latest as usize + 1)
                .skip(compared.oldest as usize)
                .all(|name| having.contains(name))
        };
        let alike_columns: Vec<_> = [MODEL, CHIPSET]
            .into_iter()
            .chain(PLATFORM..DEVICE.len())
            .chain(session_wide..day)
            .filter(is_in_every_version)
            .collect();
        let mut strata = BTreeMap::new();
        let cell = |(group, sessions): (Group, f64)| {
            let next = strata.len() as u32;
            Cell {
                model: models.number(&group.key[MODEL]),
                chipset: chipsets.number(&group.key[CHIPSET]),
                stratum: *strata
                    .entry(
                        alike_columns
                            .iter()
                            .map(|column| group.key[*column].clone())
                            .collect::<Vec<_>>(),
                    )
                    .or_insert(next),
                version: versions[&group.key[VERSION]],
                firmware: firmwares.number(&group.key[FIRMWARE]),
                day: day_of(&group),
                sessions,
                represented_ms: affected_ms(&group, query.signal),
                clock_step_ms: clock_step_ms(&group.clock_steps),
                parts: if detail == Detail::Errors {
                    group.error_windows
                } else {
                    group.by_session_group
                },
            }
        };
        let cells = real.into_iter().map(cell).collect();
        let impostor_filters = impostors
            .iter()
            .map(|impostor| (impostor.population.clone(), impostor.without(0)))
            .collect();
        Ok(Self {
            impostor_filters,
            cells,
            releases,
            models,
            chipsets,
            firmwares,
            days,
            represented_ms,
            has_days,
            is_latest_given: false,
        })
    }

    /// A population as its dimension and value.
    pub fn labels_of(&self, population: Population) -> Labels {
        match population {
            Population::Model(model) => {
                [("model".into(), self.models.0[model as usize].clone())].into()
            }
            Population::Chipset(chipset) => {
                [("chipset".into(), self.chipsets.0[chipset as usize].clone())].into()
            }
            Population::All => Labels::new(),
        }
    }

    /// The conditions that leave out the impostors of `population`.
    pub fn impostor_filter(&self, population: &Labels) -> Vec<String> {
        self.impostor_filters.get(population).cloned().unwrap_or_default()
    }

    /// What a reader must know about the choice of data.
    pub fn notes(&self) -> Vec<Note> {
        let Releases { names, latest, rolled_back, too_new } = &self.releases;
        let Some(latest) = names.get(*latest) else { return vec![Note::NoSessions] };
        let mut notes = Vec::new();
        notes.extend((!self.is_latest_given).then(|| Note::LatestVersion(latest.clone())));
        notes.extend(rolled_back.iter().cloned().map(Note::RolledBack));
        let waiting = too_new.iter().filter(|(name, _)| name != latest).take(3).cloned();
        notes.extend(waiting.map(|(version, sessions)| Note::TooNew { version, sessions }));
        notes.extend((!self.has_days).then_some(Note::DatesNotTested));
        notes
    }
}
