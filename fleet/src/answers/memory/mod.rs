//! Memory figures for a part of the fleet, from the evidence of the memory plugin.

pub mod course;
mod evidence;
pub(crate) mod sessions;

pub(crate) use evidence::Gauge;
pub use evidence::Source;

use crate::model::query::{Dimension, Filter};
use crate::stats::leaks::growth;
use crate::stats::order::{compare, compare_keys};
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use serde::Serialize;
use sessions::{BYTES_PER_MB, SCREEN, Session, during_visits};

/// The answer, in the shape of its JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// The version of the JSON's shape.
    pub v: u32,
    /// Whether any of the data is made up.
    pub synthetic: bool,
    /// Above 1, the evidence was too much, and only one session in so many was read.
    pub one_in: u64,
    /// In the order of key, browser engine and source.
    pub groups: Vec<Row>,
}

/// Sessions that can be compared. What none of them could measure is `None`, and left out of the
/// JSON.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/memory.md defines each field")]
pub struct Row {
    pub key: Labels,
    pub browser: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    pub sessions: u64,
    pub frozen_sessions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor_mb: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leak: Option<LeakRate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heap_limit_share: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dom_nodes: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub available_mb: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_load: Option<Spread>,
}

/// The part of a [`Row`] that is about the memory in use.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "as in Row")]
pub struct Usage {
    pub browser: String,
    pub source: Source,
    pub sessions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor_mb: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leak: Option<LeakRate>,
}

/// Percentiles over sessions, each of which gives one figure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Spread {
    pub p10: f64,
    pub p50: f64,
    pub p90: f64,
}

/// How fast the floor rises. Whether that is a leak is for `insights` to say.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LeakRate {
    /// Negative if it falls.
    pub mb_per_hour: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The sessions that were long enough to show it.
    pub sessions: u64,
}

/// The figures of the data that `filter` keeps: a row for each source, browser engine and
/// combination of `by`.
pub fn figures(store: &dyn Store, filter: &Filter, by: &[Dimension]) -> Result<Figures> {
    let loaded = sessions::load(store, filter, by)?;
    let mut named = by.iter().chain(filter.conditions.iter().map(|condition| &condition.dimension));
    let is_about_screens = named.any(|dimension| dimension.0 == SCREEN);
    let mut ordered: Vec<_> = loaded.sessions.iter().collect();
    ordered.sort_by(|(a, _), (b, _)| compare_keys(&a.0, &b.0).then_with(|| compare(&a.1, &b.1)));
    let mut groups = Vec::new();
    for ((values, browser), sessions) in ordered {
        let key: Labels =
            by.iter().map(|dimension| dimension.0.clone()).zip(values.iter().cloned()).collect();
        for source in Source::ALL.map(Some).into_iter().chain([None]) {
            let members: Vec<_> =
                sessions.iter().filter(|session| has_source(session, source)).collect();
            if !members.is_empty() {
                groups.push(Row::new(key.clone(), browser, source, &members, is_about_screens));
            }
        }
    }
    Ok(Figures { v: 1, synthetic: loaded.is_synthetic, one_in: loaded.one_in, groups })
}

/// `None` asks whether it has no source at all.
fn has_source(session: &Session, source: Option<Source>) -> bool {
    let has = |source| session.series.contains_key(&Gauge::Used(source));
    source.map_or_else(|| !Source::ALL.into_iter().any(has), has)
}

impl Row {
    /// `None` if it has no figure for the memory in use.
    pub fn usage(self) -> Option<Usage> {
        let Self { browser, source, sessions, floor_mb, leak, .. } = self;
        (floor_mb.is_some() || leak.is_some()).then_some(Usage {
            browser,
            source: source?,
            sessions,
            floor_mb,
            leak,
        })
    }

    fn new(
        key: Labels,
        browser: &str,
        source: Option<Source>,
        sessions: &[&Session],
        is_about_screens: bool,
    ) -> Self {
        let over_sessions = |figure: &dyn Fn(&Session) -> Option<f64>| {
            Spread::of(sessions.iter().filter_map(|session| figure(session)))
        };
        let typical = |gauge, unit: f64| {
            over_sessions(&|session| {
                Some(Spread::of(session.points(gauge).iter().map(|at| at.value / unit))?.p50)
            })
        };
        let floor_mb = |session: &Session| session.floor_mb(source?);
        let is_heap = matches!(source, Some(Source::Heap | Source::CoarseHeap));
        let limit_mb =
            |session: &Session| Some(session.heap_limit.filter(|_| is_heap)? / BYTES_PER_MB);
        Self {
            key,
            browser: browser.into(),
            source,
            sessions: sessions.len() as u64,
            frozen_sessions: sessions.iter().filter(|session| is_heap && session.is_frozen).count()
                as u64,
            floor_mb: over_sessions(&floor_mb),
            leak: source.and_then(|source| leak_rate(sessions, source, is_about_screens)),
            heap_limit_share: over_sessions(&|session| {
                Some(floor_mb(session)? / limit_mb(session)?)
            }),
            dom_nodes: typical(Gauge::Nodes, 1.0),
            available_mb: typical(Gauge::Available, BYTES_PER_MB),
            cpu_load: typical(Gauge::CpuLoad, 1.0),
        }
    }
}

/// Between two visits to a screen the floor also rises by what other screens lost, so a screen is
/// judged by its visits.
fn leak_rate(sessions: &[&Session], source: Source, is_about_screens: bool) -> Option<LeakRate> {
    let judge = |session: &&Session| {
        if is_about_screens {
            during_visits(session.screens(source).values(), source)
        } else {
            session.overall(source)
        }
    };
    let growth = growth(&sessions.iter().map(judge).collect::<Vec<_>>())?;
    Some(LeakRate {
        mb_per_hour: growth.rate,
        interval: growth.interval,
        sessions: growth.sessions as u64,
    })
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let at = |percent: usize| {
            values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied()
        };
        Some(Self { p10: at(10)?, p50: at(50)?, p90: at(90)? })
    }
}
