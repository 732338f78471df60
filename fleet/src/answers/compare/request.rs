//! What a gate is asked, and the data that it needs for that.

use crate::answers::table::{Loader, Table, alike_dimensions, parse_measure};
use crate::model::query::{Condition, Dimension, Filter, Selection, parse_percentile};
use crate::model::record::SESSION_GROUPS;
use crate::model::signal::Signal;
use crate::stats::comparison::Figure;
use crate::stats::table::{Catalog, Measure, Row, Series, count_sessions};
use crate::store::Store;
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

pub(super) const LAG: Measure = Measure::Latency(Signal::Lag);

/// What to compare, as the user wrote it.
#[derive(Clone, Debug)]
pub struct Request {
    /// A version, or conditions such as build=abc or tags.arm=control, with commas between.
    pub base: String,
    /// Likewise.
    pub candidate: String,
    /// The one signal to compare. With neither this nor `stat`, the release is judged as a whole.
    pub signal: Option<String>,
    /// The one figure to compare.
    pub stat: Option<String>,
    /// The least change that fails, in percent.
    pub threshold: f64,
    /// And in milliseconds. Default: 5 for lag, else 0.
    pub threshold_ms: Option<f64>,
    /// The least number of runs, or sessions, on each side.
    pub min_runs: u64,
    /// What must be alike, beside the device. Default: every context label.
    pub alike: Vec<String>,
    /// Which data.
    pub selection: Selection,
}

/// A gate with its data.
pub(super) struct Gate<'a> {
    pub request: &'a Request,
    pub table: Table,
    /// The one figure that was asked for.
    pub asked: Option<Figure>,
    pub alike: Vec<Dimension>,
    /// The dimensions by which the sides are chosen.
    pub selected: Vec<String>,
    pub is_lab: bool,
}

impl Request {
    /// Checks the request, and reads its two sides.
    pub(super) fn load(&self, store: &dyn Store, now_ms: i64) -> Result<Gate<'_>> {
        let is_valid = self.threshold >= 0.0 && self.threshold_ms.is_none_or(|ms| ms >= 0.0);
        ensure!(is_valid, "a threshold must be a number from 0 up");
        let is_same = self.base.trim() == self.candidate.trim();
        ensure!(!is_same, "the base and the candidate are the same");
        let known = store.label_names()?;
        let asked = self.asked()?;
        let measures = match asked {
            Some((measure, _)) => vec![measure],
            None => what_viewers_suffer(store)?,
        };
        let filter = self.selection.resolve(&known, now_ms)?;
        let selectors = [selector(&self.base, &known)?, selector(&self.candidate, &known)?];
        let alike = alike_dimensions(&self.alike, &known)?;
        let mut loader = Loader::new(&measures, &alike);
        for (own, is_candidate) in selectors.iter().zip([false, true]) {
            let conditions = [&filter.conditions[..], own].concat();
            loader = loader.read_side(store, &Filter { conditions, ..filter }, is_candidate)?;
        }
        let mut table = loader.finish();
        ensure!(!table.has_sessionless, "raw samples need a session column to be compared");
        let is_lab = is_lab(&table);
        table.series.iter_mut().filter(|_| is_lab).for_each(make_runs_the_unit);
        let selected = selectors.iter().flatten().map(|each| each.dimension.0.clone()).collect();
        let asked = asked.map(|(_, figure)| figure);
        Ok(Gate { request: self, table, asked, alike, selected, is_lab })
    }

    fn asked(&self) -> Result<Option<(Measure, Figure)>> {
        if self.signal.is_none() && self.stat.is_none() {
            return Ok(None);
        }
        let measure = self.signal.as_deref().map_or(Ok(LAG), parse_measure)?;
        let usual = Figure::tested(measure);
        let Some(stat) = self.stat.as_deref() else { return Ok(Some((measure, usual[0]))) };
        if let Some(named) = usual.iter().find(|each| each.name().eq_ignore_ascii_case(stat.trim()))
        {
            return Ok(Some((measure, *named)));
        }
        let percentile = Figure::Percentile(parse_percentile(stat)?);
        let has_latencies = matches!(measure, Measure::Latency(_));
        ensure!(has_latencies, "{} is a share, and has no percentiles", measure.name());
        Ok(Some((measure, percentile)))
    }
}

fn what_viewers_suffer(store: &dyn Store) -> Result<Vec<Measure>> {
    let timings = store.signal_names()?.into_iter().filter(Signal::is_timing);
    let others = [Signal::Input, Signal::Launch].into_iter().chain(timings).map(Measure::Latency);
    Ok([LAG, Measure::Unclean, Measure::Gaps, Measure::Errors].into_iter().chain(others).collect())
}

fn selector(text: &str, known: &BTreeSet<String>) -> Result<Vec<Condition>> {
    if !text.contains('=') {
        return Ok(vec![Condition::equals(Dimension::named("version"), text.trim())]);
    }
    text.split(',').map(|condition| Condition::parse(condition, known)).collect()
}

pub(super) fn side_of<'a>(
    catalog: &Catalog,
    series: &'a Series,
    is_candidate: bool,
) -> Vec<&'a Row> {
    let is_on_it = |row: &&Row| catalog.device(row.device).is_candidate == is_candidate;
    series.rows.iter().filter(is_on_it).collect()
}

/// Whether each side is a few runs, or the runs of one set.
fn is_lab(table: &Table) -> bool {
    [false, true].into_iter().all(|is_candidate| {
        let rows = side_of(&table.catalog, &table.series[0], is_candidate);
        count_sessions(&table.catalog, rows.iter().copied()) <= SESSION_GROUPS as u64
            || rows.iter().all(|row| row.group == rows[0].group)
    })
}

/// Gives each run a group of its own, as far as the groups go round.
fn make_runs_the_unit(series: &mut Series) {
    let runs: BTreeSet<_> = series.rows.iter().map(|row| row.session).collect();
    let groups: BTreeMap<_, _> = runs.into_iter().zip((0..SESSION_GROUPS as u8).cycle()).collect();
    series.rows.iter_mut().for_each(|row| row.group = groups[&row.session]);
}
