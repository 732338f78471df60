//! What the page of a problem shows beside the finding: the data behind it, as it was measured.

use super::hangs::signatures::Id;
use super::hangs::tree::Node;
use super::hangs::{Hangs, Script};
use super::insights::{Finding, Insight};
use super::memory::course::{self, Course};
use super::tally::{self, OverTime, Tally, regroup, start_ms};
use crate::model::query::{Condition, Dimension, Filter, Selection, comparable_within};
use crate::model::signal::Signal;
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use crate::store::Store;
use anyhow::Result;
use std::collections::BTreeMap;

/// The data behind one symptom.
#[derive(Default)]
pub struct Background {
    /// The earlier side and the later, or the only one, by day.
    pub sides: Vec<OverTime>,
    /// For `cpu`, the one engine and browser that the sides show.
    pub engine: Vec<String>,
    /// The dimension by which `affected` is divided.
    pub affected_by: &'static str,
    /// The sessions of the later side, the most first.
    pub affected: Vec<(String, u64)>,
    /// For a leak, its version, after the one before it.
    pub memory: Vec<Course>,
}

/// The call stacks of the functions that grew.
#[derive(Default)]
pub struct Stacks {
    /// Of each signature, on the later side.
    pub trees: BTreeMap<Id, Vec<Node>>,
    /// Which source map resolved each script, or why none did.
    pub scripts: Vec<Script>,
}

/// The figure that shows `insight` from day to day. A leak has none.
pub fn daily_figure(insight: &Insight) -> Option<(Measure, Figure)> {
    match insight.finding {
        // Few sessions have call stacks, so the days show all blocking.
        Finding::Change { measure: Measure::Blocked, .. } => {
            Some((Measure::Latency(Signal::Lag), Figure::BusyShare))
        }
        Finding::Change { measure, figure, .. } | Finding::Budget { measure, figure, .. } => {
            Some((measure, figure))
        }
        Finding::Impostor { .. } => {
            Some((Measure::Latency(Signal::from_name(&insight.signal)?), Figure::Percentile(0.5)))
        }
        Finding::Leak { .. } => None,
    }
}

/// What selects the later side of `insight`, or else the earlier.
pub fn side(insight: &Insight, is_later: bool) -> Selection {
    let evidence = insight.evidence.clone();
    let (own, since, until) = match is_later {
        true => (evidence.after, evidence.split.or(evidence.since), evidence.until),
        false => (evidence.before, evidence.since, evidence.split.or(evidence.until)),
    };
    Selection { since, until, conditions: [evidence.conditions, own].concat() }
}

fn resolve(store: &dyn Store, selection: Selection) -> Result<Filter> {
    // An insight's times are absolute.
    selection.resolve(&store.label_names()?, 0)
}

fn in_any_version(mut filter: Filter) -> Filter {
    filter.conditions.retain(|condition| condition.dimension.0 != "version");
    filter
}

impl Background {
    /// Reads it.
    pub fn load(store: &dyn Store, insight: &Insight) -> Result<Self> {
        let later = resolve(store, side(insight, true))?;
        let is_one_model = insight.population.contains_key("model");
        let affected_by = match insight.details.version {
            _ if !is_one_model => "model",
            Some(_) => "firmware",
            None => "version",
        };
        let affected = super::directory::values(store, &later, &Dimension::named(affected_by))?;
        let mut background = Self { affected_by, affected, ..Self::default() };
        if let Some((leak, version)) =
            insight.details.leak.as_ref().zip(insight.details.version.as_ref())
        {
            let readings = (leak.source, &*leak.browser);
            background.memory =
                course::rise_in_versions(store, &in_any_version(later), version, readings)?;
        } else if let Some((measure, _)) = daily_figure(insight) {
            let earlier =
                insight.evidence.has_sides().then(|| resolve(store, side(insight, false)));
            let filters: Vec<_> = earlier.transpose()?.into_iter().chain([later]).collect();
            (background.sides, background.engine) = by_day(store, &filters, measure)?;
        }
        Ok(background)
    }
}

/// `cpu` cannot be merged across engines, so the sides show the one of which the smaller has most.
fn by_day(
    store: &dyn Store,
    sides: &[Filter],
    measure: Measure,
) -> Result<(Vec<OverTime>, Vec<String>)> {
    if measure == Measure::Errors {
        let days = sides.iter().map(|filter| tally::error_windows(store, filter));
        return Ok((days.collect::<Result<_>>()?, Vec::new()));
    }
    let signal = if let Measure::Latency(signal) = measure { signal } else { Signal::Lag };
    let within = comparable_within(signal);
    let by: Vec<_> = ["day"].into_iter().chain(within.iter().map(|each| &*each.0)).collect();
    let queries: Vec<_> = sides.iter().map(|side| tally::query(side, &by, Some(signal))).collect();
    let sides = tally::load_all(store, &queries)?;
    let engines: Vec<_> = sides.iter().map(|side| regroup(side, |key| key[1..].to_vec())).collect();
    let least_samples = |engine: &&Vec<String>| {
        let samples = |side: &BTreeMap<_, Tally>| side.get(*engine).map_or(0, |own| own.samples);
        engines.iter().map(samples).min()
    };
    let engine = engines.iter().flat_map(BTreeMap::keys).max_by_key(least_samples);
    let engine = engine.cloned().unwrap_or_default();
    let days = sides.iter().map(|side| {
        regroup(side.iter().filter(|(key, _)| key[1..] == engine), |key| start_ms(&key[0]))
    });
    Ok((days.collect(), engine))
}

impl Stacks {
    /// Those of the signatures of `insight`, each in the version that it names.
    pub fn load(store: &dyn Store, insight: &Insight) -> Result<Self> {
        let later = in_any_version(resolve(store, side(insight, true))?);
        let mut by_version = BTreeMap::<_, Vec<_>>::new();
        for grown in &insight.signatures {
            by_version.entry(&grown.version).or_default().push(grown.name.id);
        }
        let mut stacks = Self::default();
        for (version, ids) in by_version {
            let filter = later.and(Condition::equals(Dimension::named("version"), version));
            let hangs = Hangs::of_versions(store, &filter, std::slice::from_ref(version), &[])?;
            stacks.trees.extend(ids.into_iter().map(|id| (id, hangs.tree_of(id))));
            stacks.scripts.extend(hangs.chosen.scripts);
        }
        Ok(stacks)
    }
}
